// A dossier is all that the log says about one finding, however often it was seen or reworded.
// What a run adds to the log, and what the log adds to a run's findings.
import { type Finding, otherFilesOf } from "../core/finding.js";
import { type Identity, isSameFindingInMemory, matchesRememberedClaim } from "../core/identity.js";
import { isDismissalOf, LOG_FORMAT, type LogEntry } from "../core/memory.js";
import type { Report } from "../core/report.js";
import { isWordedAlike, repeats } from "../core/similarity.js";
import type { Snapshot } from "../core/snapshot.js";
import { compareText } from "../support/lists.js";
import { truncate } from "../support/text.js";

export interface Logs {
  /** What the team has committed. */
  shared: readonly LogEntry[];
  /** What this machine has recorded. */
  own: readonly LogEntry[];
}

export interface FindingHistory {
  /** Oldest first. */
  entries: LogEntry[];
  latest: LogEntry;
  /** The review that first confirmed it, if any did. */
  firstFound?: LogEntry;
  /** The decisions in force, oldest first: one for each claim and each state of its code. */
  decisions: LogEntry[];
}

/** In the order in which they were opened. The order of a log's lines means nothing. */
export function historiesOf({ shared, own }: Logs): FindingHistory[] {
  const isOwn = new Set(own);
  const histories: FindingHistory[] = [];
  const byFingerprint = new Map<string, FindingHistory[]>();
  const lookUp = (fingerprint: string, entry: LogEntry): FindingHistory | undefined =>
    byFingerprint.get(fingerprint)?.find(({ latest }) => matchesRememberedClaim(latest, entry));

  for (const entry of inOrder([...own, ...shared])) {
    const filed = lookUp(entry.fingerprint, entry);
    const known = filed ?? (entry.was === undefined ? undefined : lookUp(entry.was, entry));
    const history: FindingHistory = known ?? { entries: [], latest: entry, decisions: [] };
    if (!known) histories.push(history);
    if (!filed) {
      const neighbours = byFingerprint.get(entry.fingerprint) ?? [];
      byFingerprint.set(entry.fingerprint, [...neighbours, history]);
    }
    history.entries.push(entry);
    history.latest = entry;
    if (entry.event === "found") history.firstFound ??= entry;
    else decide(history, entry, isOwn);
  }
  return histories;
}

function historyOn(
  histories: readonly FindingHistory[],
  finding: Identity,
): FindingHistory | undefined {
  return histories.find(({ entries }) =>
    entries.some((entry) => isSameFindingInMemory(entry, finding)),
  );
}

/** The decision about this claim on this very code. Another fault on its line has none. */
function decisionOn(history: FindingHistory | undefined, finding: Finding): LogEntry | undefined {
  return history?.decisions.findLast(
    (entry) =>
      entry.codeHash === finding.codeHash &&
      (entry.event === "dismiss" ? repeats(finding, entry) : isWordedAlike(finding, entry)),
  );
}

export function dismissalsIn({ decisions }: FindingHistory): LogEntry[] {
  return decisions.filter(({ event }) => event === "dismiss");
}

/** Whether a review confirmed it and nobody has ever said that it is no fault. */
export function isReal(
  history: FindingHistory,
): history is FindingHistory & { firstFound: LogEntry } {
  return history.firstFound !== undefined && dismissalsIn(history).length === 0;
}

export function isFixed({ latest }: FindingHistory): boolean {
  return latest.event === "fixed";
}

/** The later decision holds, but a user's own is never overruled by the team's. */
function decide(history: FindingHistory, entry: LogEntry, isOwn: Set<LogEntry>): void {
  const rivals = history.decisions.filter((earlier) => replaces(entry, earlier));
  if (!isOwn.has(entry) && rivals.some((earlier) => isOwn.has(earlier))) return;
  history.decisions = [...history.decisions.filter((earlier) => !rivals.includes(earlier)), entry];
}

/** One line can hold two faults, and to dismiss the second leaves the first dismissed. */
function replaces(later: LogEntry, earlier: LogEntry): boolean {
  if (later.codeHash !== earlier.codeHash) return false;
  const areDismissals = later.event === "dismiss" && earlier.event === "dismiss";
  return areDismissals ? repeats(later, earlier) : isWordedAlike(later, earlier);
}

/** By time, a finding before what was decided about it, and else by anything that is stable. */
function inOrder(entries: LogEntry[]): LogEntry[] {
  const isDecision = ({ event }: LogEntry): number => Number(event !== "found");
  const byRest = (a: LogEntry, b: LogEntry): number =>
    isDecision(a) - isDecision(b) ||
    compareText(a.file, b.file) ||
    a.line - b.line ||
    compareText(a.fingerprint, b.fingerprint) ||
    compareText(JSON.stringify(a), JSON.stringify(b));
  return entries
    .map((entry) => ({ entry, time: Date.parse(entry.date) }))
    .sort((a, b) => a.time - b.time || byRest(a.entry, b.entry))
    .map(({ entry }) => entry);
}

const MAX_CHARS = 500;

/** A report, and the snapshot that it came from. */
export interface Review {
  snapshot: Snapshot;
  report: Report;
}

type Event = Pick<LogEntry, "event" | "date" | "reason" | "commit" | "was">;

export function logEntryOf({ snapshot, report }: Review, finding: Finding, event: Event): LogEntry {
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
    summary: truncate(finding.summary, MAX_CHARS),
    quote: truncate(finding.quote.trim(), MAX_CHARS),
    fix: truncate(finding.fix, MAX_CHARS),
    suggestion: finding.suggestion && truncate(finding.suggestion.trim(), MAX_CHARS),
    check: report.checks.some(({ id }) => id === source) ? source : undefined,
    rule: finding.rule?.id,
    besides: besides.length > 0 ? besides : undefined,
    alsoIn: otherFilesOf(finding),
    run: report.run,
    head: snapshot.change.trees.new,
  };
}

/** What the log does not know yet. A run that only sees the same things again adds nothing. */
export function newsOf(
  review: Review,
  histories: readonly FindingHistory[],
  date: string,
): LogEntry[] {
  const { snapshot, report } = review;
  const historyOf = (finding: Finding): FindingHistory | undefined =>
    historyOn(histories, { ...finding, besides: neighbourSlugs(finding, report) });

  // A fault in one of Inquest's own fixes says nothing of the project, and `undo` may remove it.
  const findings = report.findings.filter(({ inFix }) => !inFix);
  const found = findings
    .filter((finding) => finding.verdict === "confirmed" && isNews(historyOf(finding), report))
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
    ...findings.filter(isMended).map((finding) => ({ finding, commit: undefined })),
  ]
    .filter(({ finding }) => !knowsOfFix(historyOf(finding), report))
    .map(({ finding, commit }) => logEntryOf(review, finding, { event: "fixed", date, commit }));

  const dismissed = dismissedEarlier(snapshot)
    .filter(({ finding }) => !decisionOn(historyOf(finding), finding))
    .map(({ finding, reason }) => logEntryOf(review, finding, { event: "dismiss", date, reason }));
  return [...found, ...fixed, ...dismissed];
}

/** The finding with the decision that was made about this very code, in whichever run. */
export function withDecision(
  finding: Finding,
  report: Report,
  histories: readonly FindingHistory[],
): Finding {
  const identity = { ...finding, besides: neighbourSlugs(finding, report) };
  const entry = decisionOn(historyOn(histories, identity), finding);
  if (finding.triage || !entry || entry.event === "found") return finding;
  // A later review that finds it again has shown that it is not fixed.
  if (entry.event === "fixed") return finding;
  return { ...finding, triage: { decision: entry.event, reason: entry.reason, date: entry.date } };
}

/** It was never confirmed before, or it is back after a fix. */
function isNews(history: FindingHistory | undefined, report: Report): boolean {
  if (!history?.firstFound) return true;
  return isFixed(history) && Date.parse(history.latest.date) < Date.parse(report.date);
}

/** `undo` enters a finding as found again, and the same run may then fix it a second time. */
function knowsOfFix(history: FindingHistory | undefined, report: Report): boolean {
  const last = history?.entries.findLast(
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
    isSameFindingInMemory({ fingerprint, category }, finding),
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
        isSameFindingInMemory(entry, finding) &&
        isDismissalOf(entry, finding),
    );
    return dismissal ? [{ finding, reason: dismissal.reason }] : [];
  });
}
