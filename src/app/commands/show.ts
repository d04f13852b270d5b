// Opens a stored run for `inquest show` and the other commands that read one.
import type { Invocation } from "../../core/options.js";
import type { Report } from "../../core/report.js";
import { HOST_MODEL } from "../../core/task.js";
import { type ActiveRun, loadSnapshot, openBranchRun, openRepoContext } from "../../store/runs.js";
import { warnOfCrash } from "../../store/worktree/journal.js";
import { questionFile, reportFile } from "../../store/run-files.js";
import { fixSessionFile } from "../../fix/session-files.js";

/** Opens a run and its report, if it has one yet. This never edits files or runs commands. */
export async function openStored(
  where: Partial<Invocation>,
  id?: string,
): Promise<{ run: ActiveRun; report?: Report }> {
  const run = await loadSnapshot(await openBranchRun(await openRepoContext(where), id));
  await warnOfCrash(run);
  // The host may have submitted its last answer without calling `host next` to finish the run.
  if (run.manifest.options.model === HOST_MODEL && (await canEndByReading(run))) {
    const { continueHosted } = await import("../host/host.js");
    await continueHosted(run);
  }
  return { run, report: await reportFile.read(run) };
}

/** Whether advancing the run is safe here. Fixing edits files, so only `host next` may do it. */
async function canEndByReading(run: ActiveRun): Promise<boolean> {
  if (await reportFile.read(run)) return (await questionFile.read(run)) !== undefined;
  const { prove, fix, loop } = run.manifest.options;
  return !(prove || fix || loop || (await fixSessionFile.read(run)));
}
