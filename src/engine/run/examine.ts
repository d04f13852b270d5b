import type { Change } from "../../core/change.js";
import { freezeScope } from "../../git/scope.js";
import type { ActiveRun } from "./active-run.js";
import { modeOf, refuseFork } from "../fix/readiness.js";
import { type OpenedPullRequest, openPullRequest } from "../pull-requests/open.js";
import type { Request } from "./request.js";
import { relateToEarlier } from "../snapshot/rereview.js";
import { takeSnapshot } from "../snapshot/snapshot.js";
import { remove } from "../store/files.js";
import { createRun, type Run } from "../store/runs.js";

/** Freezes and reads the request's scope. Of the snapshot, nothing is stored. */
export async function examine(run: Run, request: Request): Promise<ActiveRun> {
  const { change, pullRequest, earlier, ...context } = await freeze(run, request);
  const manifest = { ...run.manifest, pullRequest };
  // A run that fixes also runs the project's own checks, as part of its snapshot.
  if (modeOf(manifest.options)) refuseFork({ manifest });
  const snapshot = await takeSnapshot({ ...run, manifest }, change, request.user, context);
  return { ...run, manifest, snapshot: await relateToEarlier(run, snapshot, earlier) };
}

/** Freezes the request's scope into the run's objects. */
export async function freeze(
  run: Run,
  { options, invocation }: Request,
): Promise<Partial<OpenedPullRequest> & { change: Change }> {
  const opened = await openPullRequest(run.objects, { ...options, ...invocation });
  if (opened) return opened;
  const { scope = { kind: "auto" }, paths = [] } = options;
  if (scope.kind === "pr") throw new Error("The pull request was not opened");
  return { change: await freezeScope(run.objects, scope, paths) };
}

/** Lends a run that is never stored, to a command that only looks at a change. */
export async function withScratchRun<T>(
  request: Request,
  work: (run: Run) => Promise<T>,
): Promise<T> {
  const run = await createRun(request, request.options);
  try {
    return await work(run);
  } finally {
    await remove(run.directory);
  }
}
