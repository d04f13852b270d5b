// The pure workflow of a fix session: one `--prove`, `--fix`, `--loop`, `prove`, `fix` or `--resume`.
import type { Finding } from "../../core/finding.js";
import { isProsePath } from "../../core/path-kinds.js";
import type { Report } from "../../core/report.js";
import type { Snapshot } from "../../core/snapshot.js";
import { LEVEL_PLANS } from "../../review/plan/levels.js";
import { applyGate } from "../../review/report/gate.js";
import { fixNextBatch, type FixQueue } from "./batches.js";
import type { Effect, Workflow } from "./effects.js";
import { runLoop } from "./loop.js";
import { replay, type ReplayLog } from "./replay.js";
import { reviewAgain } from "./review-fixes.js";
import { requestedFindings, arbitrate } from "./rulings.js";
import { findingOf, type FixRequest, type FixState, reopen } from "./state.js";

/**
 * Version 0.1.0 used these batch sizes without storing them. Its sessions replay only with these.
 */
const UNSTORED_BATCH_SIZES = { inline: 4, low: 4, medium: 8, high: 15, max: Infinity };

export interface FixSession extends ReplayLog {
  /** What the user asked for. */
  order: FixRequest;
  /** The requests of later `fix` commands that arrived while this session waited for a host. */
  queued?: FixRequest[];
  /** The state at the start of the session. */
  opening: FixState;
  /** The state at the end of the session. Once it is stored, the log is not replayed again. */
  closing?: FixState;
  /** How many findings go to the fixers at once. */
  batchSize?: number;
}

interface FixProgress {
  state: FixState;
  /** The effect to run next. It is absent once the workflow has ended. */
  nextEffect?: Effect;
}

/** Replays the workflow from the start over the session's log. */
export function advanceFixSession(session: FixSession): FixProgress {
  const { opening, closing } = session;
  const state = structuredClone(closing ?? opening);
  if (closing) return { state };
  const { level, run } = opening.report;
  const batchSize = session.batchSize ?? UNSTORED_BATCH_SIZES[level];
  return { state, nextEffect: replay(runRequests(state, session, batchSize), session, run) };
}

/** The batch size of a new session. It is finite, since JSON cannot hold `Infinity`. */
export function batchSizeFor({ report }: FixState): number {
  return Math.min(LEVEL_PLANS[report.level].shown, Number.MAX_SAFE_INTEGER);
}

function* runRequests(
  state: FixState,
  { order: request, queued = [] }: FixSession,
  batchSize: number,
): Workflow {
  state.faults = [];
  yield* runRequest(state, request, batchSize);
  for (const next of queued) {
    const ids = next.ids?.filter((id) => findingOf(state, id).outcome !== "fixed");
    // A loop's result does not cover the fixes that follow it.
    state.report = { ...state.report, loop: undefined };
    yield* runRequest(state, { ...next, ids }, batchSize);
  }
}

function* runRequest(state: FixState, request: FixRequest, batchSize: number): Workflow {
  const findings = requestedFindings(state, request);
  const takenUp = state.unfinished.filter((id) => findings.some((finding) => finding.id === id));
  // Proving sets no outcome, so it must not clear one.
  if (request.mode !== "prove") for (const id of takenUp) reopen(state, id);
  state.unfinished = state.unfinished.filter((id) => !takenUp.includes(id));
  const fixes: FixQueue = { state, request, pending: [], batchSize, repaired: new Set() };
  if (request.mode === "loop") return yield* runLoop(fixes, findings);
  if (request.mode === "fix") return yield* fixOnce(fixes, findings);
  fixes.pending.push(...findings.map((finding) => ({ finding })));
  while (fixes.pending.length > 0) yield* fixNextBatch(fixes);
}

function* fixOnce(fixes: FixQueue, findings: Finding[]): Workflow {
  const { state, request, pending } = fixes;
  const retried = new Set<string>();
  pending.push(...(yield* arbitrate(state, request, findings)).assignments);
  while (pending.length > 0) {
    const before = state.landed.length;
    yield* fixNextBatch(fixes);
    // No test can judge prose, so edited prose files are reviewed again.
    const unproved = state.landed.slice(before).filter(({ proof }) => !proof);
    const paths = unproved.flatMap(({ files }) => files).filter(isProsePath);
    if (paths.length === 0 || !request.hasModel) continue;
    pending.push(...(yield* reviewAgain(state, { extent: "edits", paths }, retried)).retries);
  }
}

export function initialFixState(
  { change, rereview }: Pick<Snapshot, "change" | "rereview">,
  report: Report,
): FixState {
  return {
    report,
    lastId: rereview?.ids?.last,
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

/**
 * The next session's initial state. It uses the stored report, which has the user's latest triage.
 */
export function nextSessionState(state: FixState, stored: Report): FixState {
  const { problems, status } = state.report;
  return { ...state, report: { ...stored, problems, status, loop: undefined } };
}

export function reportOf({ report, faults }: FixState): Report {
  if (faults.length === 0) return applyGate(report);
  return applyGate({ ...report, status: "incomplete", problems: [...report.problems, ...faults] });
}
