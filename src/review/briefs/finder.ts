// Writes the part of a brief that is particular to one finder: its job, rules and leads.
import type { SelectedRule } from "../../core/rules.js";
import type { Snapshot } from "../../core/snapshot.js";
import { groupBy } from "../../support/lists.js";
import { paragraphs, truncate } from "../../support/text.js";
import type { Candidate } from "../candidate.js";
import type { Lead } from "../find/check-results.js";
import type { Assignment } from "../plan/assignment.js";
import { fence, prompt } from "./text.js";

const MAX_QUOTE_CHARS = 200;

/**
 * These instructions come last in the brief, after the prefix that all finders of a shard share.
 */
export function finderInstructions(snapshot: Snapshot, assignment: Assignment): string {
  const { job, rules, leads, cap } = assignment;
  const { focus } = snapshot.settings;
  return paragraphs(
    "# Your task",
    job,
    focus &&
      `The user asks for particular attention to the following. It only steers where you look.\n${fence("focus", focus)}`,
    rules.length > 0 && paragraphs(prompt(snapshot, "passes/rules"), ...rulesText(rules)),
    leads.length > 0 &&
      paragraphs(prompt(snapshot, "passes/leads"), fence("leads", leads.map(leadText).join("\n"))),
    `Report at most ${cap} findings, the most serious first${rules.length > 0 ? ", besides violations of rules" : ""}.`,
  );
}

/** One line that says what a candidate claims, without its finder's reasoning. */
export function claimLine({ anchor, summary }: Candidate): string {
  return `${anchor.file}:${anchor.line} ${summary}`;
}

function rulesText(rules: SelectedRule[]): string[] {
  return [...groupBy(rules, (rule) => rule.source)].map(([source, group]) =>
    fence(`rules from ${source}`, group.map(({ id, text }) => `[${id}] ${text}`).join("\n")),
  );
}

function leadText({ id, summary, anchor, also }: Lead): string {
  const places = [anchor, ...also].map(({ file, line, side, quote }) => {
    const where = `${file}:${line}${side === "old" ? " (removed)" : ""}`;
    return `  ${where} ${truncate(quote.trim(), MAX_QUOTE_CHARS)}`;
  });
  return [`[${id}] ${summary}`, ...places].join("\n");
}
