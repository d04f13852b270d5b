// One finding, as a comment on its lines or as a part of the summary.
import type { Finding } from "../../core/finding.js";
import { truncate } from "../../core/text.js";
import { codeBlock, forMarkdown, inlineCode, inlineMarkdown } from "../escape.js";
import {
  dismissalSentence,
  placeName,
  proofSentence,
  ruleSentence,
  shortCommit,
  standing,
} from "../finding-words.js";

const PROSE_CHARS = 2000;
const TITLE_CHARS = 300;
const MOST_OTHER_PLACES = 10;
const MARKED_FIXED =
  /^✅ \*\*Fixed\*\* as of \w+\.\s*<details>.*?<\/summary>\s*(.*?)\s*<\/details>\s*$/s;

export function folded(label: string, markdown: string, { open = false } = {}): string {
  return `<details${open ? " open" : ""}><summary>${label}</summary>\n\n${markdown}\n\n</details>`;
}

export function title(finding: Finding): string {
  const weight = finding.blocking ? `${finding.severity}, blocking` : finding.severity;
  const label = weight.replace(/^./, (initial) => initial.toUpperCase());
  return `**${label}:** ${inlineMarkdown(truncate(finding.summary, TITLE_CHARS))}`;
}

/** With a `fence`, the suggestion is offered for one click; without, it is only shown. */
export function explanation(finding: Finding, fence?: string): string[] {
  const others = finding.also.slice(0, MOST_OTHER_PLACES).map(placeName);
  const { why, impact, fix, proof, suggestion } = finding;
  return [
    forMarkdown(truncate(why, PROSE_CHARS)),
    labelled("Impact", impact),
    labelled("Rule", ruleSentence(finding)),
    labelled("History", dismissalSentence(finding)),
    labelled("Proof", proof && proofSentence(proof)),
    others.length > 0 ? `**Also at:** ${others.map(inlineCode).join(", ")}` : "",
    labelled("Fix", fix),
    suggestion ? codeBlock(fence ? suggestion : truncate(suggestion, PROSE_CHARS), fence) : "",
  ].filter(Boolean);
}

function labelled(label: string, text: string | undefined): string {
  return text ? `**${label}:** ${forMarkdown(truncate(text, PROSE_CHARS))}` : "";
}

export function provenance(finding: Finding): string {
  return inlineMarkdown([...standing(finding), finding.category, finding.source].join(" · "));
}

export function inlineComment(finding: Finding, handle: string, fence?: string): string {
  const hint = `Not a problem? Reply \`inquest dismiss ${handle} <reason>\`.`;
  const footer = `<sub>${provenance(finding)}. ${hint}</sub>`;
  return [title(finding), ...explanation(finding, fence), footer].join("\n\n");
}

/** Adds the notice, or takes it away. The text is folded but stays, since replies refer to it. */
export function withFixedNotice(comment: string, fixedAt: string | undefined): string {
  const text = MARKED_FIXED.exec(comment)?.[1] ?? comment;
  if (!fixedAt) return text;
  return `✅ **Fixed** as of ${shortCommit(fixedAt)}.\n\n${folded("What was found", text)}`;
}
