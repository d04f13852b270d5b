import { silences } from "../../core/ignore.js";
import { type Dismissal, isSameFinding } from "../../core/memory.js";
import type { Snapshot } from "../../core/snapshot.js";
import { type Category, isAtLeast } from "../../core/vocabulary.js";
import { fingerprintIn } from "../anchor.js";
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
  const dismissed = dismissedBefore(snapshot, candidate);
  if (dismissed) return dismissed;

  const ignored = whyIgnored(snapshot, candidate);
  if (ignored) return { by: "memory", reason: ignored };

  const { category } = candidate;
  const floor = snapshot.config.thresholds.severity[category];
  if (!floor || isAtLeast(candidate.severity, floor) || outranksProject(candidate)) {
    return undefined;
  }
  return { by: "cap", reason: `The project reports ${category} findings from ${floor} up` };
}

export function dismissedBefore(snapshot: Snapshot, candidate: Candidate): Objection | undefined {
  const dismissal = dismissalOf(snapshot, candidate);
  return dismissal && { by: "memory", reason: `Dismissed earlier: ${dismissal.reason}` };
}

export function whyIgnored({ config }: Snapshot, flag: Flag): string | undefined {
  if (outranksProject(flag)) return undefined;
  const { source: check, rule, slug, category, anchor } = flag;
  const flagged = { check, rule: rule?.id, slug, category, file: anchor.file };
  const entry = config.ignore.find((each) => silences(each, flagged));
  if (!entry) return undefined;
  return `On the do-not-flag list${entry.since ? ` since ${entry.since}` : ""}: ${entry.reason}`;
}

function outranksProject({ source, rule }: Flag): boolean {
  return source.startsWith("INJ-") || rule?.hardBlocker === true;
}

function dismissalOf({ memory, change }: Snapshot, candidate: Candidate): Dismissal | undefined {
  const { anchor, category, slug } = candidate;
  const oldPath = change.files.find(({ path }) => path === anchor.file)?.oldPath;
  // A whole function is the same code wherever it went. A bare line is so only if git says so.
  const cameFrom = (file: string): boolean => file === oldPath || anchor.symbol !== undefined;
  return memory.dismissals.find((dismissal) => {
    if (dismissal.codeHash !== anchor.codeHash) return false;
    const { goneFile } = dismissal;
    const former = goneFile && cameFrom(goneFile) ? fingerprintIn(goneFile, anchor) : undefined;
    return [anchor.fingerprint, former].some(
      (fingerprint) => fingerprint && isSameFinding(dismissal, { fingerprint, category, slug }),
    );
  });
}
