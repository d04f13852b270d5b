import type { SettingFault } from "../../core/rulebook.js";
import type { FileSource } from "../../core/trees.js";
import { loadExclusions } from "../exclusions/list.js";
import { PROJECT_FOLDER } from "../settings/folder.js";

export async function lintExclusions(files: FileSource): Promise<SettingFault[]> {
  const { broken } = await loadExclusions(files);
  return broken ? [{ file: `${PROJECT_FOLDER}/exclusions.json`, line: 1, message: broken }] : [];
}
