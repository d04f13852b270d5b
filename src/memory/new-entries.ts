// Works out which entries a review adds to the log.
import { type Finding, otherFilesOf } from "../core/finding.js";
import { isSameFindingInMemory } from "../core/identity.js";
import { isDismissalOf, LOG_FORMAT, type LogEntry } from "../core/memory.js";
import type { Report } from "../core/report.js";
import type { Snapshot } from "../core/snapshot.js";
import { truncate } from "../support/text.js";
import {
  findDecision,
  type FindingHistory,
  findHistory,
  isFixed,
  neighbourSlugs,
} from "./history.js";

const MAX_FIELD_CHARS = 500;

/** A report, and the snapshot that it came from. */
export interface ReviewedRun {
  snapshot: Snapshot;
  report: Report;
}

type Event = Pick<LogEntry, "event" | "date" | "reason" | "commit" | "was">;

export function logEntryOf(
  { snapshot, report }: ReviewedRun,
  finding: Finding,
  event: Event,
): LogEntry {
  const { file, line, fingerprint, codeHash, slug, category, source } = finding;
  const besides = neighbourSlugs(finding, report);
  return {
    format: LOG_FORMAT,
    file,
    line,
    fingerprint,
    codeHash,
    slug,
    category,
    ...event,
    summary: truncate(finding.summary, MAX_FIELD_CHARS),
    quote: truncate(finding.quote.trim(), MAX_FIELD_CHARS),
    fix: truncate(finding.fix, MAX_FIELD_CHARS),
    suggestion: finding.suggestion && truncate(finding.suggestion.trim(), MAX_FIELD_CHARS),
    check: report.checks.some(({ id }) => id === source) ? source : undefined,
    rule: finding.rule?.id,
    besides: besides.length > 0 ? besides : undefined,
    alsoIn: otherFilesOf(finding),
    run: report.run,
    head: snapshot.change.trees.new,
  };
}

/**
 * The entries that this review adds to the log. A review that sees only known findings adds none.
 */
export function newLogEntries(
  review: ReviewedRun,
  histories: readonly FindingHistory[],
  date: string,
): LogEntry[] {
  const { snapshot, report } = review;
  const historyOf = (finding: Finding): FindingHistory | undefined =>
    findHistory(histories, { ...finding, besides: neighbourSlugs(finding, report) });

  // A bug in one of Inquest's own fixes says nothing about the project, and `undo` may remove it.
  const findings = report.findings.filter(({ inFix }) => !inFix);
  const found = findings
    .filter(
      (finding) => finding.verdict === "confirmed" && isNewlyFound(historyOf(finding), report),
    )
    .map((finding) =>
      logEntryOf(review, finding, {
        event: "found",
        date,
        was: formerFingerprint(finding, snapshot),
      }),
    );

  const { uncommitted, headCommit } = snapshot.change;
  const commit = uncommitted ? undefined : headCommit;
  const fixed = [
    ...fixedSinceLastReview(review).map((finding) => ({ finding, commit })),
    ...findings.filter(isFixedInRun).map((finding) => ({ finding, commit: undefined })),
  ]
    .filter(({ finding }) => !knowsOfFix(historyOf(finding), report))
    .map(({ finding, commit }) => logEntryOf(review, finding, { event: "fixed", date, commit }));

  const dismissed = dismissedEarlier(snapshot)
    .filter(({ finding }) => !findDecision(historyOf(finding), finding))
    .map(({ finding, reason }) => logEntryOf(review, finding, { event: "dismiss", date, reason }));
  return [...found, ...fixed, ...dismissed];
}

/** Whether the finding was never confirmed before, or has come back after a fix. */
function isNewlyFound(history: FindingHistory | undefined, report: Report): boolean {
  if (!history?.firstFound) return true;
  return isFixed(history) && Date.parse(history.latest.date) < Date.parse(report.date);
}

/**
 * Whether this run has already logged the fix. Only its last entry counts, because `undo` logs a
 * finding as found again and the same run may then fix it a second time.
 */
function knowsOfFix(history: FindingHistory | undefined, report: Report): boolean {
  const last = history?.entries.findLast(
    ({ event, run }) => run === report.run && (event === "found" || event === "fixed"),
  );
  return last?.event === "fixed";
}

function isFixedInRun({ outcome, triage }: Finding): boolean {
  return outcome === "fixed" || triage?.decision === "fixed";
}

/** The finding's fingerprint in the earlier review, if its line has been edited since. */
function formerFingerprint(finding: Finding, { rereview }: Snapshot): string | undefined {
  const earlier = rereview?.open.find(({ finding: { category }, anchor: { fingerprint } }) =>
    isSameFindingInMemory({ fingerprint, category }, finding),
  );
  const was = earlier?.finding.fingerprint;
  return was === finding.fingerprint ? undefined : was;
}

function fixedSinceLastReview({ snapshot, report }: ReviewedRun): Finding[] {
  const { open = [], gone = [] } = snapshot.rereview ?? {};
  const refuted = open.filter(({ finding, anchor }) =>
    report.rereview?.fixed.some(
      (row) => row.fingerprint === anchor.fingerprint && row.summary === finding.summary,
    ),
  );
  return [...gone, ...refuted.map(({ finding }) => finding)].filter(
    ({ verdict, triage }) => verdict === "confirmed" && triage?.decision !== "dismiss",
  );
}

/**
 * A dismissal on a pull request stores little of its finding, so the rest comes from the earlier
 * review.
 */
function dismissedEarlier({ rereview, memory }: Snapshot): { finding: Finding; reason: string }[] {
  return (rereview?.open ?? []).flatMap(({ finding }) => {
    const dismissal = memory.dismissals.find(
      (entry) =>
        entry.codeHash === finding.codeHash &&
        isSameFindingInMemory(entry, finding) &&
        isDismissalOf(entry, finding),
    );
    return dismissal ? [{ finding, reason: dismissal.reason }] : [];
  });
}
