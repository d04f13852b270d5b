// Compares a new snapshot with its branch's earlier reviews, to decide what is reviewed again.
import type { ReviewBaseline, Revisited } from "../../core/baseline.js";
import type { Change } from "../../core/change.js";
import type { Finding } from "../../core/finding.js";
import type { Snapshot } from "../../core/snapshot.js";
import { renamesOf } from "../../review/anchor.js";
import type { SourceLookup } from "../../review/answers/quote.js";
import { withSpec } from "../../review/answers/spec-source.js";
import { LEVEL_PLANS } from "../../review/plan/levels.js";
import { changedSince, type ReviewExtent, reviewExtentOf } from "../../review/rereview/baseline.js";
import { idsGivenIn } from "../../review/rereview/ids.js";
import { MAX_FILES_SEARCHED, placesIn } from "../../review/rereview/locate.js";
import {
  chooseBaseline,
  chooseMode,
  filesOfLiftedDismissals,
  fullMode,
  mismatchWith,
  type Mode,
} from "../../review/rereview/mode.js";
import { withEarlierBlockers } from "../../review/rereview/optional-checks.js";
import { revisit } from "../../review/rereview/revisit.js";
import { baselineFile, type StoredBaseline } from "../../store/run-files.js";
import { type Run, runsOf } from "../../store/runs.js";
import { unique } from "../../support/lists.js";
import { maskedView } from "../trees/mask.js";
import { loadSources } from "../trees/sources.js";
import { accountForLeftOut } from "./left-out.js";
import { baseMoveSince, partsEditedSince } from "./since-baseline.js";

const MAX_EARLIER_RUNS = 20;

interface History {
  /** The reviews of this branch, newest first. */
  baselines: StoredBaseline[];
  /** A newer review from the same base, made before the user created a branch or detached HEAD. */
  renamed?: ReviewBaseline;
}

/** Adds what earlier reviews found. They come from the store and, if newer, the pull request. */
export async function relateToEarlier(
  run: Run,
  taken: Snapshot,
  published?: ReviewBaseline,
): Promise<Snapshot> {
  const { baselines, renamed } = await storedReviews(run, taken.change);
  const own = baselines.map(({ review }) => review);
  // Run ids sort by time.
  const isNewest = published && own.every((review) => review.run < published.run);
  const history = isNewest ? [published, ...own] : own;
  const snapshot = withEarlierBlockers(taken, renamed ? [...history, renamed] : history);
  const last = history[0] ?? (renamed && { ...renamed, findings: [], aside: [] });
  if (!last) return snapshot;

  const now = reviewExtentOf(snapshot);
  const { mode, baseline, causes = [] } = await planReading(run, snapshot, now, { history, own });
  const sameTree = history.find(({ headTree }) => headTree === now.headTree);
  const sameWorkReviews = unique([renamed, sameTree, baseline]).flatMap((other) =>
    other && other !== last ? [other] : [],
  );
  const findings = [
    ...last.findings,
    ...last.aside,
    ...sameWorkReviews.flatMap((other) => other.findings),
  ];
  // If the last review was already on this base, it has dealt with what the base changed.
  const inBase = last.baseTree === now.baseTree ? [] : causes;
  const changedFiles = unique([...changedSince(last, now), ...inBase]);
  const lookup = await lookupFor(run, snapshot, findings, changedFiles);
  const context = { snapshot, changedFiles, lookup, reused: mode.reused };
  const statuses = revisit(last, sameWorkReviews, context);
  // Another branch's review is worth a mention only if it has left something open here.
  if (history.length === 0 && statuses.open.length === 0) return snapshot;

  const isLost = baseline && mode.reused?.toRead.length === 0 && !keepsAll(statuses.open, baseline);
  const related = {
    earlierRun: last.run,
    ...(isLost ? fullMode("an earlier finding could not be placed") : mode),
    ...statuses,
    ids: idsGivenIn([...history, ...(published ? [published] : []), last]),
  };
  const { rereview, notes } = await accountForLeftOut(run, snapshot, related, baselines);
  return { ...snapshot, rereview, notes: [...snapshot.notes, ...notes] };
}

/** In fast mode, also gives the review that it builds on, and what the base has changed since. */
async function planReading(
  run: Run,
  snapshot: Snapshot,
  now: ReviewExtent,
  { history, own }: Record<"history" | "own", ReviewBaseline[]>,
): Promise<{ mode: Mode; baseline?: ReviewBaseline; causes?: string[] }> {
  const { full, cache } = run.manifest.options;
  if (full || cache === false) return { mode: fullMode("a whole review was asked for") };
  const baseline = chooseBaseline(now, history, own);
  if (typeof baseline === "string") return { mode: fullMode(baseline) };
  const mismatch = mismatchWith(now, baseline);
  if (mismatch) return { mode: fullMode(mismatch) };
  const move = await baseMoveSince(run, snapshot, baseline);
  if (!move) return { mode: fullMode("the base has changed") };
  const mode = chooseMode(snapshot, now, baseline, move);
  if (!mode.reused) return { mode, causes: move.causes };

  // Only a finder that has tools can open the rest of a patch.
  const isSplittable = (path: string): boolean =>
    LEVEL_PLANS[now.level].browses &&
    baseline.files.some(([read]) => read === path) &&
    !filesOfLiftedDismissals(snapshot, baseline).includes(path);
  const paths = baseline.reuse ? mode.reused.changed.filter(isSplittable) : [];
  const reused = { ...mode.reused, parts: await partsEditedSince(run, snapshot, baseline, paths) };
  return { mode: { ...mode, reused }, baseline, causes: move.causes };
}

/** A review that reads nothing is only as good as the findings that it carries. */
function keepsAll(open: Revisited[], { findings }: ReviewBaseline): boolean {
  return findings.every(({ fingerprint }) =>
    open.some(({ finding, anchor }) =>
      [finding, anchor].some((at) => at.fingerprint === fingerprint),
    ),
  );
}

async function storedReviews(run: Run, { branch, trees }: Change): Promise<History> {
  const history: History = { baselines: [] };
  for await (const other of runsOf(run)) {
    const baseline = await baselineFile.read(other);
    if (!baseline) continue;
    const { review } = baseline;
    if (baseline.branch === branch) history.baselines.push(baseline);
    else if (history.baselines.length === 0 && review.baseTree === trees.old) {
      history.renamed ??= review;
    }
    if (history.baselines.length === MAX_EARLIER_RUNS) break;
  }
  return history;
}

async function lookupFor(
  run: Run,
  { change, spec }: Snapshot,
  findings: Finding[],
  changedFiles: string[],
): Promise<SourceLookup> {
  const cited = findings.flatMap(placesIn).map(({ file }) => file);
  const searched = findings.length > 0 ? changedFiles.slice(0, MAX_FILES_SEARCHED) : [];
  const files = [...cited, ...searched];
  return withSpec(await loadSources(maskedView(run, change.trees), renamesOf(change), files), spec);
}
