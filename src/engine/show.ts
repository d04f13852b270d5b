import type { Invocation } from "../core/options.js";
import type { Report } from "../core/report.js";
import { HOST_MODEL } from "../core/task.js";
import { activate, type ActiveRun } from "./run/active-run.js";
import { readRecord } from "./store/records.js";
import { openRun, openWorkplace } from "./store/runs.js";

/** A stored run, with no report if it has not ended. */
export async function openStored(
  where: Partial<Invocation>,
  id?: string,
): Promise<{ run: ActiveRun; report?: Report }> {
  const run = await activate(await openRun(await openWorkplace(where), id));
  // The host may have sent its last answer without asking what comes next.
  if (run.manifest.options.model === HOST_MODEL && (await isOpen(run))) {
    const { continueHosted } = await import("./host/host.js");
    await continueHosted(run);
  }
  return { run, report: await readRecord(run, "report") };
}

async function isOpen(run: ActiveRun): Promise<boolean> {
  return !(await readRecord(run, "report")) || (await readRecord(run, "question")) !== undefined;
}
