// A dossier is all that the log says about one finding, however often it was seen or reworded.
import { compareText } from "../../core/lists.js";
import { type Identity, isSameClaim, isSameFinding, type LogEntry } from "../../core/memory.js";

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
  /** The decision in force for each state of its code, by `codeHash`. */
  decisions: Map<string, LogEntry>;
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
    const dossier: Dossier = known ?? { entries: [], latest: entry, decisions: new Map() };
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

export function dismissalsIn({ decisions }: Dossier): LogEntry[] {
  return [...decisions.values()].filter(({ event }) => event === "dismiss");
}

/** Whether a review confirmed it and nobody has ever said that it is no fault. */
export function isReal(dossier: Dossier): dossier is Dossier & { firstFound: LogEntry } {
  return dossier.firstFound !== undefined && dismissalsIn(dossier).length === 0;
}

export function isFixed({ latest }: Dossier): boolean {
  return latest.event === "fixed";
}

/** The later decision holds, but a user's own is never overruled by the team's. */
function decide({ decisions }: Dossier, entry: LogEntry, isOwn: Set<LogEntry>): void {
  const standing = decisions.get(entry.codeHash);
  if (!standing || isOwn.has(entry) || !isOwn.has(standing)) decisions.set(entry.codeHash, entry);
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
