// Starts a new run or resumes an earlier one, and stores its snapshot.
import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Change } from "../../core/change.js";
import { isInjectionCheck } from "../../core/check.js";
import { emitWarning } from "../../core/progress.js";
import type { Snapshot } from "../../core/snapshot.js";
import { HOST_MODEL } from "../../core/task.js";
import { checkReadiness, modeOf, refuseFork } from "../../fix/readiness.js";
import { withOpenReader } from "../../git/cat-file.js";
import { readHead } from "../../git/revisions.js";
import { freezeScope, type KnownState } from "../../git/scopes/scope.js";
import { readStatus, type StatusEntry } from "../../git/status.js";
import { blockedBase } from "../../store/blocked-base.js";
import { type OpenedPullRequest, openPullRequest } from "../../pull-requests/open.js";
import { namesIssue, readNamedIssue, withClosedIssues } from "../../pull-requests/issues.js";
import type { Request } from "../../run/request.js";
import { relateToEarlier } from "../../run/snapshot/rereview.js";
import { type SnapshotContext, takeSnapshot } from "../../run/snapshot/snapshot.js";
import { readSpecFile } from "../../run/snapshot/spec.js";
import { retireFailures } from "../../store/answers.js";
import { remove } from "../../store/files.js";
import {
  type ActiveRun,
  createRun,
  loadSnapshot,
  type Run,
  saveManifest,
} from "../../store/runs.js";
import { recoverFromCrash } from "../../store/worktree/journal.js";
import { UsageError } from "../../support/errors.js";
import { reportFile, snapshotFile } from "../../store/run-files.js";
import { maskForRun } from "../../run/trees/mask.js";

/** Starts a run, or resumes the request's earlier one if the change and options are the same. */
export async function startRun(request: Request): Promise<ActiveRun> {
  // Roll back the edits of a fix batch that crashed, so that they are not reviewed as the user's.
  await recoverFromCrash(request);
  const run = (await resume(request)) ?? (await begin(request));
  announce(run);
  return run;
}

async function begin(request: Request): Promise<ActiveRun> {
  const created = await createRun(request, request.options);
  try {
    const run = await buildSnapshot(created, request);
    await checkReadiness(run);
    await saveManifest(run);
    await snapshotFile.write(run, run.snapshot);
    return run;
  } catch (error) {
    await remove(created.directory);
    throw error;
  }
}

function announce({ id, snapshot, invocation }: ActiveRun): void {
  const { change, fileSet } = snapshot;
  invocation.onProgress?.({
    type: "scope",
    run: id,
    description: change.description,
    files: change.files.length,
  });
  for (const message of warningsOf(snapshot)) emitWarning(invocation, message);
  if (fileSet.broken) emitWarning(invocation, fileSet.broken);
}

/** Warns of suspected prompt injection before the text is sent to a model. */
function warningsOf({ checks, settings }: Snapshot): string[] {
  if (!settings.model) return [];
  return checks
    .filter(({ id }) => isInjectionCheck(id))
    .flatMap(({ id, hits }) =>
      hits.map(({ file, line, summary }) => `${id} at ${file}:${line}: ${summary}`),
    );
}

/** The options that the snapshot depends on. The others may change when a run is resumed. */
const SNAPSHOT_OPTIONS = [
  "model",
  "level",
  "paths",
  "spec",
  "focus",
  "full",
  "trustConfig",
  "debt",
  "advisories",
  "allowCommands",
] as const;

/** Resumes the request's earlier run. Returns `undefined` if a new run is needed. */
export async function resume(request: Request): Promise<ActiveRun | undefined> {
  if (!request.earlier) return undefined;
  const run = await loadSnapshot(request.earlier);
  const isSame = await isSameReview(run, request);
  if (isSame && !needsFreshChecks(run)) return reopen(run, request);

  // The manifest does not keep a patch's text, so a new run would review an empty patch and pass.
  if (inheritsPatch(run, request)) {
    throw new UsageError(
      `Run ${run.id} cannot go on as it was, and the text of its patch is not kept.`,
      "Give --patch again.",
    );
  }
  if (!isSame) {
    const message = `The change or the options differ from those of run ${run.id}, so this is a new run.`;
    emitWarning(request.invocation, message);
  }
  return undefined;
}

async function reopen(run: ActiveRun, { options }: Request): Promise<ActiveRun> {
  const { settings } = run.snapshot;
  const { failOn = settings.failOn, allowIncomplete = false } = options;
  // The new gate settings and options replace the stored ones: both files are written below.
  const snapshot = { ...run.snapshot, settings: { ...settings, failOn, allowIncomplete } };
  const resumed = { ...run, snapshot, manifest: { ...run.manifest, options } };
  await retireFailures(resumed);
  const { resumeFixSession } = await import("../../fix/session.js");
  if (!(await resumeFixSession(resumed))) {
    await checkReadiness(resumed);
    await reportFile.remove(resumed);
  }
  await snapshotFile.write(resumed, snapshot);
  await saveManifest(resumed);
  return resumed;
}

async function isSameReview(run: ActiveRun, request: Request): Promise<boolean> {
  const before = run.manifest.options;
  const now = request.options;
  if (SNAPSHOT_OPTIONS.some((name) => !isDeepStrictEqual(before[name], now[name]))) return false;

  const { hasFixingLeft } = await import("../../fix/session.js");
  // A run that fixes edits the working tree itself, so comparing trees would always show a change.
  // The same goes for its spec, which it may have asked the user to annotate.
  const fixes = before.fix || before.loop || (await hasFixingLeft(run));
  if (fixes && isDeepStrictEqual(now.scope, before.scope)) return true;
  if (await hasSpecChanged(run)) return false;
  if (inheritsPatch(run, request)) return true;
  const { change } = await freeze(run, request);
  return isDeepStrictEqual(change.trees, run.snapshot.change.trees);
}

/** False if the spec came from a pipe or its file is gone: the run then keeps its stored text. */
async function hasSpecChanged(run: ActiveRun): Promise<boolean> {
  const { manifest, invocation, snapshot } = run;
  const { spec } = manifest.options;
  if (!spec) return false;
  const stats = await stat(resolve(invocation.cwd, spec)).catch(() => undefined);
  if (!namesIssue(spec) && !stats?.isFile()) return false;
  const { text } = await maskForRun(await readNamedSpec(run, spec), run);
  return text !== snapshot.spec?.text;
}

function readNamedSpec(run: Run, name: string): Promise<NonNullable<Snapshot["spec"]>> {
  return namesIssue(name)
    ? readNamedIssue(run.objects, name, run.manifest.pullRequest)
    : readSpecFile(run.invocation.cwd, name);
}

function inheritsPatch({ manifest }: Run, { options }: Request): boolean {
  return options.scope?.kind === "patch" && options.scope === manifest.options.scope;
}

/**
 * Whether a check failed to run. Check results are part of the snapshot, so only a new run can
 * retry one. That is cheap, since model answers are cached, but host answers and fixes would be
 * lost.
 */
function needsFreshChecks({ manifest: { options }, snapshot }: ActiveRun): boolean {
  const wouldLoseWork = options.model === HOST_MODEL || options.fix || options.loop;
  return !wouldLoseWork && snapshot.checks.some(({ status }) => status === "error");
}

/** Freezes the request's scope and takes its snapshot, without storing the snapshot. */
export function buildSnapshot(run: Run, request: Request): Promise<ActiveRun> {
  // In a large repository this is slow, so git starts on it now. Whatever needs it reports a failure.
  const status = readStatus(run.repository);
  status.catch(() => {});
  return withOpenReader(run.objects, () => snapshotOf(run, request, status));
}

async function snapshotOf(
  run: Run,
  request: Request,
  status: Promise<StatusEntry[]>,
): Promise<ActiveRun> {
  const head = await readHead(run.objects);
  const known = { head, status: () => status };
  const { change, pullRequest, earlier, ...context } = await freeze(run, request, known);
  const manifest = { ...run.manifest, pullRequest, checkedOut: head.branch };
  // Refuse a fork now, because a run that fixes executes the project's checks during its snapshot.
  if (modeOf(manifest.options)) refuseFork({ manifest });
  const opened = { ...run, manifest };
  const specified = await withSpecSources(opened, { ...context, status });
  const snapshot = await takeSnapshot(opened, change, request.user, specified);
  return { ...run, manifest, snapshot: await relateToEarlier(run, snapshot, earlier) };
}

/** Adds the spec that the options name, or else the issues that the pull request closes. */
async function withSpecSources(run: Run, context: SnapshotContext): Promise<SnapshotContext> {
  const { options, pullRequest } = run.manifest;
  if (options.spec) return { ...context, spec: await readNamedSpec(run, options.spec) };
  if (!pullRequest || !context.description) return context;
  const closed = await withClosedIssues(pullRequest, context.description, run.invocation);
  return { ...context, ...closed, notes: [...(context.notes ?? []), ...closed.notes] };
}

/** Freezes the request's scope into two git trees in the run's object store. */
async function freeze(
  run: Run,
  { options, invocation }: Request,
  known: KnownState = {},
): Promise<Partial<OpenedPullRequest> & { change: Change }> {
  const opened = await openPullRequest(run.objects, { ...options, ...invocation });
  if (opened) return opened;
  const { scope = { kind: "auto" }, paths = [] } = options;
  if (scope.kind === "pr") throw new Error("The pull request was not opened");
  const change = await freezeScope(run.objects, scope, paths, {
    ...known,
    blockedBase: (branch) => blockedBase(run, branch, run.id),
  });
  return { change };
}

/** Calls `work` with a temporary run, for commands that only inspect a change. */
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
