import { open, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { FileSource } from "../core/change.js";
import type { LogEntry } from "../core/memory.js";
import { makeFolder } from "../store/files.js";
import type { RepoContext } from "../store/runs.js";
import { codeOf } from "../support/errors.js";
import { hash } from "../support/hash.js";
import { LIMITS, megabytes } from "../core/limits.js";
import { count } from "../support/text.js";
import { entriesOf, parseLog, serializeLogEntry, SHARED_LOG } from "./log.js";
import { maskStrings } from "../secrets/mask.js";

export async function readOwnLog(repo: RepoContext): Promise<LogEntry[]> {
  try {
    return entriesOf(parseLog(await readFile(ownLogPath(repo), "utf8")));
  } catch (error) {
    if (codeOf(error) === "ENOENT") return [];
    throw error;
  }
}

/**
 * One write in append mode, so that runs need no lock. It opens with a line break, so that a line
 * that a dying run left torn costs no other.
 */
export async function appendToLog(repo: RepoContext, entries: LogEntry[]): Promise<void> {
  if (entries.length === 0) return;
  const path = ownLogPath(repo);
  const bytes = Buffer.from(`\n${entries.map(serializeLogEntry).join("\n")}\n`);
  await makeFolder(dirname(path));
  const file = await open(path, "a", 0o600);
  try {
    const { bytesWritten } = await file.write(bytes);
    if (bytesWritten < bytes.length) throw new Error(`No space left on device for ${path}`);
  } finally {
    await file.close();
  }
}

/** The team's log, with a note on any part of it that cannot be used. */
export async function readSharedLog(
  files: FileSource,
): Promise<{ entries: LogEntry[]; notes: string[] }> {
  if (!(await files.list()).includes(SHARED_LOG)) return { entries: [], notes: [] };
  const text = (await files.read([SHARED_LOG])).get(SHARED_LOG);
  if (text === undefined) {
    const note = `${SHARED_LOG} was not used: it is not text, or is over the limit of ${megabytes(LIMITS.fileBytes)}.`;
    return { entries: [], notes: [note] };
  }
  // Field by field, or an entry about a token would lose the hashes that stand beside that word.
  const log = await maskStrings(parseLog(text));
  const notes = log.unreadable.slice(0, 1).map(({ line, problem }) => {
    const lines = count(log.unreadable.length, "line");
    return `${lines} of ${SHARED_LOG} could not be used. At line ${line}, ${problem}.`;
  });
  return { entries: entriesOf(log), notes };
}

/** Several repositories can share a store outside git's folder, but never their memory. */
function ownLogPath({ store, repository: { commonDir } }: RepoContext): string {
  const name = dirname(store) === commonDir ? "log" : `log-${hash(commonDir)}`;
  return join(store, "memory", `${name}.jsonl`);
}
