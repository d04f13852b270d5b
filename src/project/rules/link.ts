import { groupBy, uniqueBy } from "../../core/lists.js";
import type { CriticalPath, Section, WrittenRule } from "../../core/rulebook.js";
import { coveredSections } from "./coverage.js";
import type { WrittenPath } from "./critical-path.js";
import { holds } from "./id-range.js";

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
    ...listed.filter(({ id }) => ranges.some((range) => holds(range, id))).map(numbered),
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
