import { UsageError } from "../../core/errors.js";
import type { Finding } from "../../core/finding.js";
import { unique } from "../../core/lists.js";
import type { Invocation, ReviewOptions } from "../../core/options.js";
import type { Report } from "../../core/report.js";
import { HOST_MODEL } from "../../core/task.js";
import { listSome } from "../../core/text.js";
import type { Docket, Order } from "../../fix/docket.js";
import { chosen, hasStoredPatch } from "../../fix/rulings.js";
import { advanceSitting } from "../../fix/sitting.js";
import { activate, type ActiveRun } from "../run/active-run.js";
import { connect } from "../run/connect.js";
import { drive } from "../run/driver.js";
import { continueHosted } from "../host/host.js";
import { nextStep } from "../run/next.js";
import { openRequest, type Request } from "../run/request.js";
import { readRecord, writeRecord } from "../store/records.js";
import { openRun } from "../store/runs.js";
import { withJournal } from "./journal.js";
import {
  commandsFor,
  meansOf,
  refuseFork,
  requireOwnWorktree,
  requireTreeOnDisk,
} from "./readiness.js";
import type { SittingRecord } from "./record.js";
import { warn } from "./site.js";
import { beginSitting, standingDocket } from "./sittings.js";

export interface FixOptions {
  /** This worktree's latest by default. */
  run?: string;
  /** Every open finding by default. */
  ids?: string[];
  /** Only the findings whose fix changes no logic. */
  safe?: boolean;
}

type ModelOptions = Pick<ReviewOptions, "model" | "baseUrl" | "contextWindow" | "timeout">;

const MOST_LISTED = 10;

/** Fixes findings of a stored run. It has no report yet while a host has tasks to answer. */
export async function fixStored(
  where: Partial<Invocation> & ModelOptions,
  options: FixOptions,
): Promise<{ run: ActiveRun; report?: Report }> {
  const asked = await openRequest(where);
  const stored = await activate(await openRun(asked, options.run));
  refuseFork(stored);
  requireOwnWorktree(stored);
  const request = withRunsModel(asked, stored, where);
  // The review's own options stay behind, so that its report is not published a second time.
  const run = { ...stored, manifest: { ...stored.manifest, options: request.options } };
  const isHosted = request.options.model === HOST_MODEL;

  const models = await withJournal(run, async () => {
    const docket = await openDocket(run);
    const findings = select(docket, options);
    if (findings.length === 0) warn(run, `No ${options.safe ? "safe " : ""}finding awaits a fix.`);
    const commands = await commandsFor(run, "fix");
    const { model } = request.options;
    if (!model) requireStoredPatch(findings);
    // Stored patches need no key, so a model that cannot be reached does not hold them up.
    const isNeeded = !findings.every(hasStoredPatch);
    const connected = isNeeded && !isHosted ? await connect(request) : undefined;
    const ids = options.ids?.length || options.safe ? findings.map(({ id }) => id) : undefined;
    const hasModel = isNeeded && model !== undefined;
    const order: Order = { mode: "fix", ids, hasModel, ...meansOf(commands) };
    const tree = await requireTreeOnDisk(run, docket);
    const waiting = await sittingThatAwaitsHost(run);
    if (waiting && isHosted) {
      await writeRecord(run, "sitting", { ...waiting, queued: [...(waiting.queued ?? []), order] });
      return undefined;
    }
    if (waiting) requireTakenOver(waiting, docket, findings);
    await beginSitting(run, {
      order,
      opening: { ...docket, tree },
      commands,
      answerers: { model, models: isHosted ? {} : request.user.models },
    });
    return connected;
  });
  if (!isHosted) return { run, ...(await drive(run, models, () => nextStep(run))) };
  await continueHosted(run);
  return { run, report: await readRecord(run, "report") };
}

/** The flag first, then whoever answered the review, then the user's usual model. */
function withRunsModel(request: Request, { manifest }: ActiveRun, given: ModelOptions): Request {
  const { model, baseUrl, contextWindow, timeout, trustConfig, cache } = manifest.options;
  const isInherited = given.model === undefined && model !== undefined;
  const endpoint = isInherited || given.model === model ? { baseUrl, contextWindow } : {};
  const options = { ...endpoint, timeout, trustConfig, cache, ...request.options };
  return { ...request, options: isInherited ? { ...options, model } : options };
}

async function openDocket(run: ActiveRun): Promise<Docket> {
  const docket = await standingDocket(run);
  if (docket) return docket;
  const isHosted = run.manifest.options.model === HOST_MODEL;
  throw new UsageError(
    `The review of run ${run.id} has not ended.`,
    isHosted ? "`inquest host next` goes on with it." : "`inquest --resume` goes on with it.",
  );
}

function select(docket: Docket, { ids = [], safe }: FixOptions): Finding[] {
  const { findings, run } = docket.report;
  const named = ids.map((id) => id.toUpperCase());
  const all = findings.map(({ id }) => id);
  const unknown = named.filter((id) => !all.includes(id));
  if (unknown.length > 0) {
    const known = listSome(all, MOST_LISTED) || "none";
    throw new UsageError(`Run ${run} has no finding ${listSome(unknown)}.`, `It has ${known}.`);
  }
  return chosen(docket, { mode: "fix", ids: named.length > 0 ? named : undefined }).filter(
    (finding) => finding.outcome !== "fixed" && (!safe || finding.safe),
  );
}

/** An agent may be at work on such a sitting's tasks, and a new sitting would orphan them. */
async function sittingThatAwaitsHost(run: ActiveRun): Promise<SittingRecord | undefined> {
  const sitting = await readRecord(run, "sitting");
  const isOpen = sitting?.answerers.model === HOST_MODEL && advanceSitting(sitting).need;
  return isOpen ? sitting : undefined;
}

/** Another model may take a host's work over, but only all of it. */
function requireTakenOver(waiting: SittingRecord, docket: Docket, findings: Finding[]): void {
  const awaited = [waiting.order, ...(waiting.queued ?? [])]
    .flatMap((order) => chosen(docket, order))
    .filter(({ outcome }) => outcome !== "fixed");
  const left = unique(awaited.filter((finding) => !findings.includes(finding)).map(({ id }) => id));
  if (left.length === 0) return;
  const all = unique([...left, ...findings.map(({ id }) => id)]).join(" ");
  throw new UsageError(
    `A host has yet to finish with ${listSome(left)}.`,
    `Go on with \`inquest host next\`, or give the model all of the work: \`inquest fix ${all} --model <name>\`.`,
  );
}

function requireStoredPatch(findings: Finding[]): void {
  const [first] = findings;
  if (!first || findings.some(hasStoredPatch)) return;
  throw new UsageError(
    `${first.id} has no stored patch, and no model is named to write one.`,
    "Add --model, or let your coding agent do it: `inquest host start --fix`.",
  );
}
