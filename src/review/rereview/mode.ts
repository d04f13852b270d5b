// Chooses the earlier review that this one builds on, and the files that need no new reading.
import type { Rereview, ReviewBaseline } from "../../core/baseline.js";
import type { Finding } from "../../core/finding.js";
import type { Snapshot } from "../../core/snapshot.js";
import { HOST_MODEL } from "../../core/task.js";
import { unique } from "../../support/lists.js";
import { count, listSome } from "../../support/text.js";
import { isCombinedPass } from "../plan/levels.js";
import { changedSince, dismissalKey, type ReviewExtent } from "./baseline.js";

export type Mode = Pick<Rereview, "mode" | "reason" | "carriedFiles" | "carriedRules" | "reused">;

/** What the commits between an earlier review's base and today's mean for the patch. */
export interface BaseMove {
  /** The reviewed files whose changed code uses, or is used by, code that those commits changed. */
  concerned: string[];
  /** The files in which those commits changed that code. */
  causes: string[];
}

const MAX_FILES_FOR_FAST = 5;

/**
 * Picks a complete earlier review, or gives the reason why there is none. `history` is sorted
 * newest first, and `stored` is the part of it that this machine made.
 */
export function chooseBaseline(
  now: ReviewExtent,
  history: readonly ReviewBaseline[],
  stored: readonly ReviewBaseline[],
): ReviewBaseline | string {
  const complete = history.filter((review) => review.complete);
  // A repeated run starts where the first did, so that it has the same tasks. The cache then gives
  // the whole report again, including what a baseline does not hold.
  const repeated = stored.find((review) => review.complete && hasSameTasks(now, review));
  if (repeated && !repeated.builtOn) return "nothing changed since";
  const comparable = complete.filter((review) => !mismatchWith(now, review));
  return (
    complete.find(({ run }) => run === repeated?.builtOn) ??
    // A review of another scope, such as a commit hook's, may be more recent than one of this scope.
    comparable.find(({ baseTree }) => baseTree === now.baseTree) ??
    comparable.find(({ kind }) => kind === now.kind) ??
    comparable[0] ??
    complete[0] ??
    "no earlier review of this branch was complete"
  );
}

/** A host's answers are never cached, so its tasks would have to be answered again. */
function hasSameTasks(now: ReviewExtent, review: ReviewBaseline): boolean {
  return now.model !== HOST_MODEL && review.inputs === now.inputs && !mismatchWith(now, review);
}

export function mismatchWith(now: ReviewExtent, baseline: ReviewBaseline): string | undefined {
  if (baseline.model !== now.model || baseline.level !== now.level) {
    return "the model or level has changed";
  }
  return baseline.criteria === now.criteria ? undefined : "the rules or settings have changed";
}

/** Fast mode reads only what a comparable baseline does not vouch for, which may be nothing. */
export function chooseMode(
  snapshot: Snapshot,
  now: ReviewExtent,
  baseline: ReviewBaseline,
  move: BaseMove,
): Mode {
  const changed = changedSince(baseline, now);
  const undismissed = filesOfLiftedDismissals(snapshot, baseline);
  const toRead = unique([...changed, ...move.concerned, ...undismissed]);
  const obstacle = whyNotFast(now, baseline, changed, toRead);
  if (obstacle) return fullMode(obstacle);

  const reasons = [
    changed.length > 0 && `${count(changed.length, "file")} changed since: ${listSome(changed)}`,
    move.concerned.length > 0 && `the base changed code that concerns ${listSome(move.concerned)}`,
    undismissed.length > 0 && `a dismissal no longer holds in ${listSome(undismissed)}`,
  ];
  const { run, kind, baseTree, reuse } = baseline;
  return {
    mode: "fast",
    reason: reasons.filter(Boolean).join("; ") || "the patch is unchanged",
    carriedFiles: now.files.map(([path]) => path).filter((path) => !toRead.includes(path)),
    carriedRules: baseline.rules,
    reused: {
      run,
      scope: { kind, baseTree },
      changed,
      toRead,
      leads: reuse?.leads ?? [],
      rules: toRead.length === 0 ? reuse?.rules : undefined,
    },
  };
}

export function fullMode(reason: string): Mode {
  return { mode: "full", reason, carriedFiles: [] };
}

function whyNotFast(
  now: ReviewExtent,
  baseline: ReviewBaseline,
  changed: string[],
  toRead: string[],
): string | undefined {
  if (changed.length > MAX_FILES_FOR_FAST) return `${count(changed.length, "file")} changed since`;
  if (toRead.length === 0 && isSameWork(now, baseline)) return undefined;

  // With no file to read, no finder would check the hard-blocker rules.
  const hasWork = now.files.some(([path]) => toRead.includes(path));
  if (!hasWork) {
    const isSameTree = baseline.headTree === now.headTree;
    return isSameTree ? "nothing changed since" : "what changed since is outside the patch";
  }
  const newArea = now.areas.find((area) => !baseline.areas.includes(area));
  if (newArea) return `the change now reaches ${newArea}`;
  return baseline.findings.some(isStructural) ? "an earlier finding was structural" : undefined;
}

/** Given that the reviewed files have the same patches, whether the rest of the change does too. */
function isSameWork(now: ReviewExtent, baseline: ReviewBaseline): boolean {
  if (!baseline.reuse || baseline.unreviewed !== now.unreviewed) return false;
  return baseline.baseTree !== now.baseTree || baseline.headTree === now.headTree;
}

/** A dismissed finding is not in the baseline, so only a new reading can bring it back. */
export function filesOfLiftedDismissals({ memory }: Snapshot, baseline: ReviewBaseline): string[] {
  const inForce = new Set(memory.dismissals.map(dismissalKey));
  return unique(
    (baseline.dismissals ?? []).flatMap(([key, files]) => (inForce.has(key) ? [] : files)),
  );
}

/** Whether fixing the finding is likely to affect code beyond the lines that are edited. */
function isStructural({ category, source, severity }: Finding): boolean {
  return (
    isCombinedPass(source) || (category === "design" && severity !== "low" && severity !== "info")
  );
}
