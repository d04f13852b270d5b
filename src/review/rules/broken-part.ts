// Narrows a long prose rule to the passages that a claim says were broken.
import type { Rule } from "../../core/rules.js";
import { similarity } from "../../core/similarity.js";
import { lowerCaseWords } from "../../support/text.js";

/** A rule or a passage of this length is shown whole. */
const MAX_WHOLE_CHARS = 400;
/** A claim that repeats this many letters of a passage in a row has quoted it. */
const MIN_QUOTED_LETTERS = 20;
const MAX_PASSAGES = 3;

const PASSAGE_BREAK = /\n\s*\n|\n(?=[-*+#]|\d+[.)] )/;
const SENTENCE_BREAK = /(?<=[.!?])\s+(?=\p{Lu})|(?<=[。！？])/u;

/**
 * The finder is asked to quote the sentence. If it only paraphrased, the closest few passages are
 * given, and if it shares no word with any, the whole rule. A checklist's rule is never narrowed.
 */
export function brokenPart(rule: Rule, claim: { summary: string; why: string }): string {
  const isProse = rule.id === rule.source || rule.id.startsWith(`${rule.source}#`);
  if (!isProse || rule.text.length <= MAX_WHOLE_CHARS) return rule.text;

  const said = `${claim.summary} ${claim.why}`;
  const passages = rule.text
    .split(PASSAGE_BREAK)
    .flatMap((passage) =>
      passage.length > MAX_WHOLE_CHARS ? passage.split(SENTENCE_BREAK) : passage,
    )
    .map((passage) => passage.trim());
  const letters = lettersOf(said);
  const quoted = passages.filter((passage) => isQuotedIn(letters, passage));
  const closest = (quoted.length > 0 ? quoted : passages)
    .map((passage) => ({ passage, score: similarity(passage, said) }))
    .filter(({ score }) => score > 0 || quoted.length > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, MAX_PASSAGES);
  return closest.map(({ passage }) => passage).join("\n…\n") || rule.text;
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
