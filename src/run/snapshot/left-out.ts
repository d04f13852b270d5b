// Accounts for earlier findings that are still open but that this review does not check.
import type { DeferredFinding, Rereview, ReviewBaseline } from "../../core/baseline.js";
import type { Change } from "../../core/change.js";
import { hasRun } from "../../core/check.js";
import type { Finding } from "../../core/finding.js";
import type { Snapshot } from "../../core/snapshot.js";
import { readStatus } from "../../git/status.js";
import { freezeDisk } from "../../git/working-tree.js";
import { findQuote } from "../../review/answers/quote.js";
import { locateFinding } from "../../review/rereview/locate.js";
import type { StoredBaseline } from "../../store/run-files.js";
import type { Run } from "../../store/runs.js";
import { idsOf, unique, uniqueBy } from "../../support/lists.js";
import { count, listSome } from "../../support/text.js";
import { maskedView } from "../trees/mask.js";
import { loadSources } from "../trees/sources.js";

const MAX_NAMED = 10;

/**
 * Lists the open blockers outside the scope, so that a narrow review that passes is not mistaken
 * for a pass of the whole branch. `history` holds the branch's reviews, newest first.
 */
export async function accountForLeftOut(
  run: Run,
  snapshot: Snapshot,
  rereview: Rereview,
  history: StoredBaseline[],
): Promise<{ rereview: Rereview; notes: string[] }> {
  const reviews = history.map(({ review }) => review);
  const ofChecks = checkBlockersLeftOut(snapshot, history);
  const earlier = [...rereview.gone, ...rereview.aside.filter(mayBlock), ...ofChecks];
  if (earlier.length === 0) return { rereview, notes: [] };

  const head = snapshot.change.trees.new;
  const files = unique(earlier.map(({ file }) => file));
  const dirty = (await readStatus(run.repository)).filter(({ path }) => files.includes(path));
  const inHead = await stillPresentIn(run, snapshot, head, earlier);
  const onDisk = await stillPresentIn(run, snapshot, await freezeDisk(run.objects, dirty), earlier);

  // A finding in uncommitted code is invisible to a review of commits, but it has not been fixed.
  const unseen = rereview.gone.filter((finding) => onDisk.has(finding) && !inHead.has(finding));
  const gone = rereview.gone.filter((finding) => !unseen.includes(finding));
  const deferred = [...unseen, ...rereview.aside];
  const blockers = [
    ...deferred.filter((finding) => mayBlock(finding) && !hasStoppedBlocking(finding, reviews)),
    ...ofChecks,
  ].filter((finding) => inHead.has(finding) || onDisk.has(finding));
  return { rereview: { ...rereview, gone, aside: deferred }, notes: notesOn(blockers) };
}

function mayBlock({ gone, blocking, confirmedBefore }: DeferredFinding): boolean {
  return !gone && (blocking || confirmedBefore === true);
}

/**
 * Whether the finding has stopped blocking since it was deferred. Triage updates only the review
 * that reported it, not the copies in later reviews, so the original has to be looked up.
 */
function hasStoppedBlocking(finding: DeferredFinding, reviews: ReviewBaseline[]): boolean {
  const { scope, fingerprint } = finding;
  const knowsOrigin = reviews.some(
    ({ kind, baseTree }) => kind === scope?.kind && baseTree === scope.baseTree,
  );
  const latest = reviews
    .flatMap(({ findings }) => findings)
    .find((other) => other.fingerprint === fingerprint && other.slug === finding.slug);
  return latest ? !mayBlock(latest) : knowsOrigin;
}

/**
 * The earlier check blockers that no later review has rechecked. The latest review of the same file
 * and base decides, unless it could not run that check.
 */
function checkBlockersLeftOut(snapshot: Snapshot, history: StoredBaseline[]): Finding[] {
  const { change, checks, optionalChecks = [] } = snapshot;
  const ran = idsOf([...checks.filter(hasRun), ...optionalChecks.filter((check) => check.ran)]);
  const hits = checks.flatMap((check) => check.hits);
  const isHitNow = (finding: Finding): boolean =>
    hits.some(({ file, summary }) => file === finding.file && summary === finding.summary);
  return history.flatMap(({ review, checkBlockers = [] }, age) => {
    const later = history
      .slice(0, age)
      .filter((other) => other.review.baseTree === review.baseTree);
    const isRechecked = (finding: Finding): boolean => {
      const check = checkBehind(finding, review);
      return (
        later.some((other) => hasRechecked(other, finding.file, check)) ||
        (change.trees.old === review.baseTree && covers(change, finding) && ran.includes(check))
      );
    };
    return checkBlockers.filter((finding) => !isRechecked(finding) && !isHitNow(finding));
  });
}

/** A linter's rule has no result once it stops matching, so its command stands for it. */
function checkBehind({ id, source }: Finding, { optionalChecks }: ReviewBaseline): string {
  return optionalChecks?.find(({ blockers }) => idsOf(blockers).includes(id))?.id ?? source;
}

function hasRechecked({ review, checksRun }: StoredBaseline, file: string, check: string): boolean {
  const ran = checksRun && [...checksRun, ...idsOf(review.optionalChecks ?? [])];
  return review.files.some(([path]) => path === file) && (ran?.includes(check) ?? true);
}

function covers({ files }: Change, { file }: Finding): boolean {
  return files.some(({ path }) => path === file);
}

/** The findings whose exact line is in `tree`, or, for a removed line, is still missing from it. */
async function stillPresentIn(
  run: Run,
  snapshot: Snapshot,
  tree: string,
  findings: Finding[],
): Promise<Set<Finding>> {
  const view = maskedView(run, { old: tree, new: tree });
  const cited = findings.map(({ file }) => file);
  const [lookup, paths] = await Promise.all([loadSources(view, [], cited), view.new.list()]);
  const isPresent = (finding: Finding): boolean => {
    const source = lookup(finding.file, "new");
    if (finding.side === "old") return !findQuote(source?.lines ?? [], finding.quote, finding.line);
    // The text of a secret file is never shown, so it is enough that the file is there.
    if (!source) return paths.includes(finding.file);
    const found = locateFinding(finding, { snapshot, changedFiles: [], lookup });
    return found?.anchor.fingerprint === finding.fingerprint;
  };
  return new Set(findings.filter(isPresent));
}

function notesOn(blockers: Finding[]): string[] {
  const names = uniqueBy(blockers, ({ fingerprint, slug }) => fingerprint + slug).map(
    ({ file, line, summary }) => `${file}:${line} (${summary})`,
  );
  if (names.length === 0) return [];
  const what = count(names.length, "open blocker");
  return [
    `Left out: ${what} from earlier reviews, outside this scope: ${listSome(names, MAX_NAMED)}.`,
  ];
}
