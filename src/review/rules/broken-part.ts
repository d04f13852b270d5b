// Narrows a long prose rule to the passages that a claim says were broken.
import type { Rule } from "../../core/rules.js";
import { similarity } from "../../core/similarity.js";
import { leadInsOf, type ProseSection, sectionsOf } from "../../rules/sections.js";
import { lowerCaseWords } from "../../support/text.js";

/** A rule or a passage of this length is shown whole. */
const MAX_WHOLE_CHARS = 400;
/** A claim that repeats this many letters of a passage in a row has quoted it. */
const MIN_QUOTED_LETTERS = 20;
const MAX_PASSAGES = 3;

/** A long passage is cut at its blank lines and between its sentences. */
const PART_BREAK = /\n\s*\n|(?<=[.!?])\s+(?=\p{Lu})|(?<=[。！？])/u;
const EXCEPTION = /\b(?:except|exceptions?:|exempt|unless|however|does not apply)(?!\w)/i;

/**
 * The finder is asked to quote the sentence. If it only paraphrased, the closest few passages are
 * given, and if it shares no word with any, the whole rule. A checklist's rule is never narrowed.
 */
export function brokenPart(rule: Rule, claim: { summary: string; why: string }): string {
  const isProse = rule.id === rule.source || rule.id.startsWith(`${rule.source}#`);
  if (!isProse || rule.text.length <= MAX_WHOLE_CHARS) return rule.text;

  const said = `${claim.summary} ${claim.why}`;
  const passages = sectionsOf(rule.text).flatMap(passagesOf);
  const letters = lettersOf(said);
  const quoted = passages.filter(({ text }) => isQuotedIn(letters, text));
  const closest = (quoted.length > 0 ? quoted : passages)
    .map(({ text, inContext }) => ({ inContext, score: similarity(text, said) }))
    .filter(({ score }) => score > 0 || quoted.length > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, MAX_PASSAGES);
  return closest.map(({ inContext }) => inContext).join("\n…\n") || rule.text;
}

/** Headings, a list's lead-in and an exception that follows can each limit or reverse a passage. */
function passagesOf({ titles, passages }: ProseSection): { text: string; inContext: string }[] {
  const heading = titles.length > 0 ? `${titles.join(" > ")}:` : undefined;
  const leadIns = leadInsOf(passages);
  const parts = passages.flatMap((passage, index) =>
    (passage.length > MAX_WHOLE_CHARS ? passage.split(PART_BREAK) : [passage]).map((text) => ({
      text: text.trim(),
      leadIn: leadIns[index]?.trim(),
    })),
  );
  return parts.map(({ text, leadIn }, index) => {
    const next = parts[index + 1]?.text ?? "";
    const lines = [heading, leadIn, text, EXCEPTION.test(next) && next];
    return { text, inContext: lines.filter(Boolean).join("\n") };
  });
}

function isQuotedIn(letters: string, passage: string): boolean {
  const own = lettersOf(passage);
  for (let start = 0; start + MIN_QUOTED_LETTERS <= own.length; start++) {
    if (letters.includes(own.slice(start, start + MIN_QUOTED_LETTERS))) return true;
  }
  return false;
}

/** Models change a quotation's case, wrapping and Markdown, so only its letters are compared. */
function lettersOf(text: string): string {
  return lowerCaseWords(text).join("");
}
