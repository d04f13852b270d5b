// Reads the stored journals of committed batches, which `undo` works from.
import { join } from "node:path";
import { listFolder, readJson, remove } from "../../store/files.js";
import type { Run } from "../../store/runs.js";
import type { JournalEntry } from "../../store/worktree/journal.js";
import type { BatchResult } from "../workflow/state.js";

type Folder = Pick<Run, "directory">;

interface Committed {
  entries: JournalEntry[];
  result: BatchResult;
}

/** `step` comes from `stepOf`, so the files sort by time. */
export function committedPath({ directory }: Folder, step: string): string {
  return join(directory, "batches", `${step}.json`);
}

export function readCommitted(run: Folder, step: string): Promise<Committed | undefined> {
  return readJson(committedPath(run, step));
}

/** Every committed write of the run, oldest first. */
export async function committedWrites({ directory }: Folder): Promise<JournalEntry[]> {
  const folder = join(directory, "batches");
  const names = await listFolder(folder);
  const batches = await Promise.all(names.map((name) => readJson<Committed>(join(folder, name))));
  return batches.flatMap((batch) => batch?.entries ?? []);
}

export function forgetWrites({ directory }: Folder): Promise<void> {
  return remove(join(directory, "batches"));
}
