// Opens a stored run for the commands that only read it.
import type { Invocation } from "../core/options.js";
import type { Report } from "../core/report.js";
import { HOST_MODEL } from "../core/task.js";
import { warnOfCrash } from "./fix/journal.js";
import { activate, type ActiveRun } from "./run/active-run.js";
import { readRecord } from "./store/records.js";
import { openRun, openWorkplace } from "./store/runs.js";

/** A stored run, with no report if it has not ended. It edits no file and runs no command. */
export async function openStored(
  where: Partial<Invocation>,
  id?: string,
): Promise<{ run: ActiveRun; report?: Report }> {
  const run = await activate(await openRun(await openWorkplace(where), id));
  await warnOfCrash(run);
  // The host may have sent its last answer without asking what comes next.
  if (run.manifest.options.model === HOST_MODEL && (await canEndByReading(run))) {
    const { continueHosted } = await import("./host/host.js");
    await continueHosted(run);
  }
  return { run, report: await readRecord(run, "report") };
}

/** Going on with fixing would edit files and run commands, so that is left to `host next`. */
async function canEndByReading(run: ActiveRun): Promise<boolean> {
  if (await readRecord(run, "report")) return (await readRecord(run, "question")) !== undefined;
  const { prove, fix, loop } = run.manifest.options;
  return !(prove || fix || loop || (await readRecord(run, "sitting")));
}
