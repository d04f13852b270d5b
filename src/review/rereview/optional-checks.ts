// Keeps the blockers of checks that run only on request, until those checks have run again.
import type { ReviewBaseline } from "../../core/baseline.js";
import type { Change, ChangedFile } from "../../core/change.js";
import type { Finding } from "../../core/finding.js";
import { countsForGate } from "../../core/finding-status.js";
import type { Report } from "../../core/report.js";
import type { AnchoredCheck, OptionalCheck, Snapshot } from "../../core/snapshot.js";
import { groupBy, unique } from "../../support/lists.js";
import { placeOf } from "../anchor.js";
import { blocks } from "../report/gate.js";

type Hit = AnchoredCheck["hits"][number];

/** The scopes that hold all the work of a branch, on whichever base. */
const WHOLE_BRANCH: string[] = ["branch", "pr"];

/**
 * What a baseline stores. A check that neither ran nor had anything carried gets no entry. The
 * project's own gate counts too, so that one lenient review does not clear a blocker.
 */
export function optionalChecksOf(
  { optionalChecks = [], config }: Snapshot,
  { findings }: Report,
): ReviewBaseline["optionalChecks"] {
  const isBlocker = (finding: Finding): boolean =>
    finding.blocking || blocks(finding, config.failOn);
  return optionalChecks
    .filter(({ ran, carried }) => ran || carried)
    .map(({ id, sources, carried, takenOver }) => ({
      id,
      takenOver,
      blockers: findings.filter(
        (finding) =>
          sources.includes(finding.source) &&
          (carried ? countsForGate(finding) : isBlocker(finding)),
      ),
    }));
}

/**
 * Adds the earlier blockers that their check has not looked at again, so that neither a missing flag
 * nor a test that times out passes the gate. `history` holds the branch's reviews, newest first.
 */
export function withEarlierBlockers(snapshot: Snapshot, history: ReviewBaseline[]): Snapshot {
  const { change } = snapshot;
  const reviews = history.filter((review) => isOfSameWork(review, change));
  let { checks } = snapshot;
  const optionalChecks = snapshot.optionalChecks?.map((check): OptionalCheck => {
    const earlier = openBlockers(check.id, reviews, change);
    if (earlier.length === 0) return check;
    const open = earlier.filter(({ finding }) => !hasCheckedAgain(check, finding));
    const bySource = groupBy(open, ({ finding }) => finding.source);
    for (const [source, blockers] of bySource) checks = withBlockers(checks, source, blockers);
    return {
      ...check,
      carried: open.length > 0,
      sources: unique([...check.sources, ...bySource.keys()]),
      takenOver: unique(earlier.map(({ finding }) => finding.file)),
    };
  });
  return { ...snapshot, checks, optionalChecks };
}

function hasCheckedAgain({ ran, unfinished = [] }: OptionalCheck, finding: Finding): boolean {
  return ran && ![finding, ...finding.also].some(({ file }) => unfinished.includes(file));
}

/** The index or a single commit may rightly lack the fault, so it takes over only its own. */
function isOfSameWork(review: ReviewBaseline, change: Change): boolean {
  const { kind, trees, files, uncommitted } = change;
  if (files.length === 0) return false;
  if (review.baseTree !== trees.old) return review.kind === kind && WHOLE_BRANCH.includes(kind);
  const hasAllWork =
    [...WHOLE_BRANCH, "since"].includes(kind) || (uncommitted && kind !== "staged");
  return hasAllWork || review.kind === kind || review.headTree === trees.new;
}

interface OpenBlocker {
  finding: Finding;
  /** Whether the check found it in exactly the code that is reviewed now. */
  isCurrent: boolean;
}

/** The latest review that has the check decides, except for the files that it left out. */
function openBlockers(id: string, reviews: ReviewBaseline[], change: Change): OpenBlocker[] {
  const judged = reviews.flatMap((review) => {
    const entry = review.optionalChecks?.find((check) => check.id === id);
    return entry ? [{ ...review, ...entry, read: new Map(review.files) }] : [];
  });
  return judged.flatMap(({ blockers, read, baseTree, headTree }, age) => {
    const later = judged.slice(0, age);
    const isOpen = ({ file }: Finding): boolean =>
      read.has(file)
        ? change.files.some((changed) => mayBeFile(changed, file, read)) &&
          !later.some((other) => other.read.has(file) || other.takenOver?.includes(file))
        : later.length === 0;
    const isSameCode = baseTree === change.trees.old && headTree === change.trees.new;
    return blockers
      .filter((finding) => isOpen(finding) && !change.leftOut.includes(finding.file))
      .map((finding) => ({ finding, isCurrent: isSameCode && finding.verdict === "confirmed" }));
  });
}

/**
 * Whether a changed file may be the one that a review read as `file`. Git sees no rename of a file
 * that the base lacks, so any name that is new since that review counts.
 */
function mayBeFile(
  { path, oldPath, status }: ChangedFile,
  file: string,
  read: ReadonlyMap<string, string>,
): boolean {
  const hasNewName = (status === "added" || status === "renamed") && !read.has(path);
  return path === file || oldPath === file || hasNewName;
}

function withBlockers(checks: AnchoredCheck[], id: string, open: OpenBlocker[]): AnchoredCheck[] {
  const check: AnchoredCheck = checks.find((each) => each.id === id) ?? {
    id,
    title: "A check of an earlier review",
    owner: "conventions",
    category: open[0]?.finding.category ?? "correctness",
    status: "not-run",
    detail: "its earlier findings stay open",
    hits: [],
  };
  const hits = [...check.hits, ...open.map(hitOf)];
  return [...checks.filter((each) => each !== check), { ...check, hits }];
}

function hitOf({ finding, isCurrent }: OpenBlocker): Hit {
  const { summary, severity, why, impact, fix, endLine, symbol, fingerprint, codeHash } = finding;
  const place = placeOf(finding);
  const anchor = { ...place, endLine, symbol, fingerprint, codeHash, excerpt: finding.frame };
  return {
    ...place,
    kind: "finding",
    summary,
    severity,
    why,
    impact,
    fix,
    anchor,
    // A finding keeps no hashes of its other places, so they are known by those of its own.
    also: finding.also.map((other) => ({
      ...anchor,
      side: undefined,
      ...other,
      endLine: other.line,
    })),
    proof: isCurrent ? finding.proof : undefined,
    earlier: isCurrent ? "same-code" : "other-code",
  };
}
