// Parses a critical path: a file that lists the rules to check for one kind of change.
import { posix } from "node:path";
import { listOf, mapOf, text } from "../config/fields.js";
import type { CriticalPath, Section, SettingProblem, Trigger, WrittenRule } from "../core/rules.js";
import {
  type IdRange,
  idRangesIn,
  ownerOf,
  parseRuleLine,
  rangeContains,
  sectionsNamed,
  writtenRule,
} from "./checklist.js";
import { parseRuleFile } from "./front-matter.js";
import { blocksOf, type MarkdownBlock, plainName, withoutParentheticals } from "./markdown.js";
import { DESCRIPTIVE_KEYS, isEmpty, triggerSchema } from "./triggers.js";

type TriggerKind = "primary" | "secondary" | "exclude";

const LABELS: [TriggerKind, RegExp][] = [
  ["primary", /^primary\b/],
  ["secondary", /^secondary\b/],
  ["exclude", /^(?:do not|don t|never) load\b/],
];
const TRIGGERS_HEADING = /^when to load\b/;
const COVERAGE_HEADING = /^coverage\b(?: map\b|$)/;
/** The text after these words lists what a path does not cover, so its ids must not be counted. */
const NOT_COVERED = /\b(?:not|doesn t) cover/;

const NO_RULES = 'malformed path: it lists no rules. Write each as "- AB-001 text".';
const NO_TRIGGER =
  'malformed path: it has no trigger. Add "primary" in front matter, or "When to load this path".';

const frontMatterSchema = mapOf({
  ...DESCRIPTIVE_KEYS,
  primary: triggerSchema.optional(),
  secondary: triggerSchema.optional(),
  exclude: triggerSchema.optional(),
  covers: listOf(text).optional(),
});

/** A path as its file gives it, before its ids and section names are looked up. */
export interface WrittenPath extends Omit<CriticalPath, "covers"> {
  /** The rules that it lists as a range, such as `- SE-001..SE-018`. */
  ranges: IdRange[];
  coverage: ChecklistCoverage[];
  warnings: SettingProblem[];
}

/** One entry in which a critical path says that it replaces a part of the checklists. */
interface ChecklistCoverage {
  names: string[];
  ranges: IdRange[];
  line: number;
}

export function parseCriticalPath(source: string, content: string): WrittenPath {
  const { settings, body } = parseRuleFile(source, content, frontMatterSchema);
  const blocks = blocksOf(body, standsAlone);
  const items = blocks.filter(mayListRules);
  const sentences = sentencesOf(blocks.filter((block) => isUnder(block, TRIGGERS_HEADING)));
  const trigger = (kind: TriggerKind): Trigger => ({
    conditions: settings.value[kind]?.conditions ?? [],
    sentences: [...(settings.value[kind]?.sentences ?? []), ...sentences[kind]],
  });
  const named = (settings.value.covers ?? []).map((name, index) => ({
    names: [name],
    ranges: [],
    line: settings.lineOf("covers", index),
  }));
  return withWarnings({
    id: posix.parse(source).name,
    source,
    primary: trigger("primary"),
    secondary: trigger("secondary"),
    exclude: trigger("exclude"),
    rules: items.flatMap((item) => ruleOf(source, item) ?? []),
    ranges: items.flatMap((item) => leadingRange(item) ?? []),
    coverage: [...named, ...coverageOf(blocks)],
  });
}

function standsAlone(item: string): boolean {
  return parseRuleLine(item).id !== undefined;
}

function isUnder({ headings }: MarkdownBlock, heading: RegExp): boolean {
  return headings.some(({ text: title }) => heading.test(plainName(title)));
}

function labelOf(words: string): TriggerKind | undefined {
  return LABELS.find(([, label]) => label.test(plainName(words)))?.[0];
}

/**
 * Groups the triggers that are written in English by their label, such as "Primary". A label is a
 * subheading, a line of its own, or a bold bullet with the triggers inside it.
 */
function sentencesOf(blocks: MarkdownBlock[]): Record<TriggerKind, string[]> {
  const sentences: Record<TriggerKind, string[]> = { primary: [], secondary: [], exclude: [] };
  let current: TriggerKind = "primary";
  for (const block of blocks) {
    const canLabel = block.kind === "text" || /^(?:\*\*|__)/.test(block.text);
    const label = canLabel ? labelOf(block.text) : undefined;
    current = label ?? labelOf(block.headings.at(-1)?.text ?? "") ?? current;
    if (!label && block.kind === "text") continue;
    const sentence = label ? afterLabel(block.text) : block.text;
    if (/[\p{L}\p{N}]/u.test(sentence)) sentences[current].push(sentence.replace(/\s+/g, " "));
  }
  return sentences;
}

function afterLabel(labelled: string): string {
  const end = labelled.search(/[:\n]/);
  return end === -1 ? "" : labelled.slice(end + 1).replace(/^[\s*_-]+/, "");
}

function mayListRules(block: MarkdownBlock): boolean {
  const elsewhere = [TRIGGERS_HEADING, COVERAGE_HEADING, NOT_COVERED];
  return block.kind === "item" && !elsewhere.some((heading) => isUnder(block, heading));
}

function leadingRange(item: MarkdownBlock): IdRange | undefined {
  const bare = item.text.replace(/[*`]/g, "");
  const [range] = idRangesIn(bare);
  return range && range.last > range.first && bare.startsWith(range.written) ? range : undefined;
}

function ruleOf(source: string, item: MarkdownBlock): WrittenRule | undefined {
  const { id, text: words } = parseRuleLine(item.text);
  if (id === undefined || leadingRange(item)) return undefined;
  const owner = ownerOf(item.headings.at(-1)?.text ?? "");
  return writtenRule({ id, source, line: item.line, text: words }, owner);
}

function coverageOf(blocks: MarkdownBlock[]): ChecklistCoverage[] {
  const map = blocks.filter((block) => isUnder(block, COVERAGE_HEADING));
  const end = map.findIndex(
    (block) =>
      isUnder(block, NOT_COVERED) ||
      (block.kind === "text" && NOT_COVERED.test(plainName(block.text))),
  );
  const covered = end === -1 ? map : map.slice(0, end);
  return covered.flatMap((block) => parseCoverage(block.text, block.line) ?? []);
}

/**
 * Warns of a path that has no rules or no trigger. A path with no trigger could never be selected,
 * so it gets one from its name, for the matcher to judge.
 */
function withWarnings(path: Omit<WrittenPath, "warnings">): WrittenPath {
  const hasRules = path.rules.length + path.ranges.length > 0;
  const hasTrigger = !isEmpty(path.primary) || !isEmpty(path.secondary);
  const messages = [...(hasRules ? [] : [NO_RULES]), ...(hasTrigger ? [] : [NO_TRIGGER])];
  const byName = { conditions: [], sentences: [`The change is of the kind "${path.id}"`] };
  return {
    ...path,
    primary: hasTrigger ? path.primary : byName,
    warnings: messages.map((message) => ({ file: path.source, line: 1, message })),
  };
}

/**
 * Parses `§Section — AZ-001..AZ-012`. Text in parentheses is skipped, because it often lists what
 * is left out.
 */
function parseCoverage(written: string, line: number): ChecklistCoverage | undefined {
  const claim = withoutParentheticals(written).replace(/[*`]/g, "").trim();
  const ranges = idRangesIn(claim);
  if (!claim.startsWith("§") && ranges.length === 0) return undefined;
  const [title = ""] = claim.split(/[—–:]|\s-+\s/);
  return { names: title.split("+").map((name) => name.replace("§", "").trim()), ranges, line };
}

/**
 * The checklist sections that a critical path replaces. If an entry gives ids, its names are
 * ignored, and the ids must include at least half of a section's rules. A path that borrows one
 * rule of "Authorization" has not covered that section.
 */
export function coveredSections(
  claims: ChecklistCoverage[],
  sections: readonly Section[],
): Section[] {
  const ranges = claims.flatMap((claim) => claim.ranges);
  const names = claims.flatMap((claim) => (claim.ranges.length === 0 ? claim.names : []));
  const named = new Set(names.flatMap((name) => sectionsNamed(name, sections)));
  return sections.filter((section) => {
    const reached = section.rules.filter(({ id }) =>
      ranges.some((range) => rangeContains(range, id)),
    );
    return named.has(section) || reached.length * 2 >= section.rules.length;
  });
}
