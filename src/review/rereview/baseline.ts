// Builds the baseline that a review leaves for the next one, and chooses fast or full mode from it.
import type { DeferredFinding, Rereview, ReviewBaseline } from "../../core/baseline.js";
import type { Finding } from "../../core/finding.js";
import type { Report } from "../../core/report.js";
import type { Snapshot } from "../../core/snapshot.js";
import { hash } from "../../support/hash.js";
import { groupBy, idsOf, unique, uniqueBy } from "../../support/lists.js";
import { count, listSome } from "../../support/text.js";
import { isCombinedPass } from "../plan/levels.js";

const MAX_DEFERRED_FINDINGS = 100;

/** What a review covers, in a form that another run can compare itself with. */
type ReviewExtent = Omit<ReviewBaseline, "complete" | "rules" | "findings" | "aside">;

type Mode = Pick<Rereview, "mode" | "reason" | "carriedFiles" | "carriedRules">;

const MAX_FILES_FOR_FAST = 5;

export function reviewExtentOf(snapshot: Snapshot): ReviewExtent {
  const { run, change, settings, rulebook, config, spec, prompts } = snapshot;
  // The gate's settings do not change what is read, so they are left out of the comparison.
  const { model, level, failOn: _failOn, allowIncomplete: _allowIncomplete, ...others } = settings;
  return {
    run,
    kind: change.kind,
    baseTree: change.trees.old,
    headTree: change.trees.new,
    model,
    level,
    criteria: hash(JSON.stringify([rulebook, config, spec, prompts, others])),
    files: patchHashes(snapshot),
    areas: unique(
      snapshot.map.files.flatMap(({ role, cluster }) => [`${role} files`, `${cluster}/`]),
    ),
  };
}

export function baselineOf(snapshot: Snapshot, report: Report): ReviewBaseline {
  const checks = new Set(report.checks.map(({ id }) => id));
  const findings = report.findings.filter(
    ({ source, triage }) => !checks.has(source) && triage?.decision !== "fixed",
  );
  const complete = report.status === "complete";
  const rules = idsOf(report.rules);
  return {
    ...reviewExtentOf(snapshot),
    complete,
    rules,
    findings,
    aside: deferredFindings(snapshot),
  };
}

/**
 * The findings to remember although they are not in this report. Their number is limited, so those
 * that may still block come first.
 */
function deferredFindings({ rereview }: Snapshot): DeferredFinding[] {
  const gone = rereview?.gone.map((finding) => ({ ...finding, gone: true })) ?? [];
  const all = [...gone, ...(rereview?.aside ?? [])];
  const mayBlock = (finding: DeferredFinding): boolean =>
    !finding.gone && (finding.blocking || finding.confirmedBefore === true);
  const ranked = [...all.filter(mayBlock), ...all];
  return uniqueBy(ranked, ({ fingerprint, slug }) => fingerprint + slug).slice(
    0,
    MAX_DEFERRED_FINDINGS,
  );
}

/** The files whose patch is new, different or gone. */
export function changedSince(earlier: ReviewExtent, now: ReviewExtent): string[] {
  const before = new Map(earlier.files);
  const after = new Map(now.files);
  return unique([...after.keys(), ...before.keys()]).filter(
    (path) => before.get(path) !== after.get(path),
  );
}

/**
 * Hashes only the changed lines and their numbers, since the amount of context depends on the
 * change's size.
 */
function patchHashes({ shards, change }: Snapshot): ReviewExtent["files"] {
  const edits = new Map(change.files.map((file) => [file.path, JSON.stringify(file.edits)]));
  return [...groupBy(shards.flat(), ({ path }) => path)].map(([path, patches]) => {
    const lines = patches.flatMap(({ hunks }) => hunks.flatMap((hunk) => hunk.lines));
    const changed = lines.filter((line) => !line.startsWith(" "));
    return [path, hash(edits.get(path) ?? "", changed.join("\n")).slice(0, 12)];
  });
}

/**
 * Chooses the mode. Fast mode reads only what changed since an earlier complete review. `earlier`
 * is sorted newest first. Runs on the current tree are ignored, so that a repeated run has the same
 * tasks and the cache answers them.
 */
export function chooseMode(now: ReviewExtent, earlier: readonly ReviewBaseline[]): Mode {
  const complete = earlier.filter((review) => review.complete);
  const others = complete.filter(({ headTree }) => headTree !== now.headTree);
  // Prefer a comparable review, since one of another kind, such as a commit hook's, may be more
  // recent.
  const baseline = others.find((review) => !mismatchWith(now, review)) ?? others[0];
  if (!baseline) {
    return fullMode(
      complete.length > 0
        ? "nothing changed since"
        : "no earlier review of this branch was complete",
    );
  }
  const changed = changedSince(baseline, now);
  const reason = mismatchWith(now, baseline) ?? whyNotFast(now, baseline, changed);
  if (reason) return fullMode(reason);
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

function mismatchWith(now: ReviewExtent, baseline: ReviewBaseline): string | undefined {
  if (baseline.baseTree !== now.baseTree) return "the base has changed";
  if (baseline.model !== now.model || baseline.level !== now.level) {
    return "the model or level has changed";
  }
  return baseline.criteria === now.criteria ? undefined : "the rules or settings have changed";
}

function whyNotFast(
  now: ReviewExtent,
  baseline: ReviewBaseline,
  changed: string[],
): string | undefined {
  if (changed.length > MAX_FILES_FOR_FAST) return `${count(changed.length, "file")} changed since`;

  // With no file to read, no finder would check the hard-blocker rules.
  const hasWork = now.files.some(([path]) => changed.includes(path));
  if (!hasWork) return "what changed since is outside the patch";
  const newArea = now.areas.find((area) => !baseline.areas.includes(area));
  if (newArea) return `the change now reaches ${newArea}`;
  return baseline.findings.some(isStructural) ? "an earlier finding was structural" : undefined;
}

/** Whether fixing the finding is likely to affect code beyond the lines that are edited. */
function isStructural({ category, source, severity }: Finding): boolean {
  return (
    isCombinedPass(source) || (category === "design" && severity !== "low" && severity !== "info")
  );
}
