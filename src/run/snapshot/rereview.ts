import type { ReviewBaseline } from "../../core/baseline.js";
import type { Change } from "../../core/change.js";
import type { Finding } from "../../core/finding.js";
import type { Snapshot } from "../../core/snapshot.js";
import { renamesOf } from "../../review/anchor.js";
import type { SourceLookup } from "../../review/answers/quote.js";
import { changedSince, chooseMode, coverageOf, fullMode } from "../../review/rereview/baseline.js";
import { MAX_FILES_SEARCHED, placesIn } from "../../review/rereview/locate.js";
import { revisit } from "../../review/rereview/revisit.js";
import { baselineFile, type Handover } from "../../store/run-files.js";
import { type Run, runsOf } from "../../store/runs.js";
import { maskedView } from "../trees/mask.js";
import { loadSources } from "../trees/sources.js";
import { accountForLeftOut } from "./left-out.js";

const MAX_EARLIER_RUNS = 20;

interface History {
  /** The reviews of this branch, newest first. */
  handovers: Handover[];
  /** A later one from the same base, before the user made a branch or detached HEAD. */
  renamed?: ReviewBaseline;
}

/** Relates a snapshot to its branch's earlier reviews: the store's, else the one on its forge. */
export async function relateToEarlier(
  run: Run,
  snapshot: Snapshot,
  published?: ReviewBaseline,
): Promise<Snapshot> {
  const { handovers, renamed } = await storedReviews(run, snapshot.change);
  const own = handovers.map(({ review }) => review);
  // Run ids sort by time.
  const isNewest = published && own.every((review) => review.run < published.run);
  const history = isNewest ? [published, ...own] : own;
  const last = history[0] ?? (renamed && { ...renamed, findings: [], aside: [] });
  if (!last) return snapshot;

  const now = coverageOf(snapshot);
  const sameTree = history.find(({ headTree }) => headTree === now.headTree);
  const twins = [renamed, sameTree].flatMap((twin) => (twin && twin !== last ? [twin] : []));
  const findings = [...last.findings, ...last.aside, ...twins.flatMap((twin) => twin.findings)];
  const changedFiles = changedSince(last, now);
  const lookup = await lookupFor(run, snapshot.change, findings, changedFiles);
  const fates = revisit(last, twins, { snapshot, changedFiles, lookup });
  // Another branch's review is worth a mention only if it has left something open here.
  if (history.length === 0 && fates.open.length === 0) return snapshot;

  const { full, cache } = run.manifest.options;
  const mode =
    full || cache === false ? fullMode("a whole review was asked for") : chooseMode(now, history);
  const related = { earlierRun: last.run, ...mode, ...fates };
  const { rereview, notes } = await accountForLeftOut(run, snapshot, related, handovers);
  return { ...snapshot, rereview, notes: [...snapshot.notes, ...notes] };
}

async function storedReviews(run: Run, { branch, trees }: Change): Promise<History> {
  const history: History = { handovers: [] };
  for await (const other of runsOf(run)) {
    const handover = await baselineFile.read(other);
    if (!handover) continue;
    const { review } = handover;
    if (handover.branch === branch) history.handovers.push(handover);
    else if (history.handovers.length === 0 && review.baseTree === trees.old) {
      history.renamed ??= review;
    }
    if (history.handovers.length === MAX_EARLIER_RUNS) break;
  }
  return history;
}

function lookupFor(
  run: Run,
  change: Change,
  findings: Finding[],
  changedFiles: string[],
): Promise<SourceLookup> {
  const cited = findings.flatMap(placesIn).map(({ file }) => file);
  const searched = findings.length > 0 ? changedFiles.slice(0, MAX_FILES_SEARCHED) : [];
  return loadSources(maskedView(run, change.trees), renamesOf(change), [...cited, ...searched]);
}
