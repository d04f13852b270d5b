// The loop ends because every way back into it is counted: a finding has one repair, one retry and
// one revisit, there is one whole pass, and from the fourth round on a new finding stops it.
import type { Finding } from "../core/finding.js";
import type { Report } from "../core/report.js";
import { listSome } from "../core/text.js";
import { isOpen } from "../review/report/gate.js";
import { type Bench, workBatch } from "./batches.js";
import { type Docket, findingOf, isBlocker, note, park, reopen } from "./docket.js";
import { reviewAgain } from "./later-findings.js";
import { decline, rule, type Ruled } from "./rulings.js";
import { type Hearing, need, type Script } from "./script.js";

const LAST_ROUND = 4;

interface Loop extends Bench {
  /** The findings that await the arbiter. */
  unheard: Finding[];
  /** How many of the landed fixes the arbiter has seen. */
  seen: number;
  retried: Set<string>;
  revisited: Set<string>;
  wholePass: "on offer" | "asked for" | "made";
  rounds: number;
}

export function* runLoop(bench: Bench, findings: Finding[]): Script {
  const { docket } = bench;
  const stop = yield* rounds({
    ...bench,
    unheard: findings,
    seen: docket.landed.length,
    retried: new Set(),
    revisited: new Set(),
    wholePass: "on offer",
    rounds: 0,
  });
  const ending = stop ? { ending: "stopped" as const, reason: stop } : conclude(docket);
  docket.report = { ...docket.report, loop: { ...ending, rounds: docket.rounds } };
}

/** Gives the reason to stop, or nothing when all is done that can be. */
function* rounds(loop: Loop): Script<string | undefined> {
  const { docket } = loop;
  for (;;) {
    let stop: string | undefined;
    if (docket.tree !== docket.reviewedTree) stop = yield* review(loop, "edits");
    else if (loop.unheard.length > 0) yield* consult(loop);
    else if (loop.queue.length > 0) yield* workBatch(loop);
    else if (loop.seen < docket.landed.length) yield* consult(loop);
    else if (loop.wholePass === "asked for") stop = yield* review(loop, "whole");
    else return docket.faults[0] && `a task failed: ${docket.faults[0].message}`;
    if (stop) return stop;
  }
}

function* review(loop: Loop, extent: "edits" | "whole"): Script<string | undefined> {
  const { docket } = loop;
  if (extent === "whole") loop.wholePass = "made";
  loop.rounds++;
  docket.rounds++;
  const news = yield* reviewAgain(docket, { extent, paths: docket.scope }, loop.retried);
  loop.queue.unshift(...news.retries);
  loop.unheard.push(...news.fresh);
  const isRestless = loop.rounds >= LAST_ROUND && news.fresh.length > 0;
  const ids = listSome(news.fresh.map(({ id }) => id));
  return news.stop ?? (isRestless ? `round ${loop.rounds} still brought ${ids}` : undefined);
}

function* consult(loop: Loop): Script {
  const { docket, order } = loop;
  const fixes = revisitable(loop);
  const offersWholePass = loop.wholePass === "on offer" && fixes.length > 0;
  const ruled = yield* rule(docket, order, loop.unheard.splice(0), { fixes, offersWholePass });
  loop.queue.push(...ruled.assignments);
  if (offersWholePass && ruled.wholePass) loop.wholePass = "asked for";
  for (const revisit of ruled.revisit ?? []) {
    const isOffered = fixes.some(({ finding }) => finding.id === revisit.id);
    if (isOffered && !loop.revisited.has(revisit.id)) yield* takeOut(loop, revisit);
  }
  loop.seen = docket.landed.length;
}

/** A fix that cured another finding too has to stay. */
function revisitable({ docket, revisited }: Loop): Hearing["fixes"] {
  const needed = docket.landed.flatMap(({ id, curedBy }) => (curedBy ? [id, ...curedBy] : []));
  return docket.landed
    .map(({ id, patch }) => ({ finding: findingOf(docket, id), patch }))
    .filter(({ finding: { id, outcome } }) => {
      return outcome === "fixed" && !revisited.has(id) && !needed.includes(id);
    });
}

function* takeOut(loop: Loop, revisit: NonNullable<Ruled["revisit"]>[number]): Script {
  const { docket } = loop;
  const { id, ruling, opinion } = revisit;
  loop.revisited.add(id);
  const result = yield* need("batch", { purpose: "back-out", tree: docket.tree, id });
  docket.tree = result.tree;
  const refusals = result.failed.map(
    ({ reason }) => `The arbiter wanted the fix of ${id} out, but it stays. ${reason}`,
  );
  note(docket, [...result.notes, ...refusals]);
  if (refusals.length > 0) return;

  docket.landed = docket.landed.filter((fix) => fix.id !== id);
  if (ruling === "back-out") {
    decline(docket, id, `The arbiter had its fix taken out: ${opinion}`);
    return;
  }
  reopen(docket, id);
  const setback = `Its fix was taken out, to be made again smaller: ${opinion}`;
  loop.queue.push({ finding: findingOf(docket, id), setback });
}

/** Green never has a blocker: one that no fix could clear is a question for the user. */
function conclude(docket: Docket): Omit<NonNullable<Report["loop"]>, "rounds"> {
  for (const finding of docket.report.findings) {
    const { id, outcome, outcomeReason = "" } = finding;
    if (outcome === "skipped" && isBlocker(docket, finding)) park(docket, id, outcomeReason);
  }
  const waiting = docket.report.findings.filter((finding) => {
    const isUnanswered = finding.outcome === "parked" && finding.triage?.decision !== "queue";
    return isBlocker(docket, finding) || (isOpen(finding) && isUnanswered);
  });
  if (waiting.length === 0) return { ending: "green", reason: "nothing is left to fix" };
  const ids = listSome(waiting.map(({ id }) => id));
  return { ending: "waiting", reason: `${ids} ${waiting.length > 1 ? "need" : "needs"} you` };
}
