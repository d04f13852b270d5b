// Loads the rulebook for a change: the project's rules and the user's own, with unique ids.
import { basename } from "node:path";
import { PROJECT_FOLDER } from "../config/fields.js";
import { loadLayers } from "../config/project.js";
import { openSettingFiles, readUserFile } from "../config/read.js";
import type { FileSource } from "../core/change.js";
import type { UserConfig } from "../core/config.js";
import type { CriticalPath, Rulebook, Section, WrittenRule } from "../core/rules.js";
import { UsageError } from "../support/errors.js";
import { groupBy, uniqueBy } from "../support/lists.js";
import { rangeContains } from "./checklist.js";
import { addProseText, collectRules, isRelevantProse, type WrittenRules } from "./collect.js";
import { coveredSections, type WrittenPath } from "./critical-path.js";
import { proseScopeOf } from "./prose.js";
import { byPathsKey } from "./sources.js";

/** Every rule that could bear on these paths. `source` is the trusted view of the repository. */
export async function loadRulebook(
  source: FileSource,
  changedPaths: string[],
  user: UserConfig,
): Promise<Rulebook> {
  const isRelevant = (folder: string): boolean =>
    folder === "" || changedPaths.some((path) => path.startsWith(folder));
  const files = await openSettingFiles(
    source,
    (path) => path.startsWith(`${PROJECT_FOLDER}/`) || isRelevantProse(path, isRelevant),
  );
  const packs = (await loadLayers(files)).map(({ folder }) => folder);
  const found = await collectRules(files, packs, isRelevant);
  if (found.errors[0]) throw found.errors[0];
  await addPersonalRules(found, user.rules);
  return {
    prose: found.prose,
    ...linkPathsToChecklists(found.sections, found.paths),
    files: [...found.texts].map(([name, text]) => ({ name, text })),
    warnings: found.warnings,
  };
}

async function addPersonalRules(found: WrittenRules, paths: readonly string[]): Promise<void> {
  const distinct = createNumbering();
  for (const path of paths) {
    const text = await readUserFile(path);
    if (text === undefined) {
      throw new UsageError(
        `The personal rule file ${path} does not exist`,
        'Create it, or remove it from "rules" in your own config.yml.',
      );
    }
    // Only the file's name is used, so that the user's folders stay out of briefs, reports and task
    // keys.
    const name = `(personal ${distinct(basename(path), path)})`;
    addProseText(found, name, text, proseScopeOf(text, "", byPathsKey));
  }
}

/**
 * Resolves the rules that critical paths list against the checklists, whose full wording is used
 * where there is one. Models answer by rule id, so a second rule with the same id becomes
 * `SE-003#2`.
 */
function linkPathsToChecklists(
  writtenSections: Section[],
  writtenPaths: WrittenPath[],
): { sections: Section[]; paths: CriticalPath[] } {
  const ruleId = createNumbering();
  const numbered = (rule: WrittenRule): WrittenRule => ({
    ...rule,
    id: ruleId(rule.id, rule.text),
  });
  const listed = writtenSections.flatMap(({ rules }) => rules);
  const byId = groupBy(listed, ({ id }) => id);
  const rulesOf = ({ rules, ranges }: WrittenPath): WrittenRule[] => [
    ...rules.flatMap((rule) => byId.get(rule.id)?.map(numbered) ?? rule),
    ...listed.filter(({ id }) => ranges.some((range) => rangeContains(range, id))).map(numbered),
  ];

  const groupId = createNumbering();
  const sections = writtenSections.map((section, index) => ({
    ...section,
    id: groupId(section.id, `section ${index}`),
    rules: section.rules.map(numbered),
  }));
  const paths = writtenPaths.map((path) => ({
    id: groupId(path.id, path.source),
    source: path.source,
    primary: path.primary,
    secondary: path.secondary,
    exclude: path.exclude,
    rules: uniqueBy(rulesOf(path), ({ id }) => id),
    covers: coveredSections(path.coverage, sections).map(({ id }) => id),
  }));
  return { sections, paths };
}

/**
 * Returns a function that makes names unique. The first key to use a name keeps it, and later keys
 * get `name#2`, `name#3` and so on.
 */
function createNumbering(): (name: string, key: string) => string {
  const idsByName = new Map<string, Map<string, string>>();
  return (name, key) => {
    const known = idsByName.get(name) ?? new Map<string, string>();
    const id = known.get(key) ?? (known.size === 0 ? name : `${name}#${known.size + 1}`);
    idsByName.set(name, known.set(key, id));
    return id;
  };
}
