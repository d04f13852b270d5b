// Writes one finding in Markdown, as a comment on its lines or as a part of the summary.
import { extname } from "node:path";
import { type Finding } from "../core/finding.js";
import { agentPrompt } from "../formats/agent-prompt.js";
import type { Line } from "../formats/document/blocks.js";
import { codeBlock, forMarkdown, inlineMarkdown } from "../formats/escape.js";
import { findingDetails } from "../formats/finding-details.js";
import { shortCommit, statusLabels } from "../formats/finding-text.js";
import { lineMarkdown } from "../formats/markdown.js";
import { truncate } from "../support/text.js";
import type { Decision } from "./state.js";

const MAX_PROSE_CHARS = 2000;
const MAX_TEST_CHARS = 4000;
const MAX_TITLE_CHARS = 300;
const MAX_REASON_CHARS = 500;
/** A package's scope, or a decorator with a dot or arguments, is no mention. */
const MENTION_OR_MARKER = /<!--|(?<!\w)@\w[\w-]*(?![\w(-]|[./]\w)/;
const ANNOTATION_LINE = /^[ \t]*@[A-Z]\w*$/gm;
const UNDER_NOTICE = /^(?:✅|➖) [^\n]*\s*<details>.*?<\/summary>\s*(.*?)\s*<\/details>\s*$/s;

export function foldedMarkdown(label: string, markdown: string, { open = false } = {}): string {
  return `<details${open ? " open" : ""}><summary>${label}</summary>\n\n${markdown}\n\n</details>`;
}

export function findingTitle(finding: Finding): string {
  const weight = finding.blocking ? `${finding.severity}, blocking` : finding.severity;
  const label = weight.replace(/^./, (initial) => initial.toUpperCase());
  return `**${label}:** ${inlineMarkdown(truncate(finding.summary, MAX_TITLE_CHARS))}`;
}

/**
 * The body of a finding. With a `fence`, the suggestion can be committed with one click; without
 * one, it is only shown.
 */
export function findingBody(finding: Finding, fence?: string): string[] {
  const { why, suggestion } = finding;
  return [
    forMarkdown(truncate(why, MAX_PROSE_CHARS)),
    ...findingDetails(finding, "comment").map(([label, value]) => labelled(label, value)),
    testMarkdown(finding),
    suggestion ? codeBlock(fence ? suggestion : truncate(suggestion, MAX_PROSE_CHARS), fence) : "",
  ].filter(Boolean);
}

/** Escaping would break a test, so one that another bot could act on is left out. */
function failingTest({ proof }: Finding): string | undefined {
  if (!proof?.reproduced || !proof.test) return undefined;
  const test = truncate(proof.test, MAX_TEST_CHARS);
  return MENTION_OR_MARKER.test(test.replace(ANNOTATION_LINE, "")) ? undefined : test;
}

function testMarkdown(finding: Finding): string {
  const test = failingTest(finding);
  const extension = extname(finding.proof?.testFile ?? "").slice(1);
  return test ? foldedMarkdown("The failing test", codeBlock(test, extension)) : "";
}

function labelled(label: string, value: Line): string {
  const markdown =
    typeof value === "string" ? forMarkdown(truncate(value, MAX_PROSE_CHARS)) : lineMarkdown(value);
  return markdown ? `**${label}:** ${markdown}` : "";
}

export function findingTags(finding: Finding): string {
  return inlineMarkdown([...statusLabels(finding), finding.category].join(" · "));
}

/** `inquest fix` is not offered on a fork's pull request, whose code it refuses to run. */
export function inlineComment(
  finding: Finding,
  handle: string,
  { fence, fork }: { fence?: string; fork: boolean },
): string {
  const request = codeBlock(agentPrompt(finding, failingTest(finding)), "text");
  const toFix = fork ? "" : ` · Fix it in your clone with \`inquest fix ${handle}\`.`;
  const toDismiss = `Not a problem? Reply with why, or \`inquest dismiss ${handle} <reason>\`.`;
  return [
    findingTitle(finding),
    ...findingBody(finding, fence),
    foldedMarkdown("Prompt for a coding agent", request),
    `<sub>${findingTags(finding)}${toFix}<br>${toDismiss}</sub>`,
  ].join("\n\n");
}

export function fixedNotice(commit: string): string {
  return `✅ **Fixed** as of ${shortCommit(commit)}.`;
}

export function decisionNotice(decision: Decision): string {
  return `➖ ${decisionSentence(decision)}`;
}

/** Says who closed a finding and why. It mentions nobody, since every edit would repeat that. */
export function decisionSentence({ by, reason, withdrawn }: Decision): string {
  const what = withdrawn ? "**Withdrawn** after a reply from" : "**Dismissed** by";
  return `${what} ${inlineMarkdown(by)}: ${inlineMarkdown(truncate(reason, MAX_REASON_CHARS))}`;
}

/**
 * Adds, replaces or removes the notice that a finding is closed. The original text is folded rather
 * than deleted, because replies refer to it.
 */
export function withNotice(comment: string, notice: string | undefined): string {
  const text = UNDER_NOTICE.exec(comment)?.[1] ?? comment;
  return notice ? `${notice}\n\n${foldedMarkdown("What was found", text)}` : text;
}
