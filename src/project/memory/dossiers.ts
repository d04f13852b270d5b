// A dossier is all that the log says about one finding, however often it was seen or reworded.
import type { Finding } from "../../core/finding.js";
import { compareText } from "../../core/lists.js";
import { type Identity, isSameClaim, isSameFinding, type LogEntry } from "../../core/memory.js";
import { isWordedAlike, repeats } from "../../core/similarity.js";

export interface Logs {
  /** What the team has committed. */
  shared: readonly LogEntry[];
  /** What this machine has recorded. */
  own: readonly LogEntry[];
}

export interface Dossier {
  /** Oldest first. */
  entries: LogEntry[];
  latest: LogEntry;
  /** The review that first confirmed it, if any did. */
  firstFound?: LogEntry;
  /** The decisions in force, oldest first: one for each claim and each state of its code. */
  decisions: LogEntry[];
}

/** In the order in which they were opened. The order of a log's lines means nothing. */
export function dossiersOf({ shared, own }: Logs): Dossier[] {
  const isOwn = new Set(own);
  const dossiers: Dossier[] = [];
  const byFingerprint = new Map<string, Dossier[]>();
  const lookUp = (fingerprint: string, entry: LogEntry): Dossier | undefined =>
    byFingerprint.get(fingerprint)?.find(({ latest }) => isSameClaim(latest, entry));

  for (const entry of inOrder([...own, ...shared])) {
    const filed = lookUp(entry.fingerprint, entry);
    const known = filed ?? (entry.was === undefined ? undefined : lookUp(entry.was, entry));
    const dossier: Dossier = known ?? { entries: [], latest: entry, decisions: [] };
    if (!known) dossiers.push(dossier);
    if (!filed) {
      const neighbours = byFingerprint.get(entry.fingerprint) ?? [];
      byFingerprint.set(entry.fingerprint, [...neighbours, dossier]);
    }
    dossier.entries.push(entry);
    dossier.latest = entry;
    if (entry.event === "found") dossier.firstFound ??= entry;
    else decide(dossier, entry, isOwn);
  }
  return dossiers;
}

export function dossierOn(dossiers: readonly Dossier[], finding: Identity): Dossier | undefined {
  return dossiers.find(({ entries }) => entries.some((entry) => isSameFinding(entry, finding)));
}

/** The decision about this claim on this very code. Another fault on its line has none. */
export function decisionOn(dossier: Dossier | undefined, finding: Finding): LogEntry | undefined {
  return dossier?.decisions.findLast(
    (entry) =>
      entry.codeHash === finding.codeHash &&
      (entry.event === "dismiss" ? repeats(finding, entry) : isWordedAlike(finding, entry)),
  );
}

export function dismissalsIn({ decisions }: Dossier): LogEntry[] {
  return decisions.filter(({ event }) => event === "dismiss");
}

/** Whether a review confirmed it and nobody has ever said that it is no fault. */
export function isReal(dossier: Dossier): dossier is Dossier & { firstFound: LogEntry } {
  return dossier.firstFound !== undefined && dismissalsIn(dossier).length === 0;
}

export function isFixed({ latest }: Dossier): boolean {
  return latest.event === "fixed";
}

/** The later decision holds, but a user's own is never overruled by the team's. */
function decide(dossier: Dossier, entry: LogEntry, isOwn: Set<LogEntry>): void {
  const rivals = dossier.decisions.filter((earlier) => replaces(entry, earlier));
  if (!isOwn.has(entry) && rivals.some((earlier) => isOwn.has(earlier))) return;
  dossier.decisions = [...dossier.decisions.filter((earlier) => !rivals.includes(earlier)), entry];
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
