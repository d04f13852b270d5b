import { basename } from "node:path";
import type { UserConfig } from "../../core/config.js";
import { UsageError } from "../../core/errors.js";
import type { Rulebook } from "../../core/rulebook.js";
import type { FileSource } from "../../core/trees.js";
import { loadLayers } from "../config/layers.js";
import { PROJECT_FOLDER } from "../settings/folder.js";
import { openSettingFiles, readUserFile } from "../settings/read.js";
import { addProseText, collectRules, isProseThatMatters, type WrittenRules } from "./collect.js";
import { link, numbering } from "./link.js";
import { reachOf } from "./prose.js";
import { byPathsKey } from "./sources.js";

/** Every rule that could bear on these paths. `source` is the trusted view of the repository. */
export async function loadRulebook(
  source: FileSource,
  changedPaths: string[],
  user: UserConfig,
): Promise<Rulebook> {
  const matters = (folder: string): boolean =>
    folder === "" || changedPaths.some((path) => path.startsWith(folder));
  const files = await openSettingFiles(
    source,
    (path) => path.startsWith(`${PROJECT_FOLDER}/`) || isProseThatMatters(path, matters),
  );
  const packs = (await loadLayers(files)).map(({ folder }) => folder);
  const found = await collectRules(files, packs, matters);
  if (found.errors[0]) throw found.errors[0];
  await addPersonalRules(found, user.rules);
  return {
    prose: found.prose,
    ...link(found.sections, found.paths),
    files: [...found.texts].map(([name, text]) => ({ name, text })),
    warnings: found.warnings,
  };
}

async function addPersonalRules(found: WrittenRules, paths: readonly string[]): Promise<void> {
  const distinct = numbering();
  for (const path of paths) {
    const text = await readUserFile(path);
    if (text === undefined) {
      throw new UsageError(
        `The personal rule file ${path} does not exist`,
        'Create it, or remove it from "rules" in your own config.yml.',
      );
    }
    // The user's folders stay out of briefs, reports and task keys.
    const name = `(personal ${distinct(basename(path), path)})`;
    addProseText(found, name, text, reachOf(text, "", byPathsKey));
  }
}
