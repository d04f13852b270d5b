// Finds mistakes in a repository's config and rule files, such as unknown ids and unused globs.
import { PROJECT_FOLDER } from "../config/fields.js";
import { type Layer, loadLayers } from "../config/project.js";
import { openSettingFiles } from "../config/read.js";
import { SettingError } from "../config/yaml.js";
import type { FileSource } from "../core/change.js";
import type { SettingProblem, Trigger, WrittenRule } from "../core/rules.js";
import { globMatcher } from "../support/glob.js";
import { groupBy, unique, uniqueBy } from "../support/lists.js";
import { suggest } from "../support/text.js";
import { rangeContains, sectionsNamed } from "./checklist.js";
import { collectRules, type WrittenRules } from "./collect.js";
import { proseSourceOf } from "./sources.js";

interface GlobUse {
  file: string;
  line: number;
  glob: string;
  folder: string;
}

/** All that is wrong with a repository's config and rule files. */
export async function lintRuleFiles(source: FileSource): Promise<SettingProblem[]> {
  const files = await openSettingFiles(source);
  const configProblems: SettingProblem[] = [];
  const layers = await loadLayers(files).catch((error: unknown): Layer[] => {
    if (!(error instanceof SettingError)) throw error;
    configProblems.push(error.problem);
    return [{ folder: PROJECT_FOLDER }];
  });
  const packs = layers.map(({ folder }) => folder);
  const rules = await collectRules(files, packs, () => true);
  const unusable = configProblems.concat(rules.errors.map((error) => error.problem));
  // References are checked only if every file loaded, because a broken file may define the missing
  // ids.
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

/**
 * Reports globs that match no file. Packs are exempt, because a pack is written for many
 * repositories.
 */
function deadGlobs(found: WrittenRules, layers: Layer[], paths: string[]): SettingProblem[] {
  const packs = layers.filter(({ folder }) => folder !== PROJECT_FOLDER);
  return [...globsOfRules(found), ...layers.flatMap(globsOfConfig)]
    .filter(({ file }) => !packs.some(({ folder }) => file.startsWith(`${folder}/`)))
    .filter(({ glob, folder }) => {
      const fits = globMatcher([glob.replace(/^!/, "")]);
      return !paths.some((path) => path.startsWith(folder) && fits(path.slice(folder.length)));
    })
    .map(({ file, line, glob }) => ({
      file,
      line,
      message: `dead glob "${glob}": it matches no file of the repository.`,
    }));
}

function globsOfRules({ sections, paths, prose, texts }: WrittenRules): GlobUse[] {
  const uses = (file: string, triggers: (Trigger | undefined)[], folder = ""): GlobUse[] =>
    triggers
      .flatMap((trigger) => trigger?.conditions ?? [])
      .flatMap((condition) => condition.paths ?? [])
      .map((glob) => ({ file, line: lineWith(glob, texts.get(file) ?? ""), glob, folder }));
  return [
    ...sections.flatMap(({ source, trigger }) => uses(source, [trigger])),
    ...paths.flatMap((path) => uses(path.source, [path.primary, path.secondary, path.exclude])),
    // The rules that one file was split into share a trigger, which is reported once.
    ...uniqueBy(prose, ({ file, trigger }) => JSON.stringify([file, trigger]))
      .filter(({ importedBy }) => importedBy === undefined)
      .flatMap(({ file, trigger, folder }) => uses(file, [trigger], folder)),
  ];
}

/**
 * Finds the line on which a glob was written. Normalising may have added stars and slashes at its
 * ends, so it is also looked for without them.
 */
function lineWith(glob: string, text: string): number {
  const lines = text.split("\n");
  const core = glob.replace(/^!?(?:\*\*\/)?|\/\*\*$/g, "");
  const numbers = [glob, core].map((part) => lines.findIndex((line) => line.includes(part)) + 1);
  return numbers.find((number) => number > 0) ?? 1;
}

function globsOfConfig({ config }: Layer): GlobUse[] {
  if (!config) return [];
  return (["ignore", "stackNotes"] as const).flatMap((key) =>
    (config.value[key] ?? []).flatMap(({ paths = [] }, entry) =>
      paths.map((glob, index) => {
        const line = config.lineOf(key, entry, "paths", index);
        return { file: config.file, line, glob, folder: "" };
      }),
    ),
  );
}

function duplicateIds({ sections }: WrittenRules): SettingProblem[] {
  const listed = sections.flatMap(({ rules }) => rules);
  return [...groupBy(listed, ({ id }) => id).values()].flatMap(repeats);
}

function repeats([first, ...later]: WrittenRule[]): SettingProblem[] {
  return later.map(({ id, source, line }) => ({
    file: source,
    line,
    message: `duplicate id ${id}, first used at ${first?.source}:${first?.line}.`,
  }));
}

/**
 * Reports references to rules that do not exist. If there is no checklist, the critical paths
 * define the rules.
 */
function unknownIds(found: WrittenRules, layers: Layer[]): SettingProblem[] {
  const defining = found.sections.length > 0 ? found.sections : found.paths;
  const known = new Set(defining.flatMap(({ rules }) => rules.map(({ id }) => id)));
  for (const { rule } of found.prose) known.add(rule.id);
  for (const file of found.texts.keys()) if (proseSourceOf(file)) known.add(file);

  const inPaths = found.paths.flatMap(({ rules }) => rules);
  const inConfigs = layers.flatMap(({ config }) =>
    (config?.value.ignore ?? []).flatMap(({ rule: id }, index) =>
      config && id
        ? [{ id, source: config.file, line: config.lineOf("ignore", index, "rule") }]
        : [],
    ),
  );
  return [...inPaths, ...inConfigs]
    .filter(({ id }) => !known.has(id.replace(/#\d+$/, "")))
    .map(({ id, source, line }) => ({
      file: source,
      line,
      message: `unknown id ${id}: no checklist has this rule.`,
    }));
}

/**
 * Reports coverage entries that match no rule or section. The section names of an entry that gives
 * ids are only labels, and are not checked.
 */
function unknownSections({ sections, paths }: WrittenRules): SettingProblem[] {
  const ids = sections.flatMap(({ rules }) => rules.map(({ id }) => id));
  const headings = unique(sections.map(({ name }) => name));
  const advice = (name: string): string =>
    headings.length > 0 ? suggest(name, headings) : "There is no checklist.";

  return paths.flatMap(({ source, coverage }) =>
    coverage.flatMap(({ names, ranges, line }) => {
      const emptyRanges = ranges
        .filter((range) => !ids.some((id) => rangeContains(range, id)))
        .map(({ written }) => `unknown id ${written}: no checklist has such a rule.`);
      const unknownNames = (ranges.length > 0 ? [] : names)
        .filter((name) => sectionsNamed(name, sections).length === 0)
        .map((name) => `unknown section "${name}". ${advice(name)}`);
      return [...emptyRanges, ...unknownNames].map((message) => ({ file: source, line, message }));
    }),
  );
}
