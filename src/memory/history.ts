// Groups the log's entries into one history for each finding, with the decisions made about it.
import type { Finding } from "../core/finding.js";
import { type Identity, isSameFindingInMemory, matchesRememberedClaim } from "../core/identity.js";
import type { LogEntry } from "../core/memory.js";
import type { Report } from "../core/report.js";
import { isWordedAlike, repeats } from "../core/similarity.js";
import { compareText } from "../support/lists.js";

export interface Logs {
  /** What the team has committed. */
  shared: readonly LogEntry[];
  /** What this machine has recorded. */
  own: readonly LogEntry[];
}

/** All that the log says about one finding, however often it was seen or reworded. */
export interface FindingHistory {
  /** Oldest first. */
  entries: LogEntry[];
  latest: LogEntry;
  /** The review that first confirmed it, if any did. */
  firstFound?: LogEntry;
  /**
   * The decisions that still apply, oldest first. There is one for each claim and version of its
   * code.
   */
  decisions: LogEntry[];
}

/**
 * Returns the histories, oldest first. Entries are sorted by date, since merges can reorder a log's
 * lines.
 */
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

/** Adds to a finding the decision that was made about exactly this code, in any run. */
export function withDecision(
  finding: Finding,
  report: Report,
  histories: readonly FindingHistory[],
): Finding {
  const identity = { ...finding, besides: neighbourSlugs(finding, report) };
  const entry = findDecision(findHistory(histories, identity), finding);
  if (finding.triage || !entry || entry.event === "found") return finding;
  // The finding has been found again, so an earlier `fixed` no longer applies.
  if (entry.event === "fixed") return finding;
  return { ...finding, triage: { decision: entry.event, reason: entry.reason, date: entry.date } };
}

export function findHistory(
  histories: readonly FindingHistory[],
  finding: Identity,
): FindingHistory | undefined {
  return histories.find(({ entries }) =>
    entries.some((entry) => isSameFindingInMemory(entry, finding)),
  );
}

/**
 * The decision about this claim on exactly this code. It does not cover another bug on the same
 * line.
 */
export function findDecision(
  history: FindingHistory | undefined,
  finding: Finding,
): LogEntry | undefined {
  return history?.decisions.findLast(
    (entry) =>
      entry.codeHash === finding.codeHash &&
      (silences(entry) ? repeats(finding, entry) : isWordedAlike(finding, entry)),
  );
}

export function dismissalsIn({ decisions }: FindingHistory): LogEntry[] {
  return decisions.filter(({ event }) => event === "dismiss");
}

/** Whether a review confirmed the finding and it has no dismissal. */
export function isReal(
  history: FindingHistory,
): history is FindingHistory & { firstFound: LogEntry } {
  return history.firstFound !== undefined && dismissalsIn(history).length === 0;
}

export function isFixed({ latest }: FindingHistory): boolean {
  return latest.event === "fixed";
}

/** A later decision replaces an earlier one, but the team's never replaces the user's own. */
function decide(history: FindingHistory, entry: LogEntry, isOwn: Set<LogEntry>): void {
  const replaced = history.decisions.filter((earlier) => replaces(entry, earlier));
  if (!isOwn.has(entry) && replaced.some((earlier) => isOwn.has(earlier))) return;
  history.decisions = [
    ...history.decisions.filter((earlier) => !replaced.includes(earlier)),
    entry,
  ];
}

/** Two faults can share a line and a slug, so a decision that opens the gate needs a plain repeat. */
function silences({ event }: LogEntry): boolean {
  return event === "dismiss" || event === "skip";
}

/** One line can have two bugs, and silencing the second must leave the first silenced. */
function replaces(later: LogEntry, earlier: LogEntry): boolean {
  if (later.codeHash !== earlier.codeHash) return false;
  return silences(later) && silences(earlier)
    ? repeats(later, earlier)
    : isWordedAlike(later, earlier);
}

/**
 * Sorts by time, then puts a finding before the decisions about it. The other keys only make the
 * order deterministic.
 */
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

export function neighbourSlugs({ fingerprint, slug }: Finding, { findings }: Report): string[] {
  return findings
    .filter((other) => other.fingerprint === fingerprint && other.slug !== slug)
    .map((other) => other.slug);
}
