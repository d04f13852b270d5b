// `inquest learn export`: adds this machine's log to the one that the team commits.
import { PROJECT_FOLDER } from "../../config/fields.js";
import type { LogEntry } from "../../core/memory.js";
import type { Invocation } from "../../core/options.js";
import type { SettingProblem } from "../../core/rules.js";
import { entriesOf, logErrors, parseLog, serializeLogEntry, SHARED_LOG } from "../../memory/log.js";
import { readOwnLog } from "../../memory/log-files.js";
import { openRepoContext, type RepoContext } from "../../store/runs.js";
import { LIMITS } from "../../core/limits.js";
import { compareText, firstThatFit, sumOf, unique } from "../../support/lists.js";
import { readProjectFile, writeProjectFile } from "./project-files.js";

const ATTRIBUTES = `${PROJECT_FOLDER}/.gitattributes`;
const MERGE_BOTH_SIDES = "log.jsonl merge=union";

export interface Exported {
  path: string;
  added: number;
  total: number;
  /** How many entries did not fit within the size limit. */
  leftOut: number;
  /** Lines that could not be parsed. They are kept at the end of the file. */
  faults: SettingProblem[];
}

export async function exportLog(where: Partial<Invocation>): Promise<Exported> {
  const repo = await openRepoContext(where);
  return addToTeamLog(repo, await readOwnLog(repo));
}

/**
 * Adds the entries that the team's log lacks. Lines are sorted by the file that they are about, so two
 * branches rarely add lines at the same place. If they do, a git attribute keeps both sides.
 */
export async function addToTeamLog(
  { repository }: RepoContext,
  entries: LogEntry[],
): Promise<Exported> {
  const shared = parseLog((await readProjectFile(repository, SHARED_LOG)) ?? "");
  const known = new Set(entriesOf(shared).map(serializeLogEntry));
  const given = entries.toSorted(byPriority).map(serializeLogEntry);
  const fresh = unique(given).filter((line) => !known.has(line));
  const taken = sumOf([...shared.entries, ...shared.unreadable], ({ text }) => bytesOf(text));
  // A log over the size limit is not read at all, so the team would lose every dismissal.
  const added = firstThatFit(fresh, LIMITS.fileBytes - taken, bytesOf);
  // Lines stay as they were written, with any field that a person has added.
  const lines = unique([...shared.entries.map(({ text }) => text), ...added]).sort(compareText);
  const text = [...lines, ...shared.unreadable.map((line) => line.text), ""].join("\n");

  if (text !== "") {
    await writeProjectFile(repository, { path: SHARED_LOG, text });
    const attributes = (await readProjectFile(repository, ATTRIBUTES)) ?? "";
    if (!/^\/?log\.jsonl\s.*merge/m.test(attributes)) {
      const amended = `${attributes.trimEnd()}\n${MERGE_BOTH_SIDES}\n`.trimStart();
      await writeProjectFile(repository, { path: ATTRIBUTES, text: amended });
    }
  }
  const faults = logErrors(parseLog(text));
  const leftOut = fresh.length - added.length;
  return { path: SHARED_LOG, added: added.length, total: lines.length, leftOut, faults };
}

/** Sorts people's decisions before review results, and newer entries before older ones. */
function byPriority(a: LogEntry, b: LogEntry): number {
  const isReviewResult = ({ event }: LogEntry): number =>
    Number(event === "found" || event === "fixed");
  return isReviewResult(a) - isReviewResult(b) || compareText(b.date, a.date);
}

/** Counts a CRLF line ending, since a checkout on Windows may add one. */
function bytesOf(line: string): number {
  return Buffer.byteLength(`${line}\r\n`);
}
