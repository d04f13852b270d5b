// Reads the team's shared log, and reads and appends to this machine's own log.
import { open, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { FileSource } from "../core/change.js";
import { LIMITS, megabytes } from "../core/limits.js";
import type { LogEntry } from "../core/memory.js";
import { maskStrings } from "../secrets/mask.js";
import { makeFolder } from "../store/files.js";
import type { RepoContext } from "../store/runs.js";
import { codeOf } from "../support/errors.js";
import { hash } from "../support/hash.js";
import { count } from "../support/text.js";
import { entriesOf, parseLog, serializeLogEntry, SHARED_LOG } from "./log.js";

export async function readOwnLog(repo: RepoContext): Promise<LogEntry[]> {
  try {
    return entriesOf(parseLog(await readFile(ownLogPath(repo), "utf8")));
  } catch (error) {
    if (codeOf(error) === "ENOENT") return [];
    throw error;
  }
}

/**
 * Appends with a single write, so that concurrent runs need no lock. The text starts with a line
 * break, so that a partial line left by a crash cannot corrupt the next entry.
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
  // Each field is masked separately. In a whole line, the hashes next to a word such as "token"
  // would be mistaken for secrets.
  const log = await maskStrings(parseLog(text));
  const notes = log.unreadable.slice(0, 1).map(({ line, problem }) => {
    const lines = count(log.unreadable.length, "line");
    return `${lines} of ${SHARED_LOG} could not be used. At line ${line}, ${problem}.`;
  });
  return { entries: entriesOf(log), notes };
}

/** Several repositories can share a store outside git's folder, so there each gets its own log. */
function ownLogPath({ store, repository: { commonDir } }: RepoContext): string {
  const name = dirname(store) === commonDir ? "log" : `log-${hash(commonDir)}`;
  return join(store, "memory", `${name}.jsonl`);
}
