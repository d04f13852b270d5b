// Compares a new snapshot with its branch's earlier reviews, to decide what is reviewed again.
import type { ReviewBaseline } from "../../core/baseline.js";
import type { Change } from "../../core/change.js";
import type { Finding } from "../../core/finding.js";
import type { Snapshot } from "../../core/snapshot.js";
import { renamesOf } from "../../review/anchor.js";
import type { SourceLookup } from "../../review/answers/quote.js";
import { withSpec } from "../../review/answers/spec-source.js";
import {
  changedSince,
  chooseMode,
  reviewExtentOf,
  fullMode,
} from "../../review/rereview/baseline.js";
import { MAX_FILES_SEARCHED, placesIn } from "../../review/rereview/locate.js";
import { revisit } from "../../review/rereview/revisit.js";
import { baselineFile, type StoredBaseline } from "../../store/run-files.js";
import { type Run, runsOf } from "../../store/runs.js";
import { maskedView } from "../trees/mask.js";
import { loadSources } from "../trees/sources.js";
import { accountForLeftOut } from "./left-out.js";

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
  snapshot: Snapshot,
  published?: ReviewBaseline,
): Promise<Snapshot> {
  const { baselines, renamed } = await storedReviews(run, snapshot.change);
  const own = baselines.map(({ review }) => review);
  // Run ids sort by time.
  const isNewest = published && own.every((review) => review.run < published.run);
  const history = isNewest ? [published, ...own] : own;
  const last = history[0] ?? (renamed && { ...renamed, findings: [], aside: [] });
  if (!last) return snapshot;

  const now = reviewExtentOf(snapshot);
  const sameTree = history.find(({ headTree }) => headTree === now.headTree);
  const sameWorkReviews = [renamed, sameTree].flatMap((other) =>
    other && other !== last ? [other] : [],
  );
  const findings = [
    ...last.findings,
    ...last.aside,
    ...sameWorkReviews.flatMap((other) => other.findings),
  ];
  const changedFiles = changedSince(last, now);
  const lookup = await lookupFor(run, snapshot, findings, changedFiles);
  const statuses = revisit(last, sameWorkReviews, { snapshot, changedFiles, lookup });
  // Another branch's review is worth a mention only if it has left something open here.
  if (history.length === 0 && statuses.open.length === 0) return snapshot;

  const { full, cache } = run.manifest.options;
  const mode =
    full || cache === false ? fullMode("a whole review was asked for") : chooseMode(now, history);
  const related = { earlierRun: last.run, ...mode, ...statuses };
  const { rereview, notes } = await accountForLeftOut(run, snapshot, related, baselines);
  return { ...snapshot, rereview, notes: [...snapshot.notes, ...notes] };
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
