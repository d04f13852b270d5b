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
import { chunk, unique } from "../support/lists.js";
import { count } from "../support/text.js";
import type { Environment } from "../support/program-path.js";
import { inlineComment, withFixedNotice } from "./finding-comment.js";
import { isDenied, isInvalid, isUncertain, pauseAfter } from "./forges/client.js";
import { placeInDiff } from "./forges/diff.js";
import type { Draft, Forge } from "./forges/forge.js";
import { connectForge, mayPublish, urlOf, urlOfLine } from "./forges/locate.js";
import { findingMarker, summaryMarker, withoutMarker } from "./markers.js";
import { isDismissed, reconcile, type Reconciliation } from "./reconcile.js";
import { type FindingThread, type PublishedState, readPublishedState } from "./state.js";
import { canBeApplied } from "./suggestion.js";
import { summaryComment } from "./summary-comment.js";
import { annotations } from "./workflow-commands.js";

/** GitHub's limit on a comment's length. The other forges allow more. */
const MAX_COMMENT_CHARS = 65_536;
/**
 * More threads would bury the discussion and hit rate limits. The summary lists the other findings.
 */
const MAX_THREADS = 50;

/** GitHub allows a step's summary 1 MiB, and one character can take three bytes. */
const MAX_JOB_SUMMARY_CHARS = 300_000;

const MAX_ATTEMPTS = 3;

interface FindingDraft extends Draft {
  handle: string;
}

interface PublishInput {
  pullRequest: PullRequest;
  report: Report;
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
  const published = await readPublishedState(forge);
  const reconciliation = await reconcile(report, published, trees.new, followed);
  const context = { ...input, forge, published, reconciliation, invocation };

  const threaded = new Set(published.threads.map(({ posted }) => posted.handle));
  try {
    const drafts = await draftThreads(context, threaded);
    const posted = postThreads(forge, drafts, pullRequest.headCommit, invocation.signal);
    for await (const handle of posted) threaded.add(handle);
  } finally {
    // The summary is written even if the threads failed, so that the previous summary is not
    // mistaken for this commit's result.
    await writeSummary(context, threaded);
  }
  const fixed = await markThreads(context);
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

function deservesThread(finding: Finding): boolean {
  return !finding.held && !isShownAsResolved(finding) && isAtLeast(finding.severity, "medium");
}

async function draftThreads(
  { forge, reconciliation, trees }: PublishContext,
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
    const body = findingMarker(posted) + inlineComment(finding, posted.handle, offered);
    drafts.push({ handle: posted.handle, placement, body });
  }
  return drafts;
}

async function writeSummary(context: PublishContext, threaded: Set<string>): Promise<void> {
  const { forge, published, reconciliation, report, state, pullRequest, invocation } = context;
  const rows = reconciliation.current.map(({ finding, posted: { handle } }) => ({
    finding,
    handle,
    link: urlOfLine(pullRequest, finding),
    hasThread: threaded.has(handle),
  }));
  const fixed = reconciliation.absent.filter(({ fixedAt }) => fixedAt);
  const dismissed = reconciliation.absent.filter(
    (entry) => !entry.fixedAt && isDismissed(entry, published),
  );
  // The marker keeps only as many entries as fit. Dismissed ones go first, because forgetting a
  // dismissal would bring its finding back.
  const current = reconciliation.current.map(({ posted }) => posted);
  const marker = summaryMarker(unique([...dismissed, ...current, ...reconciliation.absent]), state);
  const text = summaryComment(
    { report, rows, fixed, dismissed },
    MAX_COMMENT_CHARS - marker.length,
  );
  await postSummary(forge, published.summary, marker + text, invocation.signal);
}

/**
 * Marks threads as fixed, or as open again, by editing them, which notifies nobody. Returns the
 * fixed threads.
 */
async function markThreads({
  forge,
  published,
  reconciliation,
}: PublishContext): Promise<FindingThread[]> {
  const fixedAtOf = ({ posted }: FindingThread): string | undefined =>
    reconciliation.absent.find(({ handle }) => handle === posted.handle)?.fixedAt;
  for (const thread of published.threads) {
    const fixedAt = fixedAtOf(thread);
    if (!thread.own || fixedAt === thread.posted.fixedAt) continue;
    const text = withFixedNotice(withoutMarker(thread.first.body), fixedAt);
    await forge.editThread(thread, findingMarker({ ...thread.posted, fixedAt }) + text);
  }
  return published.threads.filter(fixedAtOf);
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
 * rejects are skipped.
 */
async function* postThreads(
  forge: Forge,
  drafts: FindingDraft[],
  headCommit: string,
  signal?: AbortSignal,
): AsyncGenerator<string> {
  const batches = chunk(drafts, forge.batchSize);
  for (const batch of batches) {
    const handles = batch.map(({ handle }) => handle);
    const arrived = ({ threads }: PublishedState): boolean =>
      threads.some(({ posted }) => handles.includes(posted.handle));
    try {
      await createOnce(forge, () => forge.addThreads(batch, headCommit), arrived, signal);
      yield* handles;
    } catch (error) {
      if (!isInvalid(error)) throw error;
      // One invalid comment fails its whole batch, so the batch is split and both halves are queued
      // again.
      if (batch.length > 1) batches.push(...chunk(batch, Math.ceil(batch.length / 2)));
    }
  }
}

async function postSummary(
  forge: Forge,
  existing: PublishedState["summary"],
  body: string,
  signal?: AbortSignal,
): Promise<void> {
  if (existing?.body.trim() === body.trim()) return;
  try {
    if (existing) return await forge.editComment(existing.id, body);
  } catch (error) {
    // The summary was just deleted, or belongs to another account and cannot be edited. A new one
    // is posted below.
    if (!isDenied(error)) throw error;
  }
  const arrived = ({ summary }: PublishedState): boolean =>
    summary !== undefined && summary.id !== existing?.id;
  await createOnce(forge, () => forge.addComment(body), arrived, signal);
}

/**
 * Creates something at most once. A gateway can fail after the forge has done the work, so this
 * checks whether the request arrived before it retries.
 */
async function createOnce(
  forge: Forge,
  create: () => Promise<void>,
  arrived: (published: PublishedState) => boolean,
  signal?: AbortSignal,
): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await create();
    } catch (error) {
      if (!isUncertain(error)) throw error;
      await pauseAfter(attempt, signal);
      if (arrived(await readPublishedState(forge))) return;
      if (attempt === MAX_ATTEMPTS) throw error;
    }
  }
}
