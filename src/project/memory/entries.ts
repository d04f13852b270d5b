// What a run adds to the log, and what the log adds to a run's findings.
import { type Finding, otherFilesOf } from "../../core/finding.js";
import { isDismissalOf, isSameFinding, LOG_FORMAT, type LogEntry } from "../../core/memory.js";
import type { Report } from "../../core/report.js";
import type { Snapshot } from "../../core/snapshot.js";
import { truncate } from "../../core/text.js";
import { decisionOn, type Dossier, dossierOn, isFixed } from "./dossiers.js";

const MOST_CHARS = 500;

/** A report, and the snapshot that it came from. */
export interface Review {
  snapshot: Snapshot;
  report: Report;
}

type Event = Pick<LogEntry, "event" | "date" | "reason" | "commit" | "was">;

export function entryOf({ snapshot, report }: Review, finding: Finding, event: Event): LogEntry {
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
    summary: truncate(finding.summary, MOST_CHARS),
    quote: truncate(finding.quote.trim(), MOST_CHARS),
    fix: truncate(finding.fix, MOST_CHARS),
    suggestion: finding.suggestion && truncate(finding.suggestion.trim(), MOST_CHARS),
    check: report.checks.some(({ id }) => id === source) ? source : undefined,
    rule: finding.rule?.id,
    besides: besides.length > 0 ? besides : undefined,
    alsoIn: otherFilesOf(finding),
    run: report.run,
    head: snapshot.change.trees.new,
  };
}

/** What the log does not know yet. A run that only sees the same things again adds nothing. */
export function newsOf(review: Review, dossiers: readonly Dossier[], date: string): LogEntry[] {
  const { snapshot, report } = review;
  const dossierOf = (finding: Finding): Dossier | undefined =>
    dossierOn(dossiers, { ...finding, besides: neighbourSlugs(finding, report) });

  // A fault in one of Inquest's own fixes says nothing of the project, and `undo` may remove it.
  const findings = report.findings.filter(({ inFix }) => !inFix);
  const found = findings
    .filter((finding) => finding.verdict === "confirmed" && isNews(dossierOf(finding), report))
    .map((finding) =>
      entryOf(review, finding, { event: "found", date, was: formerFingerprint(finding, snapshot) }),
    );

  const { uncommitted, headCommit } = snapshot.change;
  const commit = uncommitted ? undefined : headCommit;
  const fixed = [
    ...fixedSinceLastReview(review).map((finding) => ({ finding, commit })),
    ...findings.filter(isMended).map((finding) => ({ finding, commit: undefined })),
  ]
    .filter(({ finding }) => !knowsOfFix(dossierOf(finding), report))
    .map(({ finding, commit }) => entryOf(review, finding, { event: "fixed", date, commit }));

  const dismissed = dismissedEarlier(snapshot)
    .filter(({ finding }) => !decisionOn(dossierOf(finding), finding))
    .map(({ finding, reason }) => entryOf(review, finding, { event: "dismiss", date, reason }));
  return [...found, ...fixed, ...dismissed];
}

/** The finding with the decision that was made about this very code, in whichever run. */
export function withDecision(
  finding: Finding,
  report: Report,
  dossiers: readonly Dossier[],
): Finding {
  const identity = { ...finding, besides: neighbourSlugs(finding, report) };
  const entry = decisionOn(dossierOn(dossiers, identity), finding);
  if (finding.triage || !entry || entry.event === "found") return finding;
  // A later review that finds it again has shown that it is not fixed.
  if (entry.event === "fixed") return finding;
  return { ...finding, triage: { decision: entry.event, reason: entry.reason, date: entry.date } };
}

/** It was never confirmed before, or it is back after a fix. */
function isNews(dossier: Dossier | undefined, report: Report): boolean {
  if (!dossier?.firstFound) return true;
  return isFixed(dossier) && Date.parse(dossier.latest.date) < Date.parse(report.date);
}

/** `undo` enters a finding as found again, and the same run may then fix it a second time. */
function knowsOfFix(dossier: Dossier | undefined, report: Report): boolean {
  const last = dossier?.entries.findLast(
    ({ event, run }) => run === report.run && (event === "found" || event === "fixed"),
  );
  return last?.event === "fixed";
}

function isMended({ outcome, triage }: Finding): boolean {
  return outcome === "fixed" || triage?.decision === "fixed";
}

function neighbourSlugs({ fingerprint, slug }: Finding, { findings }: Report): string[] {
  return findings
    .filter((other) => other.fingerprint === fingerprint && other.slug !== slug)
    .map((other) => other.slug);
}

/** Set where the earlier review had the finding on a line that has since been edited. */
function formerFingerprint(finding: Finding, { rereview }: Snapshot): string | undefined {
  const earlier = rereview?.open.find(({ finding: { category }, anchor: { fingerprint } }) =>
    isSameFinding({ fingerprint, category }, finding),
  );
  const was = earlier?.finding.fingerprint;
  return was === finding.fingerprint ? undefined : was;
}

function fixedSinceLastReview({ snapshot, report }: Review): Finding[] {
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

/** A dismissal on a pull request holds little of its finding; the earlier review has all of it. */
function dismissedEarlier({ rereview, memory }: Snapshot): { finding: Finding; reason: string }[] {
  return (rereview?.open ?? []).flatMap(({ finding }) => {
    const dismissal = memory.dismissals.find(
      (entry) =>
        entry.codeHash === finding.codeHash &&
        isSameFinding(entry, finding) &&
        isDismissalOf(entry, finding),
    );
    return dismissal ? [{ finding, reason: dismissal.reason }] : [];
  });
}
