// The wording that all formats share for a finding. The text is not escaped yet.
import { isInjectionCheck } from "../core/check.js";
import {
  type Dropped,
  type Finding,
  type FindingOutcome,
  isInFile,
  type Place,
  type Proof,
  type Triage,
} from "../core/finding.js";
import { countsForGate, isShownAsResolved } from "../core/finding-status.js";
import type { LeadRow } from "../core/report.js";
import { groupBy, unique } from "../support/lists.js";
import { truncate } from "../support/text.js";

const OUTCOME_LABELS: Record<FindingOutcome, string> = {
  fixed: "fixed",
  "no-change-needed": "no change needed",
  skipped: "fix skipped",
  routed: "routed",
  parked: "parked",
};

const TRIAGE_LABELS: Record<Triage["decision"], string> = {
  dismiss: "dismissed",
  skip: "skipped",
  fixed: "marked fixed",
  queue: "queued",
  "route-code": "routed to the code",
  "route-spec": "routed to the spec",
};

/** Why a candidate was dropped, worded to follow a number, as in "3 refuted". */
export const DROP_REASON_LABELS: Record<Dropped["by"], string> = {
  quote: "misquoted",
  scope: "out of scope",
  contract: "malformed",
  confidence: "too doubtful",
  cap: "over the cap",
  memory: "dismissed before",
  verifier: "refuted",
};

export function openFindings(findings: Finding[]): Finding[] {
  return findings.filter((finding) => !isShownAsResolved(finding));
}

/** A held finding that is minor is not even listed. Only the number of those is shown. */
export function isOnlyCounted({ held, minor }: Finding): boolean {
  return held && minor === true;
}

/** The findings that still need a fix or a decision: the blocking ones first, and then by rank. */
export function inFixOrder(findings: Finding[]): Finding[] {
  const open = openFindings(findings).filter(countsForGate);
  return open.toSorted((a, b) => Number(b.blocking) - Number(a.blocking));
}

/** `path:line`, which terminals and editors turn into a link. */
export function placeName({ file, line, side }: Omit<Place, "quote">): string {
  if (!isInFile({ file }) && line <= 1) return file;
  return `${file}:${line}${side === "old" ? " (removed)" : ""}`;
}

/** A finding's other places, each file named once: "lines 4, 9", "b.ts:3". */
export function otherPlaces({ file, also }: Finding): string[] {
  return [...groupBy(also, (place) => place.file)].map(([path, places]) => {
    const lines = lineNumbers(places);
    if (path !== file) return `${path}:${lines.join(", ")}`;
    return `${lines.length > 1 ? "lines" : "line"} ${lines.join(", ")}`;
  });
}

function lineNumbers(places: Place[]): string[] {
  const sorted = places.toSorted((a, b) => a.line - b.line);
  return unique(sorted.map(({ line, side }) => `${line}${side === "old" ? " (removed)" : ""}`));
}

/** The verdict, followed by a label for each later event: a proof, a fix and a triage decision. */
export function statusLabels({ verdict, proof, outcome, triage }: Finding): string[] {
  return [
    verdict,
    proof?.reproduced && "reproduced",
    outcome && OUTCOME_LABELS[outcome],
    triage && TRIAGE_LABELS[triage.decision],
  ].filter((word) => typeof word === "string");
}

export function withReason(statement: string, reason: string | undefined): string {
  return reason ? `${statement}: ${reason}` : statement;
}

export function outcomeSentence({ outcome, outcomeReason }: Finding): string | undefined {
  return outcome && withReason(OUTCOME_LABELS[outcome], outcomeReason);
}

export function triageSentence({ triage }: Finding): string | undefined {
  if (!triage) return undefined;
  return withReason(`${TRIAGE_LABELS[triage.decision]} on ${dayOf(triage.date)}`, triage.reason);
}

const MAX_REASON_CHARS = 500;

export function dismissalSentence({ earlierDismissal }: Finding): string | undefined {
  return earlierDismissal && `dismissed earlier: ${truncate(earlierDismissal, MAX_REASON_CHARS)}`;
}

export function proofSentence({ reproduced, base, patch, testFile, reason }: Proof): string {
  if (!reproduced) return withReason("not reproduced", reason);
  const test = testFile ?? "a test";
  if (!base || patch) return `${test} fails before the fix and passes after it`;
  if (base === "absent") return `${test} fails, on code that the change adds`;
  return `${test} fails with the change and passes without it`;
}

const MAX_RULE_LENGTH = 200;

/**
 * Names the rule and quotes it. A long file of prose that counts as one rule is only named, because
 * its opening words say nothing about the finding.
 */
export function ruleSentence({ rule }: Finding): string | undefined {
  if (!rule) return undefined;
  const isWholeFile = rule.id === rule.source;
  const origin = isWholeFile ? rule.id : `${rule.id} in ${rule.source}`;
  const name = rule.hardBlocker ? `${origin} (hard blocker)` : origin;
  if (isWholeFile && rule.text.length > MAX_RULE_LENGTH) return name;
  return `${name}: ${rule.text.replace(/\s+/g, " ")}`;
}

export function choices({ options = [] }: Finding): string[] {
  return options.map((option, index) => (index === 0 ? `${option} (recommended)` : option));
}

export function dayOf(date: string): string {
  return date.replace(/T.*/, "");
}

const SHORT_COMMIT_CHARS = 10;

export function shortCommit(commit: string): string {
  return commit.slice(0, SHORT_COMMIT_CHARS);
}

/** Long enough for any handwritten line, so that only minified or generated code is cut. */
const MAX_LINE_LENGTH = 500;

export interface FrameLine {
  line: number;
  text: string;
  quoted: boolean;
}

/** The code of a finding, without blank lines at its ends or the indentation that all share. */
export function frameLines(
  { frame, line, endLine }: Finding,
  { first, last } = { first: 0, last: Infinity },
): FrameLine[] {
  // A secret file, or a check's result with no place, has no code to show.
  if (frame.lines.every((text) => text.trim() === "")) return [];
  const all = frame.lines.map((text, offset) => {
    const number = frame.start + offset;
    const quoted = number >= line && number <= endLine;
    return { line: number, text: truncate(text, MAX_LINE_LENGTH).replaceAll("\t", "  "), quoted };
  });
  const isShown = (row: FrameLine): boolean =>
    row.line >= first && row.line <= last && (row.quoted || row.text.trim() !== "");
  const lines = all.slice(all.findIndex(isShown), all.findLastIndex(isShown) + 1);
  const texts = withoutSharedIndent(lines.map(({ text }) => text));
  return lines.map((row, index) => ({ ...row, text: texts[index] ?? "" }));
}

export function withoutSharedIndent(lines: string[]): string[] {
  const indents = lines.map((text) => text.search(/[^ ]/)).filter((indent) => indent >= 0);
  const shared = indents.reduce((least, indent) => Math.min(least, indent), Infinity);
  return lines.map((text) => text.slice(shared));
}

/**
 * Whether a model dismissed a suspected prompt injection. A person should still look at it, because
 * the injected text may have influenced that very model.
 */
export function isDismissedInjection({ check, verdict }: LeadRow): boolean {
  return verdict === "dismissed" && isInjectionCheck(check);
}

export function isWorthShowing(lead: LeadRow): boolean {
  return lead.verdict === "unjudged" || lead.verdict === "unanswered" || isDismissedInjection(lead);
}
