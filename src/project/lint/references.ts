import { groupBy, unique } from "../../core/lists.js";
import type { SettingFault, WrittenRule } from "../../core/rulebook.js";
import type { Layer } from "../config/layers.js";
import { sectionsNamed } from "../rules/checklist.js";
import type { WrittenRules } from "../rules/collect.js";
import { holds } from "../rules/id-range.js";
import { suggest } from "../../core/suggest.js";

export function duplicateIds({ sections }: WrittenRules): SettingFault[] {
  const listed = sections.flatMap(({ rules }) => rules);
  return [...groupBy(listed, ({ id }) => id).values()].flatMap(repeats);
}

function repeats([first, ...later]: WrittenRule[]): SettingFault[] {
  return later.map(({ id, source, line }) => ({
    file: source,
    line,
    message: `duplicate id ${id}, first used at ${first?.source}:${first?.line}.`,
  }));
}

/** Where there is no checklist, the paths define the rules themselves. */
export function unknownIds(found: WrittenRules, layers: Layer[]): SettingFault[] {
  const defining = found.sections.length > 0 ? found.sections : found.paths;
  const known = new Set(defining.flatMap(({ rules }) => rules.map(({ id }) => id)));
  for (const { rule } of found.prose) known.add(rule.id);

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

/** Coverage that points at nothing. Where it gives ids, its section names are only captions. */
export function unknownSections({ sections, paths }: WrittenRules): SettingFault[] {
  const ids = sections.flatMap(({ rules }) => rules.map(({ id }) => id));
  const headings = unique(sections.map(({ name }) => name));
  const advice = (name: string): string =>
    headings.length > 0 ? suggest(name, headings) : "There is no checklist.";

  return paths.flatMap(({ source, coverage }) =>
    coverage.flatMap(({ names, ranges, line }) => {
      const emptyRanges = ranges
        .filter((range) => !ids.some((id) => holds(range, id)))
        .map(({ written }) => `unknown id ${written}: no checklist has such a rule.`);
      const strangers = (ranges.length > 0 ? [] : names)
        .filter((name) => sectionsNamed(name, sections).length === 0)
        .map((name) => `unknown section "${name}". ${advice(name)}`);
      return [...emptyRanges, ...strangers].map((message) => ({ file: source, line, message }));
    }),
  );
}
