import type { AsideFinding, EarlierReview } from "../../core/earlier.js";
import { hash } from "../../core/hash.js";
import { groupBy, idsOf, unique, uniqueBy } from "../../core/lists.js";
import type { Report } from "../../core/report.js";
import type { Snapshot } from "../../core/snapshot.js";

const MOST_ASIDE = 100;

/** What a review covers, in a form that another run can compare itself with. */
export type Coverage = Omit<EarlierReview, "complete" | "rules" | "findings" | "aside">;

export function coverageOf(snapshot: Snapshot): Coverage {
  const { run, change, settings, rulebook, config, spec, prompts } = snapshot;
  // The gate decides what a finding means, not what is read.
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

export function handoverOf(snapshot: Snapshot, report: Report): EarlierReview {
  const checks = new Set(report.checks.map(({ id }) => id));
  const findings = report.findings.filter(
    ({ source, triage }) => !checks.has(source) && triage?.decision !== "fixed",
  );
  const complete = report.status === "complete";
  const rules = idsOf(report.rules);
  return { ...coverageOf(snapshot), complete, rules, findings, aside: asideOf(snapshot) };
}

/** Where not all can be kept, those that may still block come first. */
function asideOf({ rereview }: Snapshot): AsideFinding[] {
  const gone = rereview?.gone.map((finding) => ({ ...finding, gone: true })) ?? [];
  const all = [...gone, ...(rereview?.aside ?? [])];
  const mayBlock = (finding: AsideFinding): boolean =>
    !finding.gone && (finding.blocking || finding.confirmedBefore === true);
  const ranked = [...all.filter(mayBlock), ...all];
  return uniqueBy(ranked, ({ fingerprint, slug }) => fingerprint + slug).slice(0, MOST_ASIDE);
}

/** The files whose patch is new, different or gone. */
export function changedSince(earlier: Coverage, now: Coverage): string[] {
  const before = new Map(earlier.files);
  const after = new Map(now.files);
  return unique([...after.keys(), ...before.keys()]).filter(
    (path) => before.get(path) !== after.get(path),
  );
}

/** Of the changed lines and their numbers alone, since the context depends on the change's size. */
function patchHashes({ shards, change }: Snapshot): Coverage["files"] {
  const edits = new Map(change.files.map((file) => [file.path, JSON.stringify(file.edits)]));
  return [...groupBy(shards.flat(), ({ path }) => path)].map(([path, patches]) => {
    const lines = patches.flatMap(({ hunks }) => hunks.flatMap((hunk) => hunk.lines));
    const changed = lines.filter((line) => !line.startsWith(" "));
    return [path, hash(edits.get(path) ?? "", changed.join("\n")).slice(0, 12)];
  });
}
