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
  const baseline = earlier.find(({ headTree, complete }) => complete && headTree !== now.headTree);
  if (!baseline) {
    const isRepeat = earlier.some(({ complete }) => complete);
    return fullMode(isRepeat ? "nothing changed since" : "no earlier review was complete");
  }
  const changed = changedSince(baseline, now);
  const obstacle = obstacleTo(now, baseline, changed);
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

function obstacleTo(now: Coverage, baseline: EarlierReview, changed: string[]): string | undefined {
  if (baseline.baseTree !== now.baseTree) return "the base has changed";
  if (baseline.model !== now.model || baseline.level !== now.level) {
    return "the model or level has changed";
  }
  if (baseline.criteria !== now.criteria) return "the rules or settings have changed";
  if (changed.length > MOST_FILES_FOR_FAST) return `${count(changed.length, "file")} changed since`;

  const reread = now.files.filter(([path]) => changed.includes(path));
  if (reread.length === 0) return "what changed since is outside the patch";
  if (reread.length === now.files.length) return "every file changed since";
  const newArea = now.areas.find((area) => !baseline.areas.includes(area));
  if (newArea) return `the change now reaches ${newArea}`;
  return baseline.findings.some(isStructural) ? "an earlier finding was structural" : undefined;
}

/** Mending such a finding reaches beyond the lines that are edited. */
function isStructural({ category, source, severity }: Finding): boolean {
  return isCombined(source) || (category === "design" && severity !== "low" && severity !== "info");
}
