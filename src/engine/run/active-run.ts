import { UsageError } from "../../core/errors.js";
import type { Snapshot } from "../../core/snapshot.js";
import { readRecord } from "../store/records.js";
import type { Run } from "../store/runs.js";

/** A run with its snapshot in memory. */
export interface ActiveRun extends Run {
  snapshot: Snapshot;
}

export async function activate(run: Run): Promise<ActiveRun> {
  const snapshot = await readRecord(run, "snapshot");
  if (snapshot) return { ...run, snapshot };
  throw new UsageError(
    `Run ${run.id} ended before it had read the change.`,
    "Review the change again.",
  );
}
