// Writes Inquest's replies to comments, and posts them.
import type { Finding } from "../../core/finding.js";
import type { Posted } from "../../core/pull-request.js";
import type { Report } from "../../core/report.js";
import type { Verdict } from "../../core/task.js";
import {
  asParagraph,
  codeBlock,
  forMarkdown,
  inlineCode,
  inlineMarkdown,
} from "../../formats/escape.js";
import { placeName, shortCommit } from "../../formats/finding-text.js";
import { headline } from "../../formats/run-text.js";
import { paragraphs, truncate } from "../../support/text.js";
import { wordsOf } from "../comment-commands.js";
import { createOnce } from "../create-once.js";
import { findingTitle } from "../finding-comment.js";
import type { Forge } from "../forges/forge.js";
import { type ReplyData, replyMarker } from "../markers.js";
import type { Message } from "../state.js";

const MAX_ANSWER_CHARS = 4000;
const MAX_EVIDENCE_CHARS = 1000;
const MAX_QUOTED_CHARS = 120;
const MAX_REASON_CHARS = 500;

export interface Answer extends Pick<ReplyData, "withdrawn"> {
  outcome: "reviewed" | "answered" | "upheld" | "withdrawn" | "dismissed" | "refused" | "failed";
  markdown: string;
}

export function refusal(markdown: string): Answer {
  return { outcome: "refused", markdown };
}

/** The cause stays in the job's log, since an error can name servers that readers should not see. */
export const FAILURE: Answer = {
  outcome: "failed",
  markdown: "Inquest could not do this. The job's log says why. Comment again to retry.",
};

export function verdictAnswer({ handle }: Posted, { verdict, reason, evidence }: Verdict): Answer {
  const grounds = [
    forMarkdown(truncate(reason, MAX_ANSWER_CHARS)),
    inlineCode(placeName(evidence)),
    codeBlock(truncate(evidence.quote, MAX_EVIDENCE_CHARS)),
  ];
  if (verdict === "refuted") {
    const withdrawn = { handle, reason: truncate(reason, MAX_REASON_CHARS) };
    const markdown = paragraphs("**This finding is withdrawn.**", ...grounds);
    return { outcome: "withdrawn", markdown, withdrawn };
  }
  const footer = `<sub>The finding stays open. To overrule it, reply \`inquest dismiss ${handle} <reason>\`.</sub>`;
  return { outcome: "upheld", markdown: paragraphs(...grounds, footer) };
}

export function questionAnswer(reply: string, noticed: Finding[]): Answer {
  const items = noticed.map(
    (it) => `- ${findingTitle({ ...it, blocking: false })} (${inlineCode(placeName(it))})`,
  );
  const markdown = paragraphs(
    forMarkdown(truncate(reply, MAX_ANSWER_CHARS)),
    items.length > 0 &&
      `The question brought up more, which does not count for the gate:\n\n${items.join("\n")}`,
  );
  return { outcome: "answered", markdown };
}

/** `staleBecause` says why the summary cannot show the dismissal yet. */
export function dismissalAnswer({ handle, summary }: Posted, staleBecause?: string): Answer {
  const markdown = paragraphs(
    `Dismissed \`${handle}\`: ${inlineMarkdown(summary)}`,
    staleBecause &&
      `The summary and the status follow with the next review, because ${staleBecause}. \`inquest review\` starts one.`,
  );
  return { outcome: "dismissed", markdown };
}

export function reviewAnswer(report: Report): Answer {
  if (report.gate.publishFailed) return FAILURE;
  const markdown = `Reviewed ${shortCommit(report.scope.head)}. ${headline(report)}. The summary has the details.`;
  return { outcome: report.status === "incomplete" ? "failed" : "reviewed", markdown };
}

/** A reply that is not shown under a writer's comment quotes it, to say which one it answers. */
export function postReply(
  forge: Forge,
  { id, thread, body, author }: Message,
  { markdown, withdrawn, outcome }: Answer,
  signal?: AbortSignal,
): Promise<void> {
  // A refused comment may be a stranger's, whose words Inquest must not repeat.
  const words = outcome === "refused" ? "" : `: ${truncate(wordsOf(body), MAX_QUOTED_CHARS)}`;
  const isApart = !thread || thread.showsRepliesApart === true;
  const quotation = isApart && `> ${asParagraph(inlineMarkdown(`To ${author.name}${words}`))}`;
  const text = replyMarker({ to: id, withdrawn }) + paragraphs(quotation, markdown);
  const post = (): Promise<void> => (thread ? thread.reply(text) : forge.addComment(text));
  return createOnce(forge, post, ({ answered }) => answered.has(id), signal);
}
