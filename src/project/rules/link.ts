import { groupBy, uniqueBy } from "../../core/lists.js";
import type { CriticalPath, Section, WrittenRule } from "../../core/rulebook.js";
import { coveredSections } from "./coverage.js";
import type { WrittenPath } from "./critical-path.js";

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
  const listed = groupBy(
    writtenSections.flatMap(({ rules }) => rules),
    ({ id }) => id,
  );

  const groupId = numbering();
  const sections = writtenSections.map((section, index) => ({
    ...section,
    id: groupId(section.id, `section ${index}`),
    rules: section.rules.map(numbered),
  }));
  const paths = writtenPaths.map(({ coverage, warnings: _warnings, ...path }) => ({
    ...path,
    id: groupId(path.id, path.source),
    rules: uniqueBy(
      path.rules.flatMap((rule) => listed.get(rule.id)?.map(numbered) ?? rule),
      ({ id }) => id,
    ),
    covers: coveredSections(coverage, sections).map(({ id }) => id),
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
