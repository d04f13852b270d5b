import { compareText, unique } from "../../core/lists.js";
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
  const added = unique((await readOwnLog(workplace)).map(lineOf)).filter(
    (line) => !known.has(line),
  );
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
  return { path: SHARED_LOG, added: added.length, total: lines.length, faults };
}
