// Splits a prose file into sections and passages, and packs those into rules of a limited size.
import { estimateTokens } from "../support/text.js";
import { headingAt, markLiterals, startsItem } from "./markdown.js";

/** Small enough that one rule fits beside a patch in the smallest usable context window. */
const MAX_RULE_TOKENS = 1_500;
/** A run of text with no spaces is cut at this length, which is about a token to a character. */
const WORDS = /\S{1,1000}\s*|\s+/gu;

/** A heading and the text up to the next heading. Its parts, joined, are the text as written. */
export interface ProseSection {
  /** The titles that it is under, outermost first, ending with its own. */
  titles: string[];
  /** The headings that it is under, as Markdown, without its own. */
  parents: string;
  /** The heading's lines. It is empty for the text above the first heading. */
  heading: string;
  /** Its paragraphs, top-level list items and code blocks. */
  passages: string[];
}

export function sectionsOf(markdown: string): ProseSection[] {
  const lines = markLiterals(markdown);
  let section: ProseSection = { titles: [], parents: "", heading: "", passages: [] };
  const sections = [section];
  let open: { level: number; text: string }[] = [];
  let isUnderline = false;

  for (const [index, { text, literal }] of lines.entries()) {
    const { passages } = section;
    const isFirst = passages.length === 0;
    const afterBlank = lines[index - 1]?.text.trim() === "" && !lines[index - 1]?.literal;
    const heading = literal ? undefined : headingAt(lines, index, !isFirst && !afterBlank);
    if (isUnderline || (!heading && isFirst && text.trim() === "")) {
      section.heading += `${text}\n`;
      isUnderline = false;
    } else if (heading) {
      const above = open.filter(({ level }) => level < heading.level);
      const parents = above.map((each) => `${"#".repeat(each.level)} ${each.text}\n`).join("");
      open = [...above, heading];
      section = {
        titles: open.map((each) => each.text),
        parents,
        heading: `${text}\n`,
        passages: [],
      };
      sections.push(section);
      isUnderline = !text.trimStart().startsWith("#");
    } else if (isFirst || (/^\S/.test(text) && !literal && (afterBlank || startsItem(text)))) {
      passages.push(`${text}\n`);
    } else {
      passages[passages.length - 1] += `${text}\n`;
    }
  }
  return sections;
}

/** For each passage that is a list item, the one that introduces its list, as "Never:" does. */
export function leadInsOf(passages: readonly string[]): (string | undefined)[] {
  let leadIn: string | undefined;
  return passages.map((passage) => {
    if (startsItem(passage.slice(0, passage.indexOf("\n")))) return leadIn;
    leadIn = /[:：][*_]*$/.test(passage.trimEnd()) ? passage : undefined;
    return undefined;
  });
}

/**
 * The texts of a file's rules. Short sections share a rule, since a finder must answer for each
 * rule. A long section is cut between its passages, and each piece repeats the heading. A rule
 * opens with the headings above its first section, since they may limit it.
 */
export function packSections(sections: readonly ProseSection[]): string[] {
  const pieces = sections.flatMap(({ parents, heading, passages }) => {
    const bodies = pack(passages.flatMap(cutPassage).map((text) => ({ text })));
    return (bodies.length > 0 ? bodies : [""]).map((body) => ({ text: heading + body, parents }));
  });
  return pack(pieces)
    .map((text) => text.trim())
    .filter(Boolean);
}

function cutPassage(passage: string): string[] {
  if (estimateTokens(passage) <= MAX_RULE_TOKENS) return [passage];
  return passage
    .split(/(?<=\n)/)
    .flatMap((line) => (estimateTokens(line) > MAX_RULE_TOKENS ? (line.match(WORDS) ?? []) : line));
}

/** Joins neighbouring pieces for as long as they fit one rule. */
function pack(pieces: readonly { text: string; parents?: string }[]): string[] {
  const packed: string[] = [];
  let room = 0;
  for (const { text, parents = "" } of pieces) {
    const tokens = estimateTokens(text);
    if (packed.length === 0 || tokens > room) {
      packed.push(parents);
      room = MAX_RULE_TOKENS;
    }
    packed[packed.length - 1] += text;
    room -= tokens;
  }
  return packed;
}
