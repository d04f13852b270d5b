import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { UsageError } from "../../core/errors.js";
import { HOST_MODEL } from "../../core/task.js";
import { activate, type ActiveRun } from "./active-run.js";
import { freeze } from "./examine.js";
import { checkReadiness } from "../fix/readiness.js";
import type { Request } from "./request.js";
import { readSpecFile } from "../snapshot/spec.js";
import { retireFailures } from "../store/answers.js";
import { removeRecord, writeRecord } from "../store/records.js";
import { type Run, saveManifest } from "../store/runs.js";
import { maskStrings } from "../trees/mask.js";

/** The options that went into the snapshot. The others can change in the middle of a run. */
const SHAPING = [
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

/** Takes up the request's earlier run. Gives `undefined` where a new run is needed. */
export async function resume(request: Request): Promise<ActiveRun | undefined> {
  if (!request.earlier) return undefined;
  const run = await activate(request.earlier);
  const isSame = await isSameReview(run, request);
  if (isSame && !needsFreshChecks(run)) return reopen(run, request);

  // Going on would review the empty patch of the manifest, and pass.
  if (inheritsPatch(run, request)) {
    throw new UsageError(
      `Run ${run.id} cannot go on as it was, and the text of its patch is not kept.`,
      "Give --patch again.",
    );
  }
  if (!isSame) {
    const message = `The change or the options differ from those of run ${run.id}, so this is a new run.`;
    request.invocation.onProgress?.({ type: "warning", message });
  }
  return undefined;
}

async function reopen(run: ActiveRun, { options }: Request): Promise<ActiveRun> {
  await retireFailures(run);
  const { settings } = run.snapshot;
  const { failOn = settings.failOn, allowIncomplete = false } = options;
  const snapshot = { ...run.snapshot, settings: { ...settings, failOn, allowIncomplete } };
  const resumed = { ...run, snapshot, manifest: { ...run.manifest, options } };
  const { resumeSitting } = await import("../fix/sittings.js");
  if (!(await resumeSitting(resumed))) {
    await checkReadiness(resumed);
    await removeRecord(resumed, "report");
  }
  await writeRecord(resumed, "snapshot", snapshot);
  await saveManifest(resumed);
  return resumed;
}

async function isSameReview(run: ActiveRun, request: Request): Promise<boolean> {
  const before = run.manifest.options;
  const now = request.options;
  if (SHAPING.some((name) => !isDeepStrictEqual(before[name], now[name]))) return false;

  const { hasFixingLeft } = await import("../fix/sittings.js");
  // A run that fixes has changed the working tree itself, so its trees say nothing. Nor does its
  // spec, which it may have asked the user to annotate.
  const fixes = before.fix || before.loop || (await hasFixingLeft(run));
  if (fixes && isDeepStrictEqual(now.scope, before.scope)) return true;
  if (await hasSpecChanged(run)) return false;
  if (inheritsPatch(run, request)) return true;
  const { change } = await freeze(run, request);
  return isDeepStrictEqual(change.trees, run.snapshot.change.trees);
}

/** Where the spec came from a pipe, or its file has gone, the run goes on with the text it has. */
async function hasSpecChanged(run: ActiveRun): Promise<boolean> {
  const { manifest, invocation, snapshot } = run;
  const { spec } = manifest.options;
  if (!spec) return false;
  const stats = await stat(resolve(invocation.cwd, spec)).catch(() => undefined);
  if (!stats?.isFile()) return false;
  const { text } = await maskStrings(await readSpecFile(invocation.cwd, spec), run);
  return text !== snapshot.spec?.text;
}

function inheritsPatch({ manifest }: Run, { options }: Request): boolean {
  return options.scope?.kind === "patch" && options.scope === manifest.options.scope;
}

/** A check's result is part of the snapshot, so only a new run retries it. The cache pays the rest. */
function needsFreshChecks({ manifest: { options }, snapshot }: ActiveRun): boolean {
  const wouldLoseWork = options.model === HOST_MODEL || options.fix || options.loop;
  return !wouldLoseWork && snapshot.checks.some(({ status }) => status === "error");
}
