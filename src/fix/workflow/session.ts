// A sitting is one go at a run's findings: `--prove`, `--fix`, `--loop`, `fix`, or a `--resume`.
// The loop ends because every way back into it is counted: a finding has one repair, one retry and
// one revisit, there is one whole pass, and from the fourth round on a new finding stops it.
import type { Finding } from "../../core/finding.js";
import { isProsePath } from "../../core/path-kinds.js";
import type { Report } from "../../core/report.js";
import type { Snapshot } from "../../core/snapshot.js";
import { LEVEL_PLANS } from "../../review/plan/levels.js";
import { applyGate, isOpen } from "../../review/report/gate.js";
import { listSome } from "../../support/text.js";
import { fixNextBatch, type FixQueue } from "./batches.js";
import { type ArbiterInput, type Effect, perform, type Workflow } from "./effects.js";
import { replay, type ReplayLog } from "./replay.js";
import { reviewAgain } from "./review-fixes.js";
import { chosen, decline, rule, type Ruled } from "./rulings.js";
import {
  findingOf,
  type FixRequest,
  type FixState,
  isBlocker,
  note,
  park,
  reopen,
} from "./state.js";

/** Version 0.1.0 stored no batch size, and used these. Its sittings replay with no others. */
const UNSTORED_BATCH_SIZES = { inline: 4, low: 4, medium: 8, high: 15, max: Infinity };

export interface FixSession extends ReplayLog {
  order: FixRequest;
  /** What later `fix` commands asked for while this sitting waited for a host. */
  queued?: FixRequest[];
  /** The docket as the sitting found it. */
  opening: FixState;
  /** The docket as the sitting left it. Once it is stored, the log is not replayed again. */
  closing?: FixState;
  /** How many findings go to the fixers at once. */
  batchSize?: number;
}

/** The whole of fixing, run from the top over the log: where it stands, and what it needs next. */
export function advanceFixSession(session: FixSession): { docket: FixState; need?: Effect } {
  const { opening, closing } = session;
  const state = structuredClone(closing ?? opening);
  if (closing) return { docket: state };
  const { level, run } = opening.report;
  const batchSize = session.batchSize ?? UNSTORED_BATCH_SIZES[level];
  return { docket: state, need: replay(conductAll(state, session, batchSize), session, run) };
}

/** The batch size of a new sitting. It is finite, since JSON cannot hold `Infinity`. */
export function batchSizeFor({ report }: FixState): number {
  return Math.min(LEVEL_PLANS[report.level].shown, Number.MAX_SAFE_INTEGER);
}

function* conductAll(
  state: FixState,
  { order, queued = [] }: FixSession,
  batchSize: number,
): Workflow {
  state.faults = [];
  yield* conduct(state, order, batchSize);
  for (const next of queued) {
    const ids = next.ids?.filter((id) => findingOf(state, id).outcome !== "fixed");
    // A loop's ending says nothing of the fixes that follow it.
    state.report = { ...state.report, loop: undefined };
    yield* conduct(state, { ...next, ids }, batchSize);
  }
}

function* conduct(state: FixState, order: FixRequest, batchSize: number): Workflow {
  const findings = chosen(state, order);
  const takenUp = state.unfinished.filter((id) => findings.some((finding) => finding.id === id));
  for (const id of takenUp) reopen(state, id);
  state.unfinished = state.unfinished.filter((id) => !takenUp.includes(id));
  const fixes: FixQueue = { docket: state, order, queue: [], batchSize, repaired: new Set() };
  if (order.mode === "loop") return yield* runLoop(fixes, findings);
  if (order.mode === "fix") return yield* fixOnce(fixes, findings);
  fixes.queue.push(...findings.map((finding) => ({ finding })));
  while (fixes.queue.length > 0) yield* fixNextBatch(fixes);
}

function* fixOnce(fixes: FixQueue, findings: Finding[]): Workflow {
  const { docket: state, order, queue } = fixes;
  const retried = new Set<string>();
  queue.push(...(yield* rule(state, order, findings)).assignments);
  while (queue.length > 0) {
    const before = state.landed.length;
    yield* fixNextBatch(fixes);
    // No test can judge prose, so it is read again where it stands.
    const unproved = state.landed.slice(before).filter(({ proof }) => !proof);
    const paths = unproved.flatMap(({ files }) => files).filter(isProsePath);
    if (paths.length === 0 || !order.hasModel) continue;
    queue.push(...(yield* reviewAgain(state, { extent: "edits", paths }, retried)).retries);
  }
}

export function initialFixState({ change }: Pick<Snapshot, "change">, report: Report): FixState {
  return {
    report,
    base: change.trees.old,
    tree: change.trees.new,
    reviewedTree: change.trees.new,
    scope: change.files.map(({ path }) => path),
    landed: [],
    unfinished: [],
    questions: [],
    faults: [],
    rounds: 0,
  };
}

/** The next sitting's docket, from the report as it is stored now, with the user's triage. */
export function nextSessionState(state: FixState, stored: Report): FixState {
  const { problems, status } = state.report;
  return { ...state, report: { ...stored, problems, status, loop: undefined } };
}

export function reportOf({ report, faults }: FixState): Report {
  if (faults.length === 0) return applyGate(report);
  return applyGate({ ...report, status: "incomplete", problems: [...report.problems, ...faults] });
}

const LAST_ROUND = 4;

interface Loop extends FixQueue {
  /** The findings that await the arbiter. */
  unheard: Finding[];
  /** How many of the landed fixes the arbiter has seen. */
  seen: number;
  retried: Set<string>;
  revisited: Set<string>;
  wholePass: "on offer" | "asked for" | "made";
  rounds: number;
}

function* runLoop(fixes: FixQueue, findings: Finding[]): Workflow {
  const { docket: state } = fixes;
  const stop = yield* rounds({
    ...fixes,
    unheard: findings,
    seen: state.landed.length,
    retried: new Set(),
    revisited: new Set(),
    wholePass: "on offer",
    rounds: 0,
  });
  const ending = stop ? { ending: "stopped" as const, reason: stop } : conclude(state);
  state.report = { ...state.report, loop: { ...ending, rounds: state.rounds } };
}

/** Gives the reason to stop, or nothing when all is done that can be. */
function* rounds(loop: Loop): Workflow<string | undefined> {
  const { docket: state } = loop;
  for (;;) {
    let stop: string | undefined;
    if (state.tree !== state.reviewedTree) stop = yield* review(loop, "edits");
    else if (loop.unheard.length > 0) yield* consult(loop);
    else if (loop.queue.length > 0) yield* fixNextBatch(loop);
    else if (loop.seen < state.landed.length) yield* consult(loop);
    else if (loop.wholePass === "asked for") stop = yield* review(loop, "whole");
    else return state.faults[0] && `a task failed: ${state.faults[0].message}`;
    if (stop) return stop;
  }
}

function* review(loop: Loop, extent: "edits" | "whole"): Workflow<string | undefined> {
  const { docket: state } = loop;
  if (extent === "whole") loop.wholePass = "made";
  loop.rounds++;
  state.rounds++;
  const news = yield* reviewAgain(state, { extent, paths: state.scope }, loop.retried);
  loop.queue.unshift(...news.retries);
  loop.unheard.push(...news.fresh);
  const isRestless = loop.rounds >= LAST_ROUND && news.fresh.length > 0;
  const ids = listSome(news.fresh.map(({ id }) => id));
  return news.stop ?? (isRestless ? `round ${loop.rounds} still brought ${ids}` : undefined);
}

function* consult(loop: Loop): Workflow {
  const { docket: state, order } = loop;
  const fixes = revisitable(loop);
  const offersWholePass = loop.wholePass === "on offer" && fixes.length > 0;
  const ruled = yield* rule(state, order, loop.unheard.splice(0), { fixes, offersWholePass });
  loop.queue.push(...ruled.assignments);
  if (offersWholePass && ruled.wholePass) loop.wholePass = "asked for";
  for (const revisit of ruled.revisit ?? []) {
    const isOffered = fixes.some(({ finding }) => finding.id === revisit.id);
    if (isOffered && !loop.revisited.has(revisit.id)) yield* takeOut(loop, revisit);
  }
  loop.seen = state.landed.length;
}

/** A fix that cured another finding too has to stay. */
function revisitable({ docket: state, revisited }: Loop): ArbiterInput["fixes"] {
  const needed = state.landed.flatMap(({ id, curedBy }) => (curedBy ? [id, ...curedBy] : []));
  return state.landed
    .map(({ id, patch }) => ({ finding: findingOf(state, id), patch }))
    .filter(({ finding: { id, outcome } }) => {
      return outcome === "fixed" && !revisited.has(id) && !needed.includes(id);
    });
}

function* takeOut(loop: Loop, revisit: NonNullable<Ruled["revisit"]>[number]): Workflow {
  const { docket: state } = loop;
  const { id, ruling, opinion } = revisit;
  loop.revisited.add(id);
  const result = yield* perform("batch", { purpose: "back-out", tree: state.tree, id });
  state.tree = result.tree;
  const refusals = result.failed.map(
    ({ reason }) => `The arbiter wanted the fix of ${id} out, but it stays. ${reason}`,
  );
  note(state, [...result.notes, ...refusals]);
  if (refusals.length > 0) return;

  state.landed = state.landed.filter((fix) => fix.id !== id);
  if (ruling === "back-out") {
    decline(state, id, `The arbiter had its fix taken out: ${opinion}`);
    return;
  }
  reopen(state, id);
  const setback = `Its fix was taken out, to be made again smaller: ${opinion}`;
  loop.queue.push({ finding: findingOf(state, id), setback });
}

/** Green never has a blocker: one that no fix could clear is a question for the user. */
function conclude(state: FixState): Omit<NonNullable<Report["loop"]>, "rounds"> {
  for (const finding of state.report.findings) {
    const { id, outcome, outcomeReason = "" } = finding;
    if (outcome === "skipped" && isBlocker(state, finding)) park(state, id, outcomeReason);
  }
  const waiting = state.report.findings.filter((finding) => {
    const isUnanswered = finding.outcome === "parked" && finding.triage?.decision !== "queue";
    return isBlocker(state, finding) || (isOpen(finding) && isUnanswered);
  });
  if (waiting.length === 0) return { ending: "green", reason: "nothing is left to fix" };
  const ids = listSome(waiting.map(({ id }) => id));
  return { ending: "waiting", reason: `${ids} ${waiting.length > 1 ? "need" : "needs"} you` };
}
