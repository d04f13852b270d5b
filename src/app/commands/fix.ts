// `inquest fix` and `inquest prove`: work on the findings of a stored run.
import type { Finding } from "../../core/finding.js";
import type { Invocation, ReviewOptions } from "../../core/options.js";
import { emitWarning } from "../../core/progress.js";
import type { Report } from "../../core/report.js";
import { HOST_MODEL } from "../../core/task.js";
import { requireTestRunners } from "../../fix/apply/proof.js";
import {
  commandsFor,
  availableCommands,
  refuseFork,
  requireOwnWorktree,
  treeToWorkOn,
} from "../../fix/readiness.js";
import { fixSessionFile, type StoredFixSession } from "../../fix/session-files.js";
import { beginFixSession, currentFixState, type SessionSetup } from "../../fix/session.js";
import { needsNoFixer, requestedFindings } from "../../fix/workflow/rulings.js";
import { advanceFixSession } from "../../fix/workflow/session.js";
import { type FixRequest, type FixState, isProvable } from "../../fix/workflow/state.js";
import { drive } from "../../run/driver.js";
import { connectModels } from "../../run/connect-models.js";
import { inheritModel, openRequest, type Request } from "../../run/request.js";
import type { ActiveRun } from "../../store/runs.js";
import { withJournal } from "../../store/worktree/journal.js";
import { UsageError } from "../../support/errors.js";
import { idsOf, unique } from "../../support/lists.js";
import { listSome } from "../../support/text.js";
import { continueHosted } from "../host/host.js";
import { nextStep } from "../review/step.js";
import { reportFile } from "../../store/run-files.js";
import { namedFindings } from "./named-findings.js";
import { type FixTarget, runToFix } from "./run-to-fix.js";

interface FixOptions extends FixTarget, Pick<FixRequest, "keepTests" | "widen"> {
  /** Only reproduces the findings, and leaves the working tree alone. */
  prove?: boolean;
  /** Only the findings whose fix changes no logic. */
  safe?: boolean;
}

type ModelOptions = Pick<
  ReviewOptions,
  "model" | "baseUrl" | "contextWindow" | "effort" | "timeout"
>;

/** Fixes or proves findings of a stored run. Returns no report while a host has tasks to answer. */
export async function fixStored(
  where: Partial<Invocation> & ModelOptions & Pick<ReviewOptions, "sandbox">,
  given: FixOptions,
): Promise<{ run: ActiveRun; report?: Report }> {
  const asked = await openRequest(where);
  const { run: stored, ids: named } = await runToFix(asked, given);
  const options = { ...given, ids: named };
  refuseFork(stored);
  requireOwnWorktree(stored);
  const request = withInheritedOptions(asked, stored, where);
  // Fixing runs under this command's options, not the review's, so that the report is not published
  // again. This copy of the manifest is never saved.
  const run = { ...stored, manifest: { ...stored.manifest, options: request.options } };
  const isHosted = request.options.model === HOST_MODEL;

  const { keepTests, widen } = options;
  const mode = options.prove ? "prove" : "fix";

  const models = await withJournal(run, async () => {
    const state = await openFixState(run);
    const findings = select(run, state, mode, options);
    checkSelection(run, findings, options);
    const commands = await commandsFor(run, mode);
    const { model } = request.options;
    // A finding that is routed to the spec is closed with no edit, and so needs no model or test.
    const toEdit = findings.filter(
      ({ triage }) => options.prove || triage?.decision !== "route-spec",
    );
    const unwritten = toEdit.filter((finding) => !needsNoFixer(options, finding));
    if (!model && unwritten.length === findings.length) requireModel(findings, mode);
    // Stored patches need no model, so a missing API key must not stop them from being applied.
    const isNeeded = unwritten.length > 0;
    const connected = isNeeded && !isHosted ? await connectModels(request) : undefined;
    const ids = options.ids?.length || options.safe ? idsOf(findings) : undefined;
    const hasModel = isNeeded && model !== undefined;
    const order: FixRequest = {
      mode,
      ids,
      keepTests,
      widen,
      hasModel,
      ...availableCommands(commands),
    };
    const tree = await treeToWorkOn(run, mode, state);
    await requireTestRunners({ run, commands }, tree, filesToProve(toEdit));
    const answerers = { model, models: isHosted ? {} : request.user.models };
    await beginOrQueue(run, { order, opening: { ...state, tree }, commands, answerers }, findings);
    return connected;
  });
  if (!isHosted) return { run, ...(await drive(run, models, () => nextStep(run))) };
  await continueHosted(run);
  return { run, report: await reportFile.read(run) };
}

/** A host that still has tasks to answer gets the request after them. */
async function beginOrQueue(
  run: ActiveRun,
  setup: SessionSetup,
  findings: Finding[],
): Promise<void> {
  const waiting = await sessionAwaitingHost(run);
  if (waiting && setup.answerers.model === HOST_MODEL) {
    const queued = [...(waiting.queued ?? []), setup.order];
    return fixSessionFile.write(run, { ...waiting, queued, sandbox: run.manifest.options.sandbox });
  }
  if (waiting) requireTakenOver(waiting, setup, findings);
  await beginFixSession(run, setup);
}

/** The model is the flag's, else the review's, else the user's default. */
function withInheritedOptions(request: Request, run: ActiveRun, given: ModelOptions): Request {
  const { timeout, trustConfig, cache, sandbox } = run.manifest.options;
  const options = {
    timeout,
    trustConfig,
    cache,
    sandbox,
    ...request.options,
    ...inheritModel(run, given),
  };
  return { ...request, options };
}

async function openFixState(run: ActiveRun): Promise<FixState> {
  const state = await currentFixState(run);
  if (state) return state;
  const isHosted = run.manifest.options.model === HOST_MODEL;
  throw new UsageError(
    `The review of run ${run.id} has not ended.`,
    isHosted ? "`inquest host next` goes on with it." : "`inquest --resume` goes on with it.",
  );
}

function select(
  run: ActiveRun,
  state: FixState,
  mode: FixRequest["mode"],
  { ids: names = [], safe }: FixOptions,
): Finding[] {
  const ids = names.length > 0 ? idsOf(namedFindings(names, state.report, run)) : undefined;
  return requestedFindings(state, { mode, ids }).filter(
    (finding) => finding.outcome !== "fixed" && (!safe || finding.safe),
  );
}

function checkSelection(run: ActiveRun, findings: Finding[], options: FixOptions): void {
  const { prove, safe, widen } = options;
  if (widen) requireParkedFixes(findings, options);
  const unprovable = findings.find((finding) => !isProvable(finding));
  if (prove && unprovable) {
    throw new UsageError(
      `${unprovable.id} does not say that running code is wrong, so no test can show it.`,
      "Name a correctness, security or spec finding in code.",
    );
  }
  if (findings.length > 0) return;
  emitWarning(
    run.invocation,
    `No ${safe ? "safe " : ""}finding awaits a ${prove ? "proof" : "fix"}.`,
  );
}

/** A safe fix may touch only comments, and then needs no test runner. */
function filesToProve(findings: Finding[]): string[] {
  return findings.filter((finding) => isProvable(finding) && !finding.safe).map(({ file }) => file);
}

/**
 * The fix session that is waiting for a host's answers, if any. An agent may be working on its
 * tasks, and starting a new session would discard that work.
 */
async function sessionAwaitingHost(run: ActiveRun): Promise<StoredFixSession | undefined> {
  const session = await fixSessionFile.read(run);
  const isOpen = session?.answerers.model === HOST_MODEL && advanceFixSession(session).nextEffect;
  return isOpen ? session : undefined;
}

/** Another model may take over a host's fix session only if it takes all of its work. */
function requireTakenOver(
  waiting: StoredFixSession,
  { order, opening }: SessionSetup,
  findings: Finding[],
): void {
  const dropped = [waiting.order, ...(waiting.queued ?? [])].flatMap((awaited) => {
    // Proving a finding does not take over the request to fix it.
    const taken = order.mode === "prove" && awaited.mode !== "prove" ? [] : findings;
    return requestedFindings(opening, awaited).filter((finding) => !taken.includes(finding));
  });
  const left = unique(idsOf(dropped.filter(({ outcome }) => outcome !== "fixed")));
  if (left.length === 0) return;
  const all = unique([...left, ...idsOf(findings)]).join(" ");
  throw new UsageError(
    `A host has yet to finish with ${listSome(left)}.`,
    `Go on with \`inquest host next\`, or give the model all of the work: \`inquest fix ${all} --model <name>\`.`,
  );
}

function requireModel([first]: Finding[], mode: FixRequest["mode"]): void {
  if (!first) return;
  throw new UsageError(
    `${first.id} has no stored patch, and no model is named to write one.`,
    `Add --model, or let your coding agent do it: \`inquest host start --${mode}\`.`,
  );
}

/** `--widen` is consent to a patch that the user has seen, never to one that is yet to be written. */
function requireParkedFixes(findings: Finding[], { ids = [] }: FixOptions): void {
  if (ids.length === 0) {
    throw new UsageError(
      "--widen needs the id of a finding.",
      "Name one whose patch you have read: `inquest fix F1 --widen`.",
    );
  }
  const lacking = findings.find(({ parkedFix }) => !parkedFix);
  if (!lacking) return;
  throw new UsageError(
    `${lacking.id} has no parked patch for --widen to apply.`,
    `Run \`inquest fix ${lacking.id}\` first. It shows the patch if the fix needs your consent.`,
  );
}
