// Drops candidates that people have dismissed, put on the do-not-flag list or set a threshold for.
import { isInjectionCheck } from "../../core/check.js";
import { matchesIgnoreEntry } from "../../core/config.js";
import { isSameFindingInMemory } from "../../core/identity.js";
import { type Dismissal, isDismissalOf } from "../../core/memory.js";
import type { Snapshot } from "../../core/snapshot.js";
import { type Category, isAtLeast } from "../../core/vocabulary.js";
import { fingerprintIn } from "../anchor.js";
import type { Candidate, DropReason } from "../candidate.js";

interface Flagged {
  source: string;
  category: Category;
  anchor: { file: string };
  slug?: string;
  rule?: { id: string; source: string; hardBlocker: boolean };
}

/** Why a candidate is suppressed, if it is. This applies to checks and models alike. */
export function suppression(snapshot: Snapshot, candidate: Candidate): DropReason | undefined {
  const dismissal = exactDismissal(snapshot, candidate);
  if (dismissal) return dismissedEarlier(dismissal);

  const ignored = whyIgnored(snapshot, candidate);
  if (ignored) return { by: "memory", reason: ignored };

  const { category } = candidate;
  const floor = snapshot.config.thresholds.severity[category];
  if (!floor || isAtLeast(candidate.severity, floor) || cannotBeSilenced(candidate)) {
    return undefined;
  }
  return { by: "cap", reason: `The project reports ${category} findings from ${floor} up` };
}

export function dismissedEarlier({ reason }: Dismissal): DropReason {
  return { by: "memory", reason: `Dismissed earlier: ${reason}` };
}

export function whyIgnored({ config }: Snapshot, flag: Flagged): string | undefined {
  if (cannotBeSilenced(flag)) return undefined;
  const { source: check, rule, slug, category, anchor } = flag;
  const flagged = { check, rule: rule?.id, slug, category, file: anchor.file };
  // A prose file's path stands for all the rules that the file was split into.
  const asFile = rule?.id.startsWith(`${rule.source}#`) && { ...flagged, rule: rule.source };
  const entry = config.ignore.find(
    (each) => matchesIgnoreEntry(each, flagged) || (asFile && matchesIgnoreEntry(each, asFile)),
  );
  if (!entry) return undefined;
  return `On the do-not-flag list${entry.since ? ` since ${entry.since}` : ""}: ${entry.reason}`;
}

/** No project setting can silence an injection check or a hard blocker. */
function cannotBeSilenced({ source, rule }: Flagged): boolean {
  return isInjectionCheck(source) || rule?.hardBlocker === true;
}

/**
 * Finds a dismissal of exactly this claim on unchanged code. Less certain cases go to a verifier.
 */
function exactDismissal(snapshot: Snapshot, candidate: Candidate): Dismissal | undefined {
  return snapshot.memory.dismissals.find(
    (dismissal) =>
      dismissal.codeHash === candidate.anchor.codeHash &&
      isOnLineOf(snapshot, dismissal, candidate) &&
      (isDismissalOf(dismissal, candidate) || isOnlyHit(snapshot, dismissal, candidate)),
  );
}

/**
 * Whether a dismissal is of the same class of claim on the same line, even if the file was renamed.
 */
export function isOnLineOf(
  { change }: Snapshot,
  dismissal: Dismissal,
  candidate: Candidate,
): boolean {
  const { anchor, category, slug } = candidate;
  const oldPath = change.files.find(({ path }) => path === anchor.file)?.oldPath;
  // A line in a function is recognised in any file that the function moved to. A line outside any
  // function is recognised only if git saw the rename.
  const cameFrom = (file: string): boolean => file === oldPath || anchor.symbol !== undefined;
  const { goneFile } = dismissal;
  const former = goneFile && cameFrom(goneFile) ? fingerprintIn(goneFile, anchor) : undefined;
  return [anchor.fingerprint, former].some(
    (fingerprint) =>
      fingerprint && isSameFindingInMemory(dismissal, { fingerprint, category, slug }),
  );
}

/**
 * A check's wording may change between versions, so the wording is ignored when the check has only
 * one hit on the line.
 */
function isOnlyHit({ checks }: Snapshot, dismissal: Dismissal, candidate: Candidate): boolean {
  if (candidate.origin !== "check" || candidate.slug !== dismissal.slug) return false;
  const hits = checks.find(({ id }) => id === candidate.source)?.hits ?? [];
  return (
    hits.filter(({ anchor }) => anchor.fingerprint === candidate.anchor.fingerprint).length === 1
  );
}
