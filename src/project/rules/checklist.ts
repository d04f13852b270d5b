import { posix } from "node:path";
import { z } from "zod";
import { groupBy } from "../../core/lists.js";
import type { Section, SettingFault, WrittenRule } from "../../core/rulebook.js";
import { estimateTokens } from "../../core/text.js";
import { ANGLES, type Angle } from "../../core/vocabulary.js";
import { mapOf, oneOf } from "../settings/fields.js";
import { suggest } from "../../core/suggest.js";
import { parseRuleFile } from "./front-matter.js";
import { type Block, blocksOf, withoutAsides, plainName } from "./markdown.js";
import { ownerOf } from "./owner.js";
import { parseRuleLine } from "./rule-line.js";
import { CAPTION_KEYS, isEmpty, triggerSchema } from "./triggers.js";

const SECTION_LEVEL = 2;

const frontMatterSchema = mapOf({
  ...CAPTION_KEYS,
  sections: z.record(z.string(), triggerSchema).optional(),
  owners: z.record(z.string(), oneOf(ANGLES)).optional(),
});

interface Checklist {
  sections: Section[];
  warnings: SettingFault[];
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

/** Elsewhere a plain bullet is a remark. A hard blocker is too much to lose to a missing id. */
function isRule(block: Block): boolean {
  if (block.kind !== "item") return false;
  return looksLikeRule(block.text) || isHardBlockers(sectionNameOf(block) ?? "");
}

function lacksId(item: Block): boolean {
  return parseRuleLine(item.text).id === undefined;
}

function isHardBlockers(heading: string): boolean {
  return /^(?:\d+ )*hard ?blockers?\b/.test(plainName(heading));
}

function sectionNameOf({ headings }: Block): string | undefined {
  const heading =
    headings.findLast(({ text }) => isHardBlockers(text)) ??
    headings.find(({ level }) => level >= SECTION_LEVEL) ??
    headings[0];
  return heading?.text;
}

function sectionOf(source: string, heading: string, items: Block[]): Section {
  const name = withoutAsides(heading).replace(/\s+/g, " ").trim() || heading;
  const hardBlockers = isHardBlockers(heading);
  const rules = items.map((item) => {
    const { id = `${source}:${item.line}`, text } = parseRuleLine(item.text);
    // "Hard blockers" names no subject, so there each rule's own words must show it.
    return writtenRule({ id, source, line: item.line, text }, ownerOf(hardBlockers ? text : name));
  });
  const id = `${posix.parse(source).name}:${plainName(name).replaceAll(" ", "-")}`;
  return { id, name, source, hardBlockers, rules };
}
