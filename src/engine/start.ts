import { isDeepStrictEqual } from "node:util";
import type { Change } from "../core/change.js";
import type { Snapshot } from "../core/snapshot.js";
import { HOST_MODEL } from "../core/task.js";
import { freezeScope } from "../git/scope.js";
import { activate, type ActiveRun } from "./active-run.js";
import { checkReadiness, modeOf, refuseFork } from "./fix/readiness.js";
import { type OpenedPullRequest, openPullRequest } from "./pull-requests/open.js";
import type { Request } from "./request.js";
import { relateToEarlier } from "./snapshot/rereview.js";
import { takeSnapshot } from "./snapshot/snapshot.js";
import { retireFailures } from "./store/answers.js";
import { remove } from "./store/files.js";
import { removeRecord, writeRecord } from "./store/records.js";
import { createRun, type Run, saveManifest } from "./store/runs.js";

/** Begins a run, or takes up the request's earlier one if that is still the same review. */
export async function startRun(request: Request): Promise<ActiveRun> {
  const run = (await resume(request)) ?? (await begin(request));
  announce(run);
  return run;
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

/** Freezes and reads the request's scope. Of the snapshot, nothing is stored. */
export async function examine(run: Run, request: Request): Promise<ActiveRun> {
  const { change, pullRequest, earlier, ...context } = await freeze(run, request);
  const manifest = { ...run.manifest, pullRequest };
  // A run that fixes also runs the project's own checks, as part of its snapshot.
  if (modeOf(manifest.options)) refuseFork({ manifest });
  const snapshot = await takeSnapshot({ ...run, manifest }, change, request.user, context);
  const rereview = await relateToEarlier(run, snapshot, earlier);
  return { ...run, manifest, snapshot: { ...snapshot, rereview } };
}

async function begin(request: Request): Promise<ActiveRun> {
  const created = await createRun(request, request.options);
  try {
    const run = await examine(created, request);
    await checkReadiness(run);
    await saveManifest(run);
    await writeRecord(run, "snapshot", run.snapshot);
    return run;
  } catch (error) {
    await remove(created.directory);
    throw error;
  }
}

async function resume(request: Request): Promise<ActiveRun | undefined> {
  if (!request.earlier) return undefined;
  const run = await activate(request.earlier);
  if (!(await isSameReview(run, request))) {
    const message = `The change or the options differ from those of run ${run.id}, so this is a new run.`;
    request.invocation.onProgress?.({ type: "warning", message });
    return undefined;
  }
  if (needsFreshChecks(run)) return undefined;
  await retireFailures(run);
  const { failOn = run.snapshot.settings.failOn, allowIncomplete = false } = request.options;
  const snapshot = {
    ...run.snapshot,
    settings: { ...run.snapshot.settings, failOn, allowIncomplete },
  };
  const resumed = { ...run, snapshot, manifest: { ...run.manifest, options: request.options } };
  const { resumeSitting } = await import("./fix/sittings.js");
  if (!(await resumeSitting(resumed))) {
    await checkReadiness(resumed);
    await removeRecord(resumed, "report");
  }
  await writeRecord(resumed, "snapshot", snapshot);
  await saveManifest(resumed);
  return resumed;
}

/** A check's result is part of the snapshot, so only a new run retries it. The cache pays the rest. */
function needsFreshChecks({ manifest: { options }, snapshot }: ActiveRun): boolean {
  const wouldLoseWork = options.model === HOST_MODEL || options.fix || options.loop;
  return !wouldLoseWork && snapshot.checks.some(({ status }) => status === "error");
}

async function isSameReview(run: ActiveRun, request: Request): Promise<boolean> {
  const before = run.manifest.options;
  const now = request.options;
  const shaping = [
    "model",
    "level",
    "paths",
    "spec",
    "focus",
    "trustConfig",
    "debt",
    "advisories",
    "allowCommands",
  ] as const;
  if (shaping.some((name) => JSON.stringify(before[name]) !== JSON.stringify(now[name])))
    return false;
  const { hasFixingLeft } = await import("./fix/sittings.js");
  // A run that fixes has changed the working tree itself, and a patch's text is not kept.
  const fixes = before.fix || before.loop || (await hasFixingLeft(run));
  if (fixes && isDeepStrictEqual(now.scope, before.scope)) return true;
  if (before.scope?.kind === "patch" && now.scope === before.scope) return true;
  const { trees } = (await freeze(run, request)).change;
  return trees.old === run.snapshot.change.trees.old && trees.new === run.snapshot.change.trees.new;
}

function announce({ id, snapshot, invocation: { onProgress } }: ActiveRun): void {
  const { change, fileSet } = snapshot;
  onProgress?.({
    type: "scope",
    run: id,
    description: change.description,
    files: change.files.length,
  });
  for (const message of warningsOf(snapshot)) onProgress?.({ type: "warning", message });
  if (fileSet.broken) onProgress?.({ type: "warning", message: fileSet.broken });
}

/** Hostile text is pointed out before any model is given it. */
function warningsOf({ checks, settings }: Snapshot): string[] {
  if (!settings.model) return [];
  return checks
    .filter(({ id }) => id.startsWith("INJ-"))
    .flatMap(({ id, hits }) =>
      hits.map(({ file, line, summary }) => `${id} at ${file}:${line}: ${summary}`),
    );
}
