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
import { addProseText, collectRules, isProseThatMatters, type WrittenRules } from "./collect.js";
import { coveredSections, type WrittenPath } from "./critical-path.js";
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

/**
 * Joins paths to checklists. A path's rule takes the checklist's full wording where there is one.
 * Answers go by id, so a second rule under an id that is taken becomes `SE-003#2`.
 */
export function link(
  writtenSections: Section[],
  writtenPaths: WrittenPath[],
): { sections: Section[]; paths: CriticalPath[] } {
  const ruleId = numbering();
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

  const groupId = numbering();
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

/** Gives the first bearer of a name the name itself, and later ones `name#2`, `name#3`. */
export function numbering(): (name: string, bearer: string) => string {
  const bearers = new Map<string, Map<string, string>>();
  return (name, bearer) => {
    const known = bearers.get(name) ?? new Map<string, string>();
    const id = known.get(bearer) ?? (known.size === 0 ? name : `${name}#${known.size + 1}`);
    bearers.set(name, known.set(bearer, id));
    return id;
  };
}
