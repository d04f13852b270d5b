// Host mode: starts and advances a run whose tasks the user's coding agent answers.
import type { Invocation, ReviewOptions } from "../../core/options.js";
import { emitWarning } from "../../core/progress.js";
import { HOST_MODEL } from "../../core/task.js";
import { driftedPaths, freezeWorkingTree } from "../../git/working-tree.js";
import type { Hosting } from "../../run/request.js";
import { checkoutOf } from "../../run/trees/checkout.js";
import { type ActiveRun, loadSnapshot, openBranchRun, openRepoContext } from "../../store/runs.js";
import { recoverFromCrash } from "../../store/worktree/journal.js";
import { UsageError } from "../../support/errors.js";
import { listSome } from "../../support/text.js";
import { hostedQuestionStep } from "../review/question.js";
import { nextStep } from "../review/step.js";
import { type HostTask, writeHostTasks } from "./tasks.js";
import { hostDiskFile, reportFile } from "../../store/run-files.js";

export interface HostState {
  run: string;
  done: boolean;
  /** Where agents read code: the working tree if it equals the reviewed tree, or else a copy. */
  checkout: string;
  tasks: HostTask[];
}

/** The code that reads a change is imported here, so that later host calls do not load it. */
export async function hostStart(options: ReviewOptions, hosting: Hosting): Promise<HostState> {
  const { openRequest } = await import("../../run/request.js");
  const { startRun } = await import("../review/start.js");
  return continueHosted(await startRun(await openRequest(options, hosting)));
}

export async function hostNext(where: Partial<Invocation>, id?: string): Promise<HostState> {
  const run = await openBranchRun(await openRepoContext(where), id);
  if (run.manifest.options.model !== HOST_MODEL) {
    throw new UsageError(
      `Run ${run.id} is not a host's run.`,
      "Name one with --run, or begin one with `inquest host start`.",
    );
  }
  await recoverFromCrash(run);
  return continueHosted(await loadSnapshot(run));
}

export async function continueHosted(run: ActiveRun): Promise<HostState> {
  const done = { run: run.id, done: true, checkout: run.repository.root, tasks: [] };
  const report = await reportFile.read(run);
  const notes = report ? [] : await noteDrift(run);
  const work = report ? { report } : await nextStep(run);
  // A question may have been waiting since before a fix session began.
  const step = "report" in work ? await hostedQuestionStep(run, work.report) : work;
  if ("report" in step) return done;

  const tree = step.tasks[0]?.trees.new ?? run.snapshot.change.trees.new;
  const isOnDisk = (await freezeWorkingTree(run.objects)) === tree;
  await hostDiskFile.write(run, { tree: isOnDisk ? tree : undefined, notes });
  const checkout = isOnDisk ? run.repository.root : await checkoutOf(run, tree);
  const tasks = await writeHostTasks(run, step.tasks, checkout);
  return { run: run.id, done: false, checkout, tasks };
}

/**
 * Warns if the working tree changed while agents read it, since they may then have seen code that
 * is not under review. Returns all such warnings so far.
 */
async function noteDrift(run: ActiveRun): Promise<string[]> {
  const { tree, notes = [] } = (await hostDiskFile.read(run)) ?? {};
  const drifted = tree ? await driftedPaths(run.objects, tree) : [];
  if (drifted.length === 0) return notes;
  const message = `The working tree changed while agents read it: ${listSome(drifted)}. Quotes were checked against the frozen tree.`;
  emitWarning(run.invocation, message);
  await hostDiskFile.write(run, { notes: [...notes, message] });
  return [...notes, message];
}
