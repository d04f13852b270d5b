import { LIMITS } from "../../core/limits.js";
import { compareText, sumOf, unique } from "../../core/lists.js";
import type { LogEntry } from "../../core/memory.js";
import type { Invocation } from "../../core/options.js";
import type { SettingFault } from "../../core/rulebook.js";
import { entriesOf, faultsOf, lineOf, parseLog, SHARED_LOG } from "../../project/memory/log.js";
import { PROJECT_FOLDER } from "../../project/settings/folder.js";
import { openWorkplace } from "../store/runs.js";
import { readOwnLog } from "./logs.js";
import { readProjectFile, writeProjectFile } from "./project-files.js";

const ATTRIBUTES = `${PROJECT_FOLDER}/.gitattributes`;
const MERGE_BOTH_SIDES = "log.jsonl merge=union";

export interface Exported {
  path: string;
  added: number;
  total: number;
  /** The entries that the size limit left no room for. */
  leftOut: number;
  /** Lines that cannot be used. They are kept, at the end. */
  faults: SettingFault[];
}

/**
 * Adds this machine's log to the team's. Lines are sorted by the file that they are about, so two
 * branches seldom add at one spot, and where they do, git is told to keep both sides.
 */
export async function exportLog(where: Partial<Invocation>): Promise<Exported> {
  const workplace = await openWorkplace(where);
  const { repository } = workplace;
  const shared = parseLog((await readProjectFile(repository, SHARED_LOG)) ?? "");
  const known = new Set(entriesOf(shared).map(lineOf));
  const own = (await readOwnLog(workplace)).sort(byWorth).map(lineOf);
  const fresh = unique(own).filter((line) => !known.has(line));
  const taken = sumOf([...shared.entries, ...shared.unreadable], ({ text }) => bytesOf(text));
  const added = firstThatFit(fresh, LIMITS.fileBytes - taken);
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
  const faults = faultsOf(parseLog(text));
  const leftOut = fresh.length - added.length;
  return { path: SHARED_LOG, added: added.length, total: lines.length, leftOut, faults };
}

/** People's decisions before what reviews saw, and the newest first. */
function byWorth(a: LogEntry, b: LogEntry): number {
  const isSighting = ({ event }: LogEntry): number =>
    Number(event === "found" || event === "fixed");
  return isSighting(a) - isSighting(b) || compareText(b.date, a.date);
}

/** A log over the limit is not read at all, which would cost the team every dismissal. */
function firstThatFit(lines: string[], room: number): string[] {
  let bytes = 0;
  return lines.filter((line) => {
    bytes += bytesOf(line);
    return bytes <= room;
  });
}

/** With the line end that a checkout on Windows gives it. */
function bytesOf(line: string): number {
  return Buffer.byteLength(`${line}\r\n`);
}
