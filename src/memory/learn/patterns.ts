// Finds the kinds of finding that keep recurring and that no rule or check covers yet.
import type { ProjectConfig } from "../../core/config.js";
import type { LogEntry } from "../../core/memory.js";
import type { Rulebook } from "../../core/rules.js";
import { nearDuplicates, NO_SLUG, slugKey } from "../../core/slugs.js";
import { compareText, groupBy, unique } from "../../support/lists.js";
import { count, listSome, lowerCaseWords } from "../../support/text.js";
import { type FindingHistory, isFixed, isReal } from "../history.js";

const MIN_PLACES_FOR_RULE = 3;

/** The confirmed, undismissed findings of one slug, each counted once. */
export interface RecurringFinding {
  slug: string;
  histories: (FindingHistory & { firstFound: LogEntry })[];
}

/** The config and rules that a project already has. */
export interface ProjectRules {
  config: ProjectConfig;
  rulebook: Rulebook;
}

/** The patterns that no rule or check covers yet, the most frequent first. */
export function uncoveredPatterns(
  histories: readonly FindingHistory[],
  known: ProjectRules,
): RecurringFinding[] {
  const named = histories.filter(isReal).filter(({ firstFound }) => firstFound.slug !== NO_SLUG);
  const preferred = new Map(known.config.slugs.map((slug) => [slugKey(slug), slug]));
  const isCovered = coverageTest(known);
  return [...groupBy(named, ({ firstFound }) => slugKey(firstFound.slug))]
    .map(([key, group]) => ({
      slug: preferred.get(key) ?? commonestSpelling(group),
      histories: group,
    }))
    .filter((pattern) => !isCovered(pattern))
    .sort((a, b) => b.histories.length - a.histories.length || compareText(a.slug, b.slug));
}

/** A pattern deserves a rule if it came up in more than one review, or in three places. */
export function deservesRule({ histories }: RecurringFinding): boolean {
  const runs = unique(histories.map(({ firstFound }) => firstFound.run));
  return runs.length > 1 || histories.length >= MIN_PLACES_FOR_RULE;
}

/** The line that ends a report when a pattern is confirmed and open in three places. */
export function overdueLine(patterns: readonly RecurringFinding[]): string | undefined {
  const overdue = patterns.flatMap(({ slug, histories }) => {
    const open = histories.filter((history) => !isFixed(history));
    const days = unique(open.map(({ firstFound }) => firstFound.date.slice(0, 10))).length;
    if (open.length < MIN_PLACES_FOR_RULE) return [];
    return [`${slug} (${open.length} open findings on ${count(days, "day")})`];
  });
  if (overdue.length === 0) return undefined;
  return `Learning is overdue for ${listSome(overdue)}: \`inquest learn\` proposes a rule.`;
}

/**
 * A note for each slug of a review that is similar to one of the project's slugs, but not the same.
 */
export function straySlugNotes(slugs: string[], config: ProjectConfig): string[] {
  return unique(slugs)
    .filter((slug) => !config.slugs.includes(slug))
    .flatMap((slug) => nearDuplicates([...config.slugs, slug]).filter((pair) => pair.slug === slug))
    .filter(({ slug, like }) => slugKey(slug) !== slugKey(like))
    .map(({ slug, like }) => `The slug ${slug} is like the project's ${like}, but counts apart.`);
}

/** Returns the spelling in kebab case, which is how finders are asked to write slugs. */
function commonestSpelling(histories: RecurringFinding["histories"]): string {
  const uses = groupBy(histories, ({ firstFound }) => lowerCaseWords(firstFound.slug).join("-"));
  return [...uses].sort(([, a], [, b]) => b.length - a.length)[0]?.[0] || NO_SLUG;
}

/** A pattern is covered if it is silenced everywhere, or if a rule or a check already finds it. */
function coverageTest({ config, rulebook }: ProjectRules): (pattern: RecurringFinding) => boolean {
  const silenced = new Set(
    config.ignore.flatMap(({ slug, paths }) => (slug && !paths ? [slugKey(slug)] : [])),
  );
  const ruleText = rulebook.files.map(({ text }) => text).join("\n");
  const ruleWords = ` ${lowerCaseWords(ruleText).join(" ")} `;
  const isNamedInRules = (slug: string): boolean => {
    const words = lowerCaseWords(slug);
    // A single word can occur in any prose, so it counts only between backticks.
    if (words.length < 2) return ruleText.includes(`\`${slug}\``);
    return ruleWords.includes(` ${words.join(" ")} `);
  };
  return ({ slug, histories }) =>
    silenced.has(slugKey(slug)) ||
    histories.some(({ entries }) => entries.some(({ rule, check }) => rule ?? check)) ||
    isNamedInRules(slug);
}
