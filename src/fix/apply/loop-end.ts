// Ends a fix session. A loop passes only if every edit has been reviewed and checked.
import { differences } from "../../git/differences.js";
import { driftedPaths, freezeWorkingTree } from "../../git/working-tree.js";
import type { ActiveRun } from "../../store/runs.js";
import { unique } from "../../support/lists.js";
import { listSome } from "../../support/text.js";
import { unreviewedPaths } from "../readiness.js";
import { checkBaselinesFile, type StoredFixSession } from "../session-files.js";
import { whyNotGreen } from "../workflow/check-results.js";
import { reportOf } from "../workflow/session.js";
import type { FixState } from "../workflow/state.js";
import { baselineResults, resultsForFiles } from "./checks.js";

type Ending = { closing: FixState } | { next: StoredFixSession };

/** Returns the final state, or one more session to review the files that were edited meanwhile. */
export async function endFixSession(
  run: ActiveRun,
  session: StoredFixSession,
  state: FixState,
): Promise<Ending> {
  const { loop } = state.report;
  if (session.closing || !loop || reportOf(state).exitCode !== 0) return { closing: state };

  const { first } = (await checkBaselinesFile.read(run)) ?? {};
  const isUntouched = state.tree === run.snapshot.change.trees.new;
  const seen = isUntouched ? (first?.tree ?? state.tree) : state.tree;
  const edited = await driftedPaths(run.objects, seen);
  const { paths: unreviewed } = await unreviewedPaths(run, state);
  if (edited.length + unreviewed.length > 0 && !session.editedMeanwhile) {
    const tree = await freezeWorkingTree(run.objects);
    const opening = { ...state, tree, report: { ...state.report, loop: undefined } };
    const number = session.number + 1;
    const fresh = { number, began: Date.now(), log: [], requests: [], editedMeanwhile: edited };
    return { next: { ...session, ...fresh, opening } };
  }

  const stop = (reason: string): Ending => {
    const report = { ...state.report, loop: { ...loop, ending: "stopped" as const, reason } };
    return { closing: { ...state, report } };
  };
  // An untracked file that changes a second time is probably a log, and would keep a loop from
  // ending.
  const paths = unique([
    ...unreviewed,
    ...edited.filter((path) => !session.editedMeanwhile?.includes(path)),
  ]);
  if (paths.length > 0) return stop(`${listSome(paths)} changed after the last review`);
  if (isUntouched) return { closing: state };

  const trees = { old: run.snapshot.change.trees.new, new: state.tree };
  const since = await differences(run.objects, trees, { renames: false });
  const files = [...state.scope, ...since.map(({ path }) => path)];
  const commandContext = { run, commands: session.commands, notes: [] };
  const now = await baselineResults(commandContext, files);
  const changed = run.snapshot.change.files.map(({ path }) => path);
  const ofChange = await resultsForFiles(commandContext, now, changed);
  const reachedLater = now.filter((result) => !ofChange.includes(result));
  const reason = whyNotGreen(first?.results ?? [], now, reachedLater);
  return reason ? stop(reason) : { closing: state };
}
