// Publishes a report on a pull request, without ever posting anything twice.
import { appendFile } from "node:fs/promises";
import type { ReviewBaseline, Revisited } from "../core/baseline.js";
import type { Trees } from "../core/change.js";
import type { Finding } from "../core/finding.js";
import { isShownAsResolved } from "../core/finding-status.js";
import type { Invocation } from "../core/options.js";
import { emitStep, emitWarning } from "../core/progress.js";
import type { PullRequest } from "../core/pull-request.js";
import type { Report } from "../core/report.js";
import { isAtLeast } from "../core/vocabulary.js";
import { shortCommit } from "../formats/finding-text.js";
import { messageOf } from "../support/errors.js";
import { chunk } from "../support/lists.js";
import { count } from "../support/text.js";
import type { Environment } from "../support/program-path.js";
import { createOnce } from "./create-once.js";
import { inlineComment } from "./finding-comment.js";
import { isDenied, isInvalid } from "./forges/client.js";
import { placeInDiff } from "./forges/diff.js";
import type { Draft, Forge } from "./forges/forge.js";
import { connectForge, mayPublish, urlOf } from "./forges/locate.js";
import { findingMarker } from "./markers.js";
import { reconcile, type Reconciliation } from "./reconcile.js";
import { markThreads, type Publication, showNewDecisions, showResult } from "./show-result.js";
import { accessOf, type FindingThread, type PublishedState, readPublishedState } from "./state.js";
import { canBeApplied } from "./suggestion.js";
import { summaryComment } from "./summary-comment.js";
import { annotations } from "./workflow-commands.js";

/**
 * More threads would bury the discussion and hit rate limits. The summary lists the other findings.
 */
const MAX_THREADS = 50;

/** GitHub allows a step's summary 1 MiB, and one character can take three bytes. */
const MAX_JOB_SUMMARY_CHARS = 300_000;

interface FindingDraft extends Draft {
  handle: string;
}

interface PublishInput {
  pullRequest: PullRequest;
  report: Report;
  /** Opens the summary if no model has described the change. */
  plainOverview?: string;
  state: ReviewBaseline;
  trees: Trees;
  /** The earlier review's findings, and where their code is now. */
  followed: Revisited[];
  resolveFixed?: boolean;
}

interface PublishContext extends PublishInput {
  forge: Forge;
  published: PublishedState;
  reconciliation: Reconciliation;
  invocation: Invocation;
}

/** Brings a pull request's comments up to date with a report. Doing it again adds nothing. */
export async function publishReport(input: PublishInput, invocation: Invocation): Promise<void> {
  const { pullRequest, report } = input;
  const connection = connectForge(pullRequest, invocation);
  let isPublished = false;
  try {
    if (!(await mayPublish(connection, pullRequest, invocation.env))) return;
    await publishToForge(connection.open(pullRequest), input, invocation);
    isPublished = true;
  } finally {
    if (!isPublished) await publishToJob(report, invocation.env);
  }
}

async function publishToForge(
  forge: Forge,
  input: PublishInput,
  invocation: Invocation,
): Promise<void> {
  const { pullRequest, report, trees, followed } = input;
  await requireSameHead(forge, pullRequest);
  const access = accessOf(forge);
  const published = await readPublishedState(forge, access);
  const reconciliation = await reconcile(report, published, trees.new, followed);
  const context = {
    ...input,
    report: withOverview(input, published),
    forge,
    published,
    reconciliation,
    invocation,
  };

  const threaded = new Set(published.threads.map(({ posted }) => posted.handle));
  try {
    const drafts = await draftThreads(context, threaded);
    const posted = postThreads(forge, drafts, pullRequest.headCommit, invocation);
    for await (const handle of posted) threaded.add(handle);
  } finally {
    // The summary is written even if the threads failed, so that the previous summary is not
    // mistaken for this commit's result.
    await showResult(forge, publicationOf(context, threaded), invocation);
  }
  const fixed = await markThreads(forge, publicationOf(context, threaded).published);
  // Someone may have dismissed a finding while the threads were being posted.
  await showNewDecisions(forge, pullRequest, access, invocation);
  if (input.resolveFixed && fixed.length > 0) await resolve(context, fixed);
  emitStep(invocation, `Published to ${urlOf(pullRequest)}`);
}

/**
 * Stops a run whose commit is no longer the head, since it would comment on the wrong lines and
 * overwrite a newer summary.
 */
async function requireSameHead(forge: Forge, { headCommit }: PullRequest): Promise<void> {
  const now = (await forge.details()).headCommit;
  if (now === headCommit) return;
  const move = `from ${shortCommit(headCommit)} to ${shortCommit(now)}`;
  throw new Error(`The pull request has moved ${move} since this review. Review it again.`);
}

/** A re-review that read only part of the change keeps the overview that is there. */
function withOverview(input: PublishInput, { review }: PublishedState): Report {
  const { overview, ...report } = input.report;
  const earlier = report.files.some(({ carried }) => carried) ? review?.report.overview : undefined;
  return { ...report, overview: overview ?? earlier ?? input.plainOverview };
}

function deservesThread(finding: Finding): boolean {
  return !finding.held && !isShownAsResolved(finding) && isAtLeast(finding.severity, "medium");
}

async function draftThreads(
  { forge, reconciliation, trees, pullRequest: { fork } }: PublishContext,
  threaded: Set<string>,
): Promise<FindingDraft[]> {
  const wanted = reconciliation.current
    .filter(({ finding }) => deservesThread(finding))
    .slice(0, MAX_THREADS)
    .filter(({ posted }) => !threaded.has(posted.handle));
  const diff = wanted.length > 0 ? await forge.diff() : [];
  const drafts: FindingDraft[] = [];
  for (const { finding, posted } of wanted) {
    const placement = placeInDiff(finding, diff);
    if (!placement) continue;
    const fence = forge.suggestionFence?.(finding.endLine - finding.line + 1);
    const offered = fence && (await canBeApplied(finding, trees.new)) ? fence : undefined;
    const body =
      findingMarker(posted, finding) +
      inlineComment(finding, posted.handle, { fence: offered, fork });
    drafts.push({ handle: posted.handle, placement, body });
  }
  return drafts;
}

function publicationOf(context: PublishContext, threaded: Set<string>): Publication {
  const { published, reconciliation, report, state, pullRequest } = context;
  const { current, absent } = reconciliation;
  const handles = Object.fromEntries(
    current.map(({ finding, posted }) => [finding.id, posted.handle]),
  );
  const posted = [...current.map((entry) => entry.posted), ...absent];
  const review = { report, handles };
  return { address: pullRequest, published: { ...published, posted, state }, review, threaded };
}

async function resolve(
  { forge, invocation }: PublishContext,
  fixed: FindingThread[],
): Promise<void> {
  const marked = `${count(fixed.length, "thread")} only marked fixed`;
  if (!forge.resolveThreads) {
    const message = `This forge's API cannot resolve threads: ${marked}.`;
    emitWarning(invocation, message);
    return;
  }
  try {
    await forge.resolveThreads(fixed);
  } catch (error) {
    if (!isDenied(error)) throw error;
    const problem = `The token may not resolve threads, which takes the right to push: ${marked}.`;
    throw new Error(problem, { cause: error });
  }
}

/** Where the result goes when a CI job cannot put it on the pull request. */
async function publishToJob(report: Report, env: Environment): Promise<void> {
  // GitLab has no job summary. There, the report is in the job's log and artifacts.
  if (!env.GITHUB_STEP_SUMMARY) return;
  const rows = report.findings.map((finding) => ({ finding }));
  const summary = summaryComment({ report, rows, fixed: [], dismissed: [] }, MAX_JOB_SUMMARY_CHARS);
  await appendFile(env.GITHUB_STEP_SUMMARY, `${summary}\n`);
  // The runner reads commands from both streams, and stdout belongs to the report.
  for (const line of annotations(report)) process.stderr.write(`${line}\n`);
}

/**
 * Posts the drafts and yields the handle of each one that got a thread. Drafts that the forge
 * rejects are left to the summary, with a warning.
 */
async function* postThreads(
  forge: Forge,
  drafts: FindingDraft[],
  headCommit: string,
  invocation: Invocation,
): AsyncGenerator<string> {
  const refusals: string[] = [];
  const batches = chunk(drafts, forge.batchSize);
  for (const batch of batches) {
    const handles = batch.map(({ handle }) => handle);
    const arrived = ({ threads }: PublishedState): boolean =>
      threads.some(({ posted }) => handles.includes(posted.handle));
    try {
      await createOnce(
        forge,
        () => forge.addThreads(batch, headCommit),
        arrived,
        invocation.signal,
      );
      yield* handles;
    } catch (error) {
      if (!isInvalid(error)) throw error;
      if (batch.length === 1) refusals.push(messageOf(error));
      // One invalid comment fails its whole batch, so the batch is split and both halves are queued
      // again.
      if (batch.length > 1) batches.push(...chunk(batch, Math.ceil(batch.length / 2)));
    }
  }
  if (refusals.length === 0) return;
  const lost = count(refusals.length, "finding is", "findings are");
  emitWarning(invocation, `${lost} only in the summary, with no line comment: ${refusals[0]}`);
}
