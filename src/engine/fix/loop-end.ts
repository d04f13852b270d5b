// The last look before a loop may pass: every edit has been reviewed, and the checks have seen it.
import { unique } from "../../core/lists.js";
import { listSome } from "../../core/text.js";
import { whyNotGreen } from "../../fix/check-results.js";
import { type Docket } from "../../fix/docket.js";
import { reportOf } from "../../fix/sitting.js";
import { driftedPaths, freezeWorkingTree } from "../../git/working-tree.js";
import type { ActiveRun } from "../run/active-run.js";
import { readRecord } from "../store/records.js";
import { baseline } from "./checks.js";
import { unreviewedPaths } from "./readiness.js";
import type { SittingRecord } from "./record.js";

type Ending = { closing: Docket } | { next: SittingRecord };

/** Gives the docket to end with, or one more sitting that reviews what was edited meanwhile. */
export async function endSitting(
  run: ActiveRun,
  sitting: SittingRecord,
  docket: Docket,
): Promise<Ending> {
  const { loop } = docket.report;
  if (sitting.closing || !loop || reportOf(docket).exitCode !== 0) return { closing: docket };

  const { first } = (await readRecord(run, "baselines")) ?? {};
  const isUntouched = docket.tree === run.snapshot.change.trees.new;
  const seen = isUntouched ? (first?.tree ?? docket.tree) : docket.tree;
  const edited = await driftedPaths(run.objects, seen);
  const { paths: unreviewed } = await unreviewedPaths(run, docket);
  if (edited.length + unreviewed.length > 0 && !sitting.editedMeanwhile) {
    const tree = await freezeWorkingTree(run.objects);
    const opening = { ...docket, tree, report: { ...docket.report, loop: undefined } };
    const number = sitting.number + 1;
    const fresh = { number, began: Date.now(), log: [], requests: [], editedMeanwhile: edited };
    return { next: { ...sitting, ...fresh, opening } };
  }

  const stop = (reason: string): Ending => {
    const report = { ...docket.report, loop: { ...loop, ending: "stopped" as const, reason } };
    return { closing: { ...docket, report } };
  };
  // An untracked file that changes yet again is a log or the like, and would never let a loop end.
  const paths = unique([
    ...unreviewed,
    ...edited.filter((path) => !sitting.editedMeanwhile?.includes(path)),
  ]);
  if (paths.length > 0) return stop(`${listSome(paths)} changed after the last review`);
  if (isUntouched) return { closing: docket };

  const now = await baseline({ run, commands: sitting.commands, notes: [] });
  const reason = whyNotGreen(first?.results ?? [], now);
  return reason ? stop(reason) : { closing: docket };
}
