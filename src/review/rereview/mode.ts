import type { EarlierReview, Rereview } from "../../core/earlier.js";
import type { Finding } from "../../core/finding.js";
import { count, listSome } from "../../core/text.js";
import { isCombined } from "../sources.js";
import { changedSince, type Coverage } from "./handover.js";

type Mode = Pick<Rereview, "mode" | "reason" | "carriedFiles" | "carriedRules">;

const MOST_FILES_FOR_FAST = 5;

/**
 * Fast mode reads again only what changed since an earlier complete review. `earlier` is newest
 * first. Runs of this very tree are passed over, so that repeating a run repeats its tasks and the
 * cache answers them.
 */
export function chooseMode(now: Coverage, earlier: readonly EarlierReview[]): Mode {
  const complete = earlier.filter((review) => review.complete);
  const others = complete.filter(({ headTree }) => headTree !== now.headTree);
  // A review of another kind may lie between, such as a commit hook's.
  const baseline = others.find((review) => !mismatchWith(now, review)) ?? others[0];
  if (!baseline) {
    return fullMode(
      complete.length > 0
        ? "nothing changed since"
        : "no earlier review of this branch was complete",
    );
  }
  const changed = changedSince(baseline, now);
  const obstacle = mismatchWith(now, baseline) ?? obstacleTo(now, baseline, changed);
  if (obstacle) return fullMode(obstacle);
  return {
    mode: "fast",
    reason: `${count(changed.length, "file")} changed since: ${listSome(changed)}`,
    carriedFiles: now.files.map(([path]) => path).filter((path) => !changed.includes(path)),
    carriedRules: baseline.rules,
  };
}

export function fullMode(reason: string): Mode {
  return { mode: "full", reason, carriedFiles: [] };
}

function mismatchWith(now: Coverage, baseline: EarlierReview): string | undefined {
  if (baseline.baseTree !== now.baseTree) return "the base has changed";
  if (baseline.model !== now.model || baseline.level !== now.level) {
    return "the model or level has changed";
  }
  return baseline.criteria === now.criteria ? undefined : "the rules or settings have changed";
}

function obstacleTo(now: Coverage, baseline: EarlierReview, changed: string[]): string | undefined {
  if (changed.length > MOST_FILES_FOR_FAST) return `${count(changed.length, "file")} changed since`;

  // With no file to read, nobody would walk the hard blockers.
  const hasWork = now.files.some(([path]) => changed.includes(path));
  if (!hasWork) return "what changed since is outside the patch";
  const newArea = now.areas.find((area) => !baseline.areas.includes(area));
  if (newArea) return `the change now reaches ${newArea}`;
  return baseline.findings.some(isStructural) ? "an earlier finding was structural" : undefined;
}

/** Mending such a finding reaches beyond the lines that are edited. */
function isStructural({ category, source, severity }: Finding): boolean {
  return isCombined(source) || (category === "design" && severity !== "low" && severity !== "info");
}
