// The workflow of `--loop`: fix and review in turn, until nothing is left or the user is needed.
import type { Finding } from "../../core/finding.js";
import { countsForGate } from "../../core/finding-status.js";
import type { Report } from "../../core/report.js";
import { listSome } from "../../support/text.js";
import { fixNextBatch, type FixQueue } from "./batches.js";
import { type ArbiterInput, perform, type Workflow } from "./effects.js";
import { reviewAgain } from "./review-fixes.js";
import { decline, arbitrate, type Arbitration } from "./rulings.js";
import { findingOf, type FixState, isBlocker, addNotes, park, reopen } from "./state.js";

const LAST_ROUND = 4;

interface Loop extends FixQueue {
  /** The findings that await the arbiter. */
  awaitingArbiter: Finding[];
  /** How many of the applied fixes the arbiter has seen. */
  seen: number;
  retried: Set<string>;
  revisited: Set<string>;
  wholePass: "on offer" | "asked for" | "made";
  rounds: number;
}

export function* runLoop(fixes: FixQueue, findings: Finding[]): Workflow {
  const { state } = fixes;
  const stop = yield* rounds({
    ...fixes,
    awaitingArbiter: findings,
    seen: state.landed.length,
    retried: new Set(),
    revisited: new Set(),
    wholePass: "on offer",
    rounds: 0,
  });
  const ending = stop ? { ending: "stopped" as const, reason: stop } : conclude(state);
  state.report = { ...state.report, loop: { ...ending, rounds: state.rounds } };
}

/**
 * Returns the reason to stop early, or `undefined` once nothing is left to do. The loop always
 * ends: a finding gets one repair, one retry and one revisit, there is one whole pass, and from the
 * fourth round on any new finding stops it.
 */
function* rounds(loop: Loop): Workflow<string | undefined> {
  const { state } = loop;
  for (;;) {
    let stop: string | undefined;
    if (state.tree !== state.reviewedTree) stop = yield* review(loop, "edits");
    else if (loop.awaitingArbiter.length > 0) yield* consultArbiter(loop);
    else if (loop.pending.length > 0) yield* fixNextBatch(loop);
    else if (loop.seen < state.landed.length) yield* consultArbiter(loop);
    else if (loop.wholePass === "asked for") stop = yield* review(loop, "whole");
    else return state.faults[0] && `a task failed: ${state.faults[0].message}`;
    if (stop) return stop;
  }
}

function* review(loop: Loop, extent: "edits" | "whole"): Workflow<string | undefined> {
  const { state } = loop;
  if (extent === "whole") loop.wholePass = "made";
  loop.rounds++;
  state.rounds++;
  const result = yield* reviewAgain(state, { extent, paths: state.scope }, loop.retried);
  loop.pending.unshift(...result.retries);
  loop.awaitingArbiter.push(...result.fresh);
  const isNotConverging = loop.rounds >= LAST_ROUND && result.fresh.length > 0;
  const ids = listSome(result.fresh.map(({ id }) => id));
  return result.stop ?? (isNotConverging ? `round ${loop.rounds} still brought ${ids}` : undefined);
}

function* consultArbiter(loop: Loop): Workflow {
  const { state, request } = loop;
  const fixes = revisitable(loop);
  const offersWholePass = loop.wholePass === "on offer" && fixes.length > 0;
  const ruled = yield* arbitrate(state, request, loop.awaitingArbiter.splice(0), {
    fixes,
    offersWholePass,
  });
  loop.pending.push(...ruled.assignments);
  if (offersWholePass && ruled.wholePass) loop.wholePass = "asked for";
  for (const revisit of ruled.revisit ?? []) {
    const isOffered = fixes.some(({ finding }) => finding.id === revisit.id);
    if (isOffered && !loop.revisited.has(revisit.id)) yield* backOutFix(loop, revisit);
  }
  loop.seen = state.landed.length;
}

/**
 * The fixes that the arbiter may ask to revert. One that also fixed another finding has to stay.
 */
function revisitable({ state, revisited }: Loop): ArbiterInput["fixes"] {
  const needed = state.landed.flatMap(({ id, curedBy }) => (curedBy ? [id, ...curedBy] : []));
  return state.landed
    .map(({ id, patch }) => ({ finding: findingOf(state, id), patch }))
    .filter(({ finding: { id, outcome } }) => {
      return outcome === "fixed" && !revisited.has(id) && !needed.includes(id);
    });
}

function* backOutFix(loop: Loop, revisit: NonNullable<Arbitration["revisit"]>[number]): Workflow {
  const { state } = loop;
  const { id, ruling, opinion } = revisit;
  loop.revisited.add(id);
  const result = yield* perform("batch", {
    purpose: "back-out",
    tree: state.tree,
    scope: state.scope,
    id,
  });
  state.tree = result.tree;
  const refusals = result.failed.map(
    ({ reason }) => `The arbiter wanted the fix of ${id} out, but it stays. ${reason}`,
  );
  addNotes(state, [...result.notes, ...refusals]);
  if (refusals.length > 0) return;

  state.landed = state.landed.filter((fix) => fix.id !== id);
  if (ruling === "back-out") {
    decline(state, id, `The arbiter had its fix taken out: ${opinion}`);
    return;
  }
  reopen(state, id);
  const previousFailure = `Its fix was taken out, to be made again smaller: ${opinion}`;
  loop.pending.push({ finding: findingOf(state, id), previousFailure });
}

/** A loop never ends green with a blocker. One that no fix could clear is parked for the user. */
function conclude(state: FixState): Omit<NonNullable<Report["loop"]>, "rounds"> {
  for (const finding of state.report.findings) {
    const { id, outcome, outcomeReason = "" } = finding;
    if (outcome === "skipped" && isBlocker(state, finding)) park(state, id, outcomeReason);
  }
  const waiting = state.report.findings.filter((finding) => {
    const isUnanswered = finding.outcome === "parked" && finding.triage?.decision !== "queue";
    return isBlocker(state, finding) || (countsForGate(finding) && isUnanswered);
  });
  if (waiting.length === 0) return { ending: "green", reason: "nothing is left to fix" };
  const ids = listSome(waiting.map(({ id }) => id));
  return { ending: "waiting", reason: `${ids} ${waiting.length > 1 ? "need" : "needs"} you` };
}
