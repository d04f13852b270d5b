import { compareText, groupBy, unique } from "../../core/lists.js";
import type { ProjectConfig } from "../../core/config.js";
import type { LogEntry } from "../../core/memory.js";
import type { Rulebook } from "../../core/rulebook.js";
import { count, listSome } from "../../core/text.js";
import { type Dossier, isFixed, isReal } from "./dossiers.js";
import { slugKey } from "./slugs.js";

const OVERDUE_FINDINGS = 3;
const OVERDUE_DAYS = 2;
const PLACES_FOR_A_RULE = 3;

/** The real findings of one slug, each counted once. */
export interface Pattern {
  slug: string;
  dossiers: (Dossier & { firstFound: LogEntry })[];
}

/** What a project has learnt already. */
export interface Knowledge {
  config: ProjectConfig;
  rulebook: Rulebook;
}

/** The patterns that no rule or check covers yet, the most frequent first. */
export function uncoveredPatterns(dossiers: readonly Dossier[], known: Knowledge): Pattern[] {
  const groups = groupBy(dossiers.filter(isReal), ({ firstFound }) => slugKey(firstFound.slug));
  return [...groups]
    .map(([key, group]) => {
      const spellings = [...known.config.slugs, ...group.map(({ firstFound }) => firstFound.slug)];
      return { slug: spellings.find((slug) => slugKey(slug) === key) ?? key, dossiers: group };
    })
    .filter((pattern) => !isCovered(pattern, known))
    .sort((a, b) => b.dossiers.length - a.dossiers.length || compareText(a.slug, b.slug));
}

/** It came up again in a later review, or stands in three places. */
export function deservesRule({ dossiers }: Pattern): boolean {
  const runs = unique(dossiers.map(({ firstFound }) => firstFound.run));
  return runs.length > 1 || dossiers.length >= PLACES_FOR_A_RULE;
}

/** The line that ends a report when a pattern keeps coming up and staying open. */
export function overdueLine(patterns: readonly Pattern[]): string | undefined {
  const overdue = patterns.flatMap(({ slug, dossiers }) => {
    const open = dossiers.filter((dossier) => !isFixed(dossier));
    const days = unique(open.map(({ firstFound }) => firstFound.date.slice(0, 10))).length;
    if (open.length < OVERDUE_FINDINGS || days < OVERDUE_DAYS) return [];
    return [`${slug} (${open.length} open findings on ${count(days, "day")})`];
  });
  if (overdue.length === 0) return undefined;
  return `Learning is overdue for ${listSome(overdue)}: \`inquest learn\` proposes a rule.`;
}

function isCovered({ slug, dossiers }: Pattern, { config, rulebook }: Knowledge): boolean {
  const isSilenced = config.ignore.some(
    (entry) => entry.slug !== undefined && !entry.paths && slugKey(entry.slug) === slugKey(slug),
  );
  return (
    isSilenced ||
    dossiers.some(({ entries }) => entries.some(({ rule, check }) => rule ?? check)) ||
    rulebook.files.some(({ text }) => names(text, slug))
  );
}

/** One word turns up in any prose, so it counts only between backticks. */
function names(text: string, slug: string): boolean {
  const wordsOf = (prose: string): string[] => prose.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const words = wordsOf(slug);
  if (words.length < 2) return text.includes(`\`${slug}\``);
  return ` ${wordsOf(text).join(" ")} `.includes(` ${words.join(" ")} `);
}
