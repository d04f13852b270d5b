// Builds the baseline that a review leaves for the next one.
import type { DeferredFinding, ReviewBaseline } from "../../core/baseline.js";
import type { Hunk } from "../../core/change.js";
import type { Place } from "../../core/finding.js";
import type { Dismissal } from "../../core/memory.js";
import type { Report } from "../../core/report.js";
import type { Snapshot } from "../../core/snapshot.js";
import { hash } from "../../support/hash.js";
import { groupBy, idsOf, unique, uniqueBy } from "../../support/lists.js";
import { isCutShortByBudget } from "../report/cut-short.js";
import { idsAfter } from "./ids.js";
import { optionalChecksOf } from "./optional-checks.js";

const HASHED_CONTEXT_LINES = 2;
const MAX_DEFERRED_FINDINGS = 100;

/** What a review covers, in a form that another run can compare itself with. */
export type ReviewExtent = Omit<
  ReviewBaseline,
  | "complete"
  | "dismissals"
  | "rules"
  | "findings"
  | "optionalChecks"
  | "aside"
  | "ids"
  | "builtOn"
  | "reuse"
>;

export function reviewExtentOf(snapshot: Snapshot): ReviewExtent {
  const { run, change, settings, rulebook, config, spec, prompts, memory } = snapshot;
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
    patches: contentHashes(snapshot),
    unreviewed: unreviewedHash(snapshot),
    inputs: shortHash([
      change.trees,
      change.leftOut,
      change.commits.map(({ message }) => message),
      memory.dismissals.map(dismissalKey),
    ]),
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
  // A run with no model can hold a report that someone else published, which it cannot vouch for.
  const complete = report.status === "complete" && snapshot.settings.model !== undefined;
  const rules = idsOf(report.rules);
  return {
    ...reviewExtentOf(snapshot),
    complete,
    rules,
    findings,
    optionalChecks: optionalChecksOf(snapshot, report),
    aside: deferredFindings(snapshot),
    dismissals: dismissalsOf(snapshot),
    ids: idsAfter(report.findings, snapshot.rereview?.ids),
    builtOn: snapshot.rereview?.reused?.run,
    reuse: reuseOf(report),
  };
}

/**
 * A finding that was recorded as fixed has left the baseline, but the same patch would still have
 * it, so such a review stands in for no other. Nor does one that a larger budget would improve.
 */
function reuseOf(report: Report): ReviewBaseline["reuse"] {
  if (report.findings.some(({ triage }) => triage?.decision === "fixed")) return undefined;
  if (isCutShortByBudget(report)) return undefined;
  const leads = report.leads.map((lead) => {
    const { check, summary, also, verdict, reason } = lead;
    return { key: leadKey(check, summary, [lead, ...also]), verdict, reason };
  });
  return { rules: report.rules, leads };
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
  const isRebased = earlier.baseTree !== now.baseTree && earlier.patches !== undefined;
  const before = new Map(isRebased ? earlier.patches : earlier.files);
  const after = new Map(isRebased ? now.patches : now.files);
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

/** Hashes the changed lines with their neighbours and declarations, which a rebase does not move. */
function contentHashes({ shards, change, map }: Snapshot): ReviewExtent["files"] {
  const files = new Map(change.files.map((file) => [file.path, file]));
  const symbols = new Map(map.files.map((file) => [file.path, file.symbols.toSorted()]));
  return [...groupBy(shards.flat(), ({ path }) => path)].map(([path, patches]) => {
    const { status, oldPath, kind } = files.get(path) ?? {};
    const lines = patches.flatMap(({ hunks }) => hunks.flatMap(nearEdits));
    return [path, shortHash([status, oldPath, kind, symbols.get(path), lines])];
  });
}

function nearEdits({ lines }: Hunk): string[] {
  return lines.filter((_, index) =>
    lines
      .slice(Math.max(0, index - HASHED_CONTEXT_LINES), index + HASHED_CONTEXT_LINES + 1)
      .some((line) => !line.startsWith(" ")),
  );
}

function unreviewedHash({ change, fileSet }: Snapshot): string {
  const reviewed = new Set(fileSet.reviewed);
  const others = change.files.filter(({ path }) => !reviewed.has(path));
  return shortHash(others.map(({ edits: _, ...file }) => file));
}

export function dismissalKey({ fingerprint, codeHash, slug }: Dismissal): string {
  return shortHash([fingerprint, codeHash, slug]);
}

/** A dismissal that names no file of the repository, such as one in a spec, is about all of them. */
function dismissalsOf({ memory, fileSet, spec }: Snapshot): ReviewBaseline["dismissals"] {
  return memory.dismissals.flatMap((dismissal): [string, string[]][] => {
    const { claim, category } = dismissal;
    const named = claim ? [claim.file, ...(claim.alsoIn ?? [])] : [];
    const own = named.filter((path) => fileSet.reviewed.includes(path));
    const isAboutAll = own.length === 0 && (!claim || (category === "spec" && spec));
    const files = isAboutAll ? fileSet.reviewed : own;
    return files.length > 0 ? [[dismissalKey(dismissal), files]] : [];
  });
}

/** Lines move and ids are given anew, so a lead is known by what it says and quotes. */
export function leadKey(check: string, summary: string, places: readonly Place[]): string {
  return shortHash([check, summary, places.map(({ file, quote, side }) => [file, quote, side])]);
}

function shortHash(value: unknown): string {
  return hash(JSON.stringify(value)).slice(0, 12);
}
