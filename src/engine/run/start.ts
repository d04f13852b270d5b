import type { Snapshot } from "../../core/snapshot.js";
import type { ActiveRun } from "./active-run.js";
import { examine } from "./examine.js";
import { recover } from "../fix/journal.js";
import { checkReadiness } from "../fix/readiness.js";
import type { Request } from "./request.js";
import { resume } from "./resume.js";
import { remove } from "../store/files.js";
import { writeRecord } from "../store/records.js";
import { createRun, saveManifest } from "../store/runs.js";

/** Begins a run, or takes up the request's earlier one if that is still the same review. */
export async function startRun(request: Request): Promise<ActiveRun> {
  // No review may see the edits of a batch that crashed.
  await recover(request);
  const run = (await resume(request)) ?? (await begin(request));
  announce(run);
  return run;
}

async function begin(request: Request): Promise<ActiveRun> {
  const created = await createRun(request, request.options);
  try {
    const run = await examine(created, request);
    await checkReadiness(run);
    await saveManifest(run);
    await writeRecord(run, "snapshot", run.snapshot);
    return run;
  } catch (error) {
    await remove(created.directory);
    throw error;
  }
}

function announce({ id, snapshot, invocation: { onProgress } }: ActiveRun): void {
  const { change, fileSet } = snapshot;
  onProgress?.({
    type: "scope",
    run: id,
    description: change.description,
    files: change.files.length,
  });
  for (const message of warningsOf(snapshot)) onProgress?.({ type: "warning", message });
  if (fileSet.broken) onProgress?.({ type: "warning", message: fileSet.broken });
}

/** Hostile text is pointed out before any model is given it. */
function warningsOf({ checks, settings }: Snapshot): string[] {
  if (!settings.model) return [];
  return checks
    .filter(({ id }) => id.startsWith("INJ-"))
    .flatMap(({ id, hits }) =>
      hits.map(({ file, line, summary }) => `${id} at ${file}:${line}: ${summary}`),
    );
}
