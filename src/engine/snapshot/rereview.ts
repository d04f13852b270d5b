import type { EarlierReview, Rereview } from "../../core/earlier.js";
import type { Snapshot } from "../../core/snapshot.js";
import { renamesOf } from "../../review/renames.js";
import { changedSince, coverageOf } from "../../review/rereview/handover.js";
import { chooseMode, fullMode } from "../../review/rereview/mode.js";
import { placesIn, revisit } from "../../review/rereview/revisit.js";
import { maskedView } from "../mask.js";
import { loadSources } from "../sources.js";
import { readRecord } from "../store/records.js";
import { type Run, runsOf } from "../store/runs.js";

const MOST_EARLIER_RUNS = 20;
/** Code that left its file is looked for in this many of the files that changed since. */
const MOST_FILES_SEARCHED = 50;

/** Relates a snapshot to its branch's earlier reviews: the store's, else the one on its forge. */
export async function relateToEarlier(
  run: Run,
  snapshot: Snapshot,
  published?: EarlierReview,
): Promise<Rereview | undefined> {
  const stored = await storedReviews(run, snapshot.change.branch);
  // Run ids sort by time.
  const isNewest = published && stored.every((review) => review.run < published.run);
  const history = isNewest ? [published, ...stored] : stored;
  const [earlier] = history;
  if (!earlier) return undefined;

  const now = coverageOf(snapshot);
  const { full, cache } = run.manifest.options;
  const mode =
    full || cache === false ? fullMode("a whole review was asked for") : chooseMode(now, history);
  const findings = [...earlier.findings, ...earlier.aside];
  const changedFiles = changedSince(earlier, now);
  const searched = earlier.findings.length > 0 ? changedFiles.slice(0, MOST_FILES_SEARCHED) : [];
  const files = [...findings.flatMap(placesIn).map(({ file }) => file), ...searched];
  const lookup = await loadSources(
    maskedView(run, snapshot.change.trees),
    renamesOf(snapshot.change),
    files,
  );
  return {
    earlierRun: earlier.run,
    ...mode,
    ...revisit({ snapshot, earlier, changedFiles, lookup }),
  };
}

async function storedReviews(run: Run, branch: string | undefined): Promise<EarlierReview[]> {
  const reviews: EarlierReview[] = [];
  for await (const other of runsOf(run)) {
    const handover = await readRecord(other, "handover");
    if (handover && handover.branch === branch) reviews.push(handover.review);
    if (reviews.length === MOST_EARLIER_RUNS) break;
  }
  return reviews;
}
