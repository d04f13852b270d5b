// A sitting is one go at a run's findings: `--prove`, `--fix`, `--loop`, `fix`, or a `--resume`.
import type { Finding } from "../core/finding.js";
import { isProsePath } from "../core/path-kinds.js";
import type { Report } from "../core/report.js";
import type { Snapshot } from "../core/snapshot.js";
import { LEVEL_PLANS } from "../review/plan/levels.js";
import { applyGate } from "../review/report/gate.js";
import { type Bench, workBatch } from "./batches.js";
import { type Docket, findingOf, type Order, reopen } from "./docket.js";
import { reviewAgain } from "./later-findings.js";
import { runLoop } from "./loop.js";
import { chosen, rule } from "./rulings.js";
import { replay, type ReplayLog } from "./replay.js";
import type { Need, Script } from "./script.js";

/** Version 0.1.0 stored no batch size, and used these. Its sittings replay with no others. */
const UNSTORED_BATCH_SIZES = { inline: 4, low: 4, medium: 8, high: 15, max: Infinity };

export interface Sitting extends ReplayLog {
  order: Order;
  /** What later `fix` commands asked for while this sitting waited for a host. */
  queued?: Order[];
  /** The docket as the sitting found it. */
  opening: Docket;
  /** The docket as the sitting left it. Once it is stored, the log is not replayed again. */
  closing?: Docket;
  /** How many findings go to the fixers at once. */
  batchSize?: number;
}

/** The whole of fixing, run from the top over the log: where it stands, and what it needs next. */
export function advanceSitting(sitting: Sitting): { docket: Docket; need?: Need } {
  const { opening, closing } = sitting;
  const docket = structuredClone(closing ?? opening);
  if (closing) return { docket };
  const { level, run } = opening.report;
  const batchSize = sitting.batchSize ?? UNSTORED_BATCH_SIZES[level];
  return { docket, need: replay(conductAll(docket, sitting, batchSize), sitting, run) };
}

/** The batch size of a new sitting. It is finite, since JSON cannot hold `Infinity`. */
export function batchSizeFor({ report }: Docket): number {
  return Math.min(LEVEL_PLANS[report.level].shown, Number.MAX_SAFE_INTEGER);
}

function* conductAll(docket: Docket, { order, queued = [] }: Sitting, batchSize: number): Script {
  docket.faults = [];
  yield* conduct(docket, order, batchSize);
  for (const next of queued) {
    const ids = next.ids?.filter((id) => findingOf(docket, id).outcome !== "fixed");
    // A loop's ending says nothing of the fixes that follow it.
    docket.report = { ...docket.report, loop: undefined };
    yield* conduct(docket, { ...next, ids }, batchSize);
  }
}

function* conduct(docket: Docket, order: Order, batchSize: number): Script {
  const findings = chosen(docket, order);
  const takenUp = docket.unfinished.filter((id) => findings.some((finding) => finding.id === id));
  for (const id of takenUp) reopen(docket, id);
  docket.unfinished = docket.unfinished.filter((id) => !takenUp.includes(id));
  const bench: Bench = { docket, order, queue: [], batchSize, repaired: new Set() };
  if (order.mode === "loop") return yield* runLoop(bench, findings);
  if (order.mode === "fix") return yield* fixOnce(bench, findings);
  bench.queue.push(...findings.map((finding) => ({ finding })));
  while (bench.queue.length > 0) yield* workBatch(bench);
}

function* fixOnce(bench: Bench, findings: Finding[]): Script {
  const { docket, order, queue } = bench;
  const retried = new Set<string>();
  queue.push(...(yield* rule(docket, order, findings)).assignments);
  while (queue.length > 0) {
    const before = docket.landed.length;
    yield* workBatch(bench);
    // No test can judge prose, so it is read again where it stands.
    const unproved = docket.landed.slice(before).filter(({ proof }) => !proof);
    const paths = unproved.flatMap(({ files }) => files).filter(isProsePath);
    if (paths.length === 0 || !order.hasModel) continue;
    queue.push(...(yield* reviewAgain(docket, { extent: "edits", paths }, retried)).retries);
  }
}

export function firstDocket({ change }: Pick<Snapshot, "change">, report: Report): Docket {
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
export function carryOver(docket: Docket, stored: Report): Docket {
  const { problems, status } = docket.report;
  return { ...docket, report: { ...stored, problems, status, loop: undefined } };
}

export function reportOf({ report, faults }: Docket): Report {
  if (faults.length === 0) return applyGate(report);
  return applyGate({ ...report, status: "incomplete", problems: [...report.problems, ...faults] });
}
