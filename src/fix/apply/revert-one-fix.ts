// Reverts one applied fix, when the arbiter asks for that.
import { applyPatch, structuredPatch } from "diff";
import { bytesOf, digestOf, type FileContent, toFileContent } from "../../store/worktree/disk.js";
import type { JournalEntry } from "../../store/worktree/journal.js";
import { isSinceCommitted } from "../../store/worktree/since-committed.js";
import type { FixRejection } from "../workflow/state.js";
import { committedWrites } from "./committed.js";
import { rejectionOf } from "./plan.js";
import type { BatchContext } from "./single-fix.js";

/**
 * Reverts one fix and keeps those that came after it. On a rejection, the caller must roll back.
 */
export async function backOut(
  batchContext: BatchContext,
  id: string,
): Promise<FixRejection | undefined> {
  const { run, journal, files } = batchContext;
  const writes = (await committedWrites(run)).filter(({ owner }) => owner === id);
  for (const write of writes.reverse()) {
    const { path } = write;
    if (await isSinceCommitted(run.repository, [write])) {
      return rejectionOf("refused", `${path} has been committed since`);
    }
    const conflict = rejectionOf("refused", `${path} has changed there since`);
    if (files.drifted.includes(path) || files.obstacleAt(path)) return conflict;
    const before = await files.read(path);
    const isUntouched = digestOf(before) === digestOf(write.after);
    const after = isUntouched ? write.before : withoutEdit(before, write);
    if (!isUntouched && !after) return conflict;
    await journal.write({ owner: id, path, before, after });
  }
  return undefined;
}

/**
 * Applies the reverse of one write to the file's current content. Latin-1 maps bytes to characters
 * one to one, so this works for any encoding.
 */
function withoutEdit(
  now: FileContent | undefined,
  { before, after }: JournalEntry,
): FileContent | undefined {
  const [current, from, to] = [now, after, before].map((content) =>
    bytesOf(content)?.toString("latin1"),
  );
  if (current === undefined || from === undefined || to === undefined) return undefined;
  const patch = structuredPatch("", "", from, to, "", "", { context: 1 });
  const text = applyPatch(current, patch, { autoConvertLineEndings: false });
  return text === false ? undefined : toFileContent(Buffer.from(text, "latin1"), now?.mode);
}
