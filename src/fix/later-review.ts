import { join } from "node:path";
import { loadUserConfig } from "../config/user.js";
import type { Change } from "../core/change.js";
import { emitStep } from "../core/progress.js";
import type { Snapshot } from "../core/snapshot.js";
import { changedFiles } from "../git/diff.js";
import { type Difference, differences } from "../git/differences.js";
import { trustedCommit } from "../git/trusted.js";
import { takeSnapshot } from "../run/snapshot/snapshot.js";
import { readJson, writeJson } from "../store/files.js";
import type { ActiveRun } from "../store/runs.js";
import { count } from "../support/text.js";
import { checkBaselinesFile, stepOf, type StoredFixSession } from "./session-files.js";
import type { LaterReview } from "./workflow/effects.js";

/** A loop vouches for every edit since it began, so it also reads those outside the change. */
export async function withHandEdits(
  run: ActiveRun,
  { order }: StoredFixSession,
  review: LaterReview,
): Promise<LaterReview> {
  if (order.mode !== "loop") return review;
  const reviewed = run.snapshot.change.trees.new;
  const since = (old: string): Promise<Difference[]> =>
    differences(run.objects, { old, new: review.trees.new }, { renames: false });
  // An untracked file that lay beside the change is no edit. The first baseline's tree has those.
  const start = (await checkBaselinesFile.read(run))?.first.tree ?? reviewed;
  const edited = [...(await since(start)), ...(await since(reviewed)).filter(({ old }) => old)];
  return { ...review, paths: [...review.paths, ...edited.map(({ path }) => path)] };
}

/** The snapshot of a review of fixes, for the same pipeline as the first. It is taken once. */
export async function laterSnapshot(
  run: ActiveRun,
  session: StoredFixSession,
  review: LaterReview,
): Promise<Snapshot> {
  const path = join(run.directory, "reviews", `${stepOf(session)}.json`);
  const stored = await readJson<Snapshot>(path);
  if (stored) return stored;

  const first = run.snapshot;
  const isWhole = review.extent === "whole";
  const change = await changeOf(run, review);
  emitStep(
    run.invocation,
    `Reviewing ${change.description}: ${count(change.files.length, "file")}`,
  );
  const level = isWhole ? first.settings.level : ("auto" as const);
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
    // A few edits cannot be held to all that the spec asks of the change.
    spec: isWhole ? first.spec : undefined,
    settled: review.settled,
    prompts: first.prompts,
  };
  await writeJson(path, snapshot);
  return snapshot;
}

async function changeOf(run: ActiveRun, { extent, trees, paths }: LaterReview): Promise<Change> {
  const { change } = run.snapshot;
  const inScope = new Set(paths);
  const files = (await changedFiles(run.objects, trees)).filter(({ path }) => inScope.has(path));
  const later = { ...change, trees, files, uncommitted: true, notes: [], leftOut: [] };
  if (extent === "whole") return { ...later, description: "the whole change again" };
  // This kind reads its settings from the base, never from its old tree, which holds the change.
  const baseCommit = trustedCommit(change);
  return { ...later, kind: "unstaged", baseCommit, commits: [], description: "the fixes" };
}
