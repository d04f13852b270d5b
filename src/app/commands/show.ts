// Opens a stored run for the commands that only read it.
import type { Invocation } from "../../core/options.js";
import type { Report } from "../../core/report.js";
import { HOST_MODEL } from "../../core/task.js";
import { type ActiveRun, loadSnapshot, openRepoContext, openRun } from "../../store/runs.js";
import { warnOfCrash } from "../../store/worktree/journal.js";
import { questionFile, reportFile } from "../../store/run-files.js";
import { fixSessionFile } from "../../fix/session-files.js";

/** A stored run, with no report if it has not ended. It edits no file and runs no command. */
export async function openStored(
  where: Partial<Invocation>,
  id?: string,
): Promise<{ run: ActiveRun; report?: Report }> {
  const run = await loadSnapshot(await openRun(await openRepoContext(where), id));
  await warnOfCrash(run);
  // The host may have sent its last answer without asking what comes next.
  if (run.manifest.options.model === HOST_MODEL && (await canEndByReading(run))) {
    const { continueHosted } = await import("../host/host.js");
    await continueHosted(run);
  }
  return { run, report: await reportFile.read(run) };
}

/** Going on with fixing would edit files and run commands, so that is left to `host next`. */
async function canEndByReading(run: ActiveRun): Promise<boolean> {
  if (await reportFile.read(run)) return (await questionFile.read(run)) !== undefined;
  const { prove, fix, loop } = run.manifest.options;
  return !(prove || fix || loop || (await fixSessionFile.read(run)));
}
