import type { IgnoreEntry } from "../../core/config.js";
import { globMatcher } from "../../core/glob.js";
import { isSameFinding } from "../../core/memory.js";
import type { Snapshot } from "../../core/snapshot.js";
import { type Category, isAtLeast } from "../../core/vocabulary.js";
import type { Candidate, Objection } from "../candidate.js";

interface Flag {
  source: string;
  category: Category;
  anchor: { file: string };
  slug?: string;
  rule?: { id: string; hardBlocker: boolean };
}

/** What people have said that they do not want to hear. It applies to checks and models alike. */
export function suppression(snapshot: Snapshot, candidate: Candidate): Objection | undefined {
  const { anchor, category, slug } = candidate;
  const identity = { fingerprint: anchor.fingerprint, category, slug };
  const dismissal = snapshot.memory.dismissals.find(
    (entry) => entry.codeHash === anchor.codeHash && isSameFinding(entry, identity),
  );
  if (dismissal) return { by: "memory", reason: `Dismissed earlier: ${dismissal.reason}` };

  const ignored = whyIgnored(snapshot, candidate);
  if (ignored) return { by: "memory", reason: ignored };

  const floor = snapshot.config.thresholds.severity[category];
  if (!floor || isAtLeast(candidate.severity, floor) || outranksProject(candidate))
    return undefined;
  return { by: "cap", reason: `The project reports ${category} findings from ${floor} up` };
}

export function whyIgnored({ config }: Snapshot, flag: Flag): string | undefined {
  if (outranksProject(flag)) return undefined;
  const entry = config.ignore.find((candidate) => covers(candidate, flag));
  if (!entry) return undefined;
  return `On the do-not-flag list${entry.since ? ` since ${entry.since}` : ""}: ${entry.reason}`;
}

function outranksProject({ source, rule }: Flag): boolean {
  return source.startsWith("INJ-") || rule?.hardBlocker === true;
}

function covers(entry: IgnoreEntry, flag: Flag): boolean {
  const agrees = (wanted: string | undefined, actual: string | undefined): boolean =>
    wanted === undefined || wanted.toLowerCase() === actual?.toLowerCase();
  return (
    agrees(entry.check, flag.source) &&
    agrees(entry.rule, flag.rule?.id) &&
    agrees(entry.slug, flag.slug) &&
    agrees(entry.category, flag.category) &&
    (!entry.paths || globMatcher(entry.paths)(flag.anchor.file))
  );
}
