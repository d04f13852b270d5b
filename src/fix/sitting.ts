// A sitting is one go at a run's findings: `--prove`, `--fix`, `--loop`, `fix`, or a `--resume`.
import type { Finding } from "../core/finding.js";
import { isProsePath } from "../core/path-kinds.js";
import type { Report } from "../core/report.js";
import type { Snapshot } from "../core/snapshot.js";
import { applyGate } from "../review/report/gate.js";
import { type Bench, workBatch } from "./batches.js";
import { type Docket, type Order, reopen } from "./docket.js";
import { reviewAgain } from "./later-findings.js";
import { runLoop } from "./loop.js";
import { chosen, rule } from "./rulings.js";
import { type Need, replay, type Result, type Script } from "./script.js";

export interface Sitting {
  order: Order;
  /** The docket as the sitting found it. */
  opening: Docket;
  log: Result[];
}

/** The whole of fixing, run from the top over the log: where it stands, and what it needs next. */
export function advanceSitting({ order, opening, log }: Sitting): { docket: Docket; need?: Need } {
  const docket = structuredClone(opening);
  return { docket, need: replay(conduct(docket, order), log) };
}

function* conduct(docket: Docket, order: Order): Script {
  const findings = chosen(docket, order);
  const takenUp = docket.unfinished.filter((id) => findings.some((finding) => finding.id === id));
  for (const id of takenUp) reopen(docket, id);
  docket.unfinished = docket.unfinished.filter((id) => !takenUp.includes(id));
  docket.faults = [];
  const bench: Bench = { docket, order, queue: [], repaired: new Set() };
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
