// Parses a Markdown checklist into sections of rules, and reads rule ids and ranges of ids.
import { posix } from "node:path";
import { z } from "zod";
import { mapOf, oneOf } from "../config/fields.js";
import {
  NUMBERED_ID,
  normaliseRuleId,
  type Section,
  type SettingProblem,
  type WrittenRule,
} from "../core/rules.js";
import { type Angle, ANGLES } from "../core/vocabulary.js";
import { groupBy } from "../support/lists.js";
import { estimateTokens, suggest } from "../support/text.js";
import { parseRuleFile } from "./front-matter.js";
import { blocksOf, type MarkdownBlock, plainName, withoutParentheticals } from "./markdown.js";
import { DESCRIPTIVE_KEYS, isEmpty, triggerSchema } from "./triggers.js";

const SECTION_LEVEL = 2;

const frontMatterSchema = mapOf({
  ...DESCRIPTIVE_KEYS,
  sections: z.record(z.string(), triggerSchema).optional(),
  owners: z.record(z.string(), oneOf(ANGLES)).optional(),
});

interface Checklist {
  sections: Section[];
  warnings: SettingProblem[];
}

export function parseChecklist(file: string, text: string): Checklist {
  const { settings, body } = parseRuleFile(file, text, frontMatterSchema);
  const items = blocksOf(body, looksLikeRule).filter(isRule);
  const bySection = groupBy(items, (item) => sectionNameOf(item) ?? posix.parse(file).name);
  const sections = [...bySection].map(([name, blocks]) => sectionOf(file, name, blocks));
  const warnings = items.filter(lacksId).map(({ line }) => ({
    file,
    line,
    message: 'this rule has no id. Write it as "- [ ] **AB-001** — text".',
  }));

  function named(key: "sections" | "owners", name: string): Section[] {
    const found = sectionsNamed(name, sections);
    if (found.length > 0) return found;
    const advice = suggest(name, [...bySection.keys()]);
    const message = `no section with rules is called "${name}". ${advice}`;
    warnings.push({ file, line: settings.lineOf(key, name), message });
    return [];
  }
  for (const [name, trigger] of Object.entries(settings.value.sections ?? {})) {
    if (isEmpty(trigger)) continue;
    for (const section of named("sections", name)) section.trigger = trigger;
  }
  for (const [name, owner] of Object.entries(settings.value.owners ?? {})) {
    for (const rule of named("owners", name).flatMap(({ rules }) => rules)) rule.owner = owner;
  }
  return { sections, warnings };
}

/** The sections with this name, or else those whose name starts with it. */
export function sectionsNamed(name: string, sections: readonly Section[]): Section[] {
  const wanted = plainName(name);
  const exact = sections.filter((section) => plainName(section.name) === wanted);
  if (exact.length > 0) return exact;
  return sections.filter((section) => plainName(section.name).startsWith(`${wanted} `));
}

export function writtenRule(
  rule: Pick<WrittenRule, "id" | "source" | "line" | "text">,
  owner: Angle,
): WrittenRule {
  return { ...rule, owner, tokens: estimateTokens(rule.text) };
}

function looksLikeRule(item: string): boolean {
  const { id, checkbox, text } = parseRuleLine(item);
  return id !== undefined || (checkbox && text !== "");
}

/**
 * A bullet with no id or checkbox is normally just a remark. Under "Hard blockers" it is still a
 * rule, because such a rule is too important to lose over a missing id.
 */
function isRule(block: MarkdownBlock): boolean {
  if (block.kind !== "item") return false;
  return looksLikeRule(block.text) || isHardBlockers(sectionNameOf(block) ?? "");
}

function lacksId(item: MarkdownBlock): boolean {
  return parseRuleLine(item.text).id === undefined;
}

function isHardBlockers(heading: string): boolean {
  return /^(?:\d+ )*hard ?blockers?\b/.test(plainName(heading));
}

function sectionNameOf({ headings }: MarkdownBlock): string | undefined {
  const heading =
    headings.findLast(({ text }) => isHardBlockers(text)) ??
    headings.find(({ level }) => level >= SECTION_LEVEL) ??
    headings[0];
  return heading?.text;
}

function sectionOf(source: string, heading: string, items: MarkdownBlock[]): Section {
  const name = withoutParentheticals(heading).replace(/\s+/g, " ").trim() || heading;
  const hardBlockers = isHardBlockers(heading);
  const rules = items.map((item) => {
    const { id = `${source}:${item.line}`, text } = parseRuleLine(item.text);
    // The heading "Hard blockers" names no topic, so there the owner comes from each rule's own
    // text.
    return writtenRule({ id, source, line: item.line, text }, ownerOf(hardBlockers ? text : name));
  });
  const id = `${posix.parse(source).name}:${plainName(name).replaceAll(" ", "-")}`;
  return { id, name, source, hardBlockers, rules };
}

const CHECKBOX = /^\[[ xX✓✔]?\]\s*/;
/** Letters and digits, joined by hyphens or dots. An en dash joins only before a digit. */
const WORD = /[A-Za-z][A-Za-z\d]*(?:(?:[-.\u2010\u2011]|\u2013(?=\d))[A-Za-z\d]+)*/;
/** What separates an id from its text: a dash, a colon, or just white space. */
const GAP = /\s*(?:[—–−:]|-+(?=\s))\s*|\s+|$/;
const FIRST_WORD = new RegExp(
  `^(?<open>[*_\`[]*)(?<word>${WORD.source})(?<close>[:.]?[*_\`\\]]*)(?<gap>${GAP.source})`,
);
/** Names of standards, such as UTF-8, which look like rule ids and can start a sentence. */
const STANDARD = /^(?:UTF|SHA|AES|RSA|ISO|RFC|PEP|PSR|CWE|CVE|ADR)-[1-9]/;

interface RuleLine {
  /** Absent on an item that starts with no id. */
  id?: string;
  checkbox: boolean;
  text: string;
}

/** Reads a list item such as `[ ] **SE-001** — text` or `AZ-001 text`. */
export function parseRuleLine(item: string): RuleLine {
  const checkbox = CHECKBOX.test(item);
  const body = item.replace(CHECKBOX, "");
  const match = FIRST_WORD.exec(body);
  const { open = "", word = "", close = "", gap = "" } = match?.groups ?? {};
  const id = normaliseRuleId(word);
  const separated = gap.trim() !== "" || close.includes(":");
  const emphasised = open !== "" && close !== "";
  const isId = NUMBERED_ID.test(id)
    ? separated || emphasised || !STANDARD.test(id)
    : checkbox && emphasised && separated && /[\d-]/.test(id);
  if (!match || !isId) return { checkbox, text: body };
  return { id, checkbox, text: body.slice(match[0].length) };
}

/** Matches an id such as `AZ-001`, and captures its prefix and its number. */
const ID = String.raw`\b([A-Z][A-Z\d]*(?:-[A-Z]+){0,3})-(\d+)`;
/**
 * Matches the end of a range: `..012`, `..AZ-012` or ` to AZ-012`. A dash counts only if the prefix
 * follows it.
 */
const END = String.raw`(?:\.{2,3}|…| ?(?:\.{2,3}|…|–|-|to) ?\1-)(\d+)`;
const ID_RANGE = new RegExp(String.raw`${ID}(?:${END})?\b`, "gi");

export interface IdRange {
  written: string;
  prefix: string;
  first: number;
  last: number;
}

/** The ids and ranges of ids in a text. One id is a range of one. */
export function idRangesIn(text: string): IdRange[] {
  return [...text.matchAll(ID_RANGE)].map(([written, prefix = "", first, last = first]) => ({
    written,
    prefix: prefix.toUpperCase(),
    first: Number(first),
    last: Number(last),
  }));
}

export function rangeContains({ prefix, first, last }: IdRange, id: string): boolean {
  if (!id.startsWith(`${prefix}-`)) return false;
  const number = Number.parseInt(id.slice(prefix.length + 1), 10);
  return number >= first && number <= last;
}

/**
 * The keywords of each angle. Each matches the start of a word, and the first angle that matches
 * wins.
 */
const ANGLE_KEYWORDS: [Angle, RegExp][] = [
  ["security", /\b(?:secur|attack|injection|csrf|xss|cors\b|sql\b|rate limit)/i],
  ["security", /\b(?:auth[nz]?\b|authori[sz]|authentic|permission|jwt)/i],
  ["security", /\b(?:secret|credential|password|(?:en)?crypt|ssl\b|tls\b)/i],
  ["security", /\b(?:privacy|personal data|pii\b|gdpr)/i],
  ["state", /\b(?:migration|database|persist|transaction|cach(?:e|ing))/i],
  ["state", /\b(?:concurren|idempot|messaging)/i],
  ["dependencies", /\b(?:dependencies|licen[cs]e|supply chain|lockfile)/i],
  ["efficiency", /\b(?:performance|efficien|latency)/i],
  ["cross-file", /\b(?:contract|compatib|wiring)/i],
  ["design", /\b(?:architect|layering)/i],
];

/**
 * The angle whose finder checks the rules on a topic, given as a section's heading or a file's
 * name.
 */
export function ownerOf(topic: string): Angle {
  return ANGLE_KEYWORDS.find(([, words]) => words.test(topic))?.[0] ?? "conventions";
}
