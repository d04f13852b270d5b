// Takes the snapshot for a review that follows fixes.
import { loadUserConfig } from "../config/user.js";
import type { Change } from "../core/change.js";
import { emitStep } from "../core/progress.js";
import type { Snapshot } from "../core/snapshot.js";
import { changedFiles } from "../git/diff.js";
import { type Difference, differences } from "../git/differences.js";
import { trustedCommit } from "../git/trusted-settings.js";
import { takeSnapshot } from "../run/snapshot/snapshot.js";
import { laterSnapshotFile } from "../store/run-files.js";
import type { ActiveRun } from "../store/runs.js";
import { count } from "../support/text.js";
import { checkBaselinesFile, stepOf, type StoredFixSession } from "./session-files.js";
import type { LaterReview } from "./workflow/effects.js";

/**
 * A loop answers for every edit made since it began, so its reviews also cover files outside the
 * change.
 */
export async function withHandEdits(
  run: ActiveRun,
  { order: request }: StoredFixSession,
  review: LaterReview,
): Promise<LaterReview> {
  if (request.mode !== "loop") return review;
  const reviewed = run.snapshot.change.trees.new;
  const since = (old: string): Promise<Difference[]> =>
    differences(run.objects, { old, new: review.trees.new }, { renames: false });
  // An untracked file that was there from the start is not an edit. The tree of the first check
  // baseline includes such files.
  const start = (await checkBaselinesFile.read(run))?.first.tree ?? reviewed;
  const edited = [...(await since(start)), ...(await since(reviewed)).filter(({ old }) => old)];
  return { ...review, paths: [...review.paths, ...edited.map(({ path }) => path)] };
}

/**
 * Builds a snapshot for the ordinary review pipeline. It is stored, so each step takes it only
 * once.
 */
export async function laterSnapshot(
  run: ActiveRun,
  session: StoredFixSession,
  review: LaterReview,
): Promise<Snapshot> {
  const file = laterSnapshotFile(stepOf(session));
  const stored = await file.read(run);
  if (stored) return stored;

  const first = run.snapshot;
  const isWhole = review.extent === "whole";
  const change = await changeOf(run, review);
  emitStep(
    run.invocation,
    `Reviewing ${change.description}: ${count(change.files.length, "file")}`,
  );
  // `auto` chooses low or medium, and a review of the fixes must go no deeper than the first did.
  const isShallow = ["inline", "low"].includes(first.settings.level);
  const level = isWhole || isShallow ? first.settings.level : ("auto" as const);
  const taken = await takeSnapshot(
    run,
    change,
    await loadUserConfig(run.invocation.env),
    { dismissals: first.memory.dismissals },
    { ...run.manifest.options, level, spec: undefined },
  );
  const snapshot: Snapshot = {
    ...taken,
    settings: { ...first.settings, ...session.answerers, level: taken.settings.level },
    // A review of a few edits must not expect them to satisfy the whole spec.
    spec: isWhole ? first.spec : undefined,
    settled: review.settled,
    prompts: first.prompts,
  };
  await file.write(run, snapshot);
  return snapshot;
}

async function changeOf(run: ActiveRun, { extent, trees, paths }: LaterReview): Promise<Change> {
  const { change } = run.snapshot;
  const inScope = new Set(paths);
  const files = (await changedFiles(run.objects, trees)).filter(({ path }) => inScope.has(path));
  const later = { ...change, trees, files, uncommitted: true, notes: [], leftOut: [] };
  if (extent === "whole") return { ...later, description: "the whole change again" };
  // An `unstaged` change reads its settings from the base commit. They must not come from its old
  // tree, which already contains the author's change.
  const baseCommit = trustedCommit(change);
  return { ...later, kind: "unstaged", baseCommit, commits: [], description: "the fixes" };
}
