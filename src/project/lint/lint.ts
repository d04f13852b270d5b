import type { SettingFault } from "../../core/rulebook.js";
import type { FileSource } from "../../core/trees.js";
import { type Layer, loadLayers } from "../config/layers.js";
import { collectRules } from "../rules/collect.js";
import { SettingError } from "../settings/error.js";
import { PROJECT_FOLDER } from "../settings/folder.js";
import { openSettingFiles } from "../settings/read.js";
import { deadGlobs } from "./dead-globs.js";
import { duplicateIds, unknownIds, unknownSections } from "./references.js";

/** All that is wrong with a repository's config and rule files. */
export async function lintRuleFiles(source: FileSource): Promise<SettingFault[]> {
  const files = await openSettingFiles(source);
  const faults: SettingFault[] = [];
  const layers = await loadLayers(files).catch((error: unknown): Layer[] => {
    if (!(error instanceof SettingError)) throw error;
    faults.push(error.fault);
    return [{ folder: PROJECT_FOLDER }];
  });
  const packs = layers.map(({ folder }) => folder);
  const rules = await collectRules(files, packs, () => true);
  const unusable = faults.concat(rules.errors.map(({ fault }) => fault));
  // An id that a broken file would have defined is not worth a second fault.
  const references =
    unusable.length > 0 ? [] : [...unknownIds(rules, layers), ...unknownSections(rules)];
  return [
    ...unusable,
    ...rules.warnings,
    ...duplicateIds(rules),
    ...references,
    ...deadGlobs(rules, layers, [...files.paths]),
  ];
}
