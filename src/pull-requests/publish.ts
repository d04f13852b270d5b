// Where the result goes when a CI job cannot put it on the pull request.
// Writes to a pull request so that nothing is ever posted twice.
import { appendFile } from "node:fs/promises";
import type { ReviewBaseline, Revisited } from "../core/baseline.js";
import type { Trees } from "../core/change.js";
import type { Finding } from "../core/finding.js";
import type { Invocation } from "../core/options.js";
import { emitStep, emitWarning } from "../core/progress.js";
import type { PullRequest } from "../core/pull-request.js";
import type { Report } from "../core/report.js";
import { isAtLeast } from "../core/vocabulary.js";
import { isClosed, shortCommit } from "../formats/finding-text.js";
import { chunk, unique } from "../support/lists.js";
import { count } from "../support/text.js";
import { annotations, inlineComment, summaryComment, withFixedNotice } from "./comments.js";
import { isDenied, isInvalid, isUncertain, pauseAfter } from "./forges/client.js";
import { place } from "./forges/diff.js";
import type { Draft, Forge } from "./forges/forge.js";
import { connectForge, mayPublish, urlOf, urlOfLine } from "./forges/locate.js";
import { isDismissed, reconcile, type Reconciliation } from "./reconcile.js";
import {
  findingMarker,
  type FindingThread,
  type PublishedState,
  readPublishedState,
  summaryMarker,
  withoutMarker,
} from "./state.js";
import { canBeApplied } from "./suggestion.js";
import { type Environment } from "../support/program-path.js";

/** GitHub's limit. The others allow more. */
const COMMENT_CHARS = 65_536;
/** More would bury the discussion and run into rate limits. The summary has the rest. */
const MAX_THREADS = 50;

interface Publication {
  pullRequest: PullRequest;
  report: Report;
  state: ReviewBaseline;
  trees: Trees;
  /** The earlier review's findings, and where their code is now. */
  followed: Revisited[];
  resolveFixed?: boolean;
}

interface Publishing extends Publication {
  forge: Forge;
  record: PublishedState;
  ledger: Reconciliation;
  invocation: Invocation;
}

/** Brings a pull request's comments up to date with a report. Doing it again adds nothing. */
export async function publishReport(input: Publication, invocation: Invocation): Promise<void> {
  const { pullRequest, report } = input;
  const connection = connectForge(pullRequest, invocation);
  let published = false;
  try {
    if (!(await mayPublish(connection, pullRequest, invocation.env))) return;
    await publishToForge(connection.open(pullRequest), input, invocation);
    published = true;
  } finally {
    if (!published) await publishToJob(report, invocation.env);
  }
}

async function publishToForge(
  forge: Forge,
  input: Publication,
  invocation: Invocation,
): Promise<void> {
  const { pullRequest, report, trees, followed } = input;
  await requireSameHead(forge, pullRequest);
  const record = await readPublishedState(forge);
  const ledger = await reconcile(report, record, trees.new, followed);
  const publishing = { ...input, forge, record, ledger, invocation };

  const threaded = new Set(record.threads.map(({ posted }) => posted.handle));
  try {
    const drafts = await draftThreads(publishing, threaded);
    const posted = postThreads(forge, drafts, pullRequest.headCommit, invocation.signal);
    for await (const handle of posted) threaded.add(handle);
  } finally {
    // Even if the threads failed: the last summary must not stand for this commit.
    await writeSummary(publishing, threaded);
  }
  const fixed = await markThreads(publishing);
  if (input.resolveFixed && fixed.length > 0) await resolve(publishing, fixed);
  emitStep(invocation, `Published to ${urlOf(pullRequest)}`);
}

/** A late run would put comments on the wrong lines, and its summary over a newer one. */
async function requireSameHead(forge: Forge, { headCommit }: PullRequest): Promise<void> {
  const now = (await forge.details()).headCommit;
  if (now === headCommit) return;
  const move = `from ${shortCommit(headCommit)} to ${shortCommit(now)}`;
  throw new Error(`The pull request has moved ${move} since this review. Review it again.`);
}

function deservesThread(finding: Finding): boolean {
  return !finding.held && !isClosed(finding) && isAtLeast(finding.severity, "medium");
}

async function draftThreads(
  { forge, ledger, trees }: Publishing,
  threaded: Set<string>,
): Promise<FindingDraft[]> {
  const wanted = ledger.current
    .filter(({ finding }) => deservesThread(finding))
    .slice(0, MAX_THREADS)
    .filter(({ posted }) => !threaded.has(posted.handle));
  const diff = wanted.length > 0 ? await forge.diff() : [];
  const drafts: FindingDraft[] = [];
  for (const { finding, posted } of wanted) {
    const placement = place(finding, diff);
    if (!placement) continue;
    const fence = forge.suggestionFence?.(finding.endLine - finding.line + 1);
    const offered = fence && (await canBeApplied(finding, trees.new)) ? fence : undefined;
    const body = findingMarker(posted) + inlineComment(finding, posted.handle, offered);
    drafts.push({ handle: posted.handle, placement, body });
  }
  return drafts;
}

async function writeSummary(publishing: Publishing, threaded: Set<string>): Promise<void> {
  const { forge, record, ledger, report, state, pullRequest, invocation } = publishing;
  const rows = ledger.current.map(({ finding, posted: { handle } }) => ({
    finding,
    handle,
    link: urlOfLine(pullRequest, finding),
    hasThread: threaded.has(handle),
  }));
  const fixed = ledger.absent.filter(({ fixedAt }) => fixedAt);
  const dismissed = ledger.absent.filter((entry) => !entry.fixedAt && isDismissed(entry, record));
  // The marker keeps as many as fit, and a forgotten dismissal would bring its finding back.
  const current = ledger.current.map(({ posted }) => posted);
  const marker = summaryMarker(unique([...dismissed, ...current, ...ledger.absent]), state);
  const text = summaryComment({ report, rows, fixed, dismissed }, COMMENT_CHARS - marker.length);
  await postSummary(forge, record.summary, marker + text, invocation.signal);
}

/** Edits, which notify nobody, say that a finding is fixed or is back. Gives the fixed threads. */
async function markThreads({ forge, record, ledger }: Publishing): Promise<FindingThread[]> {
  const fixedAtOf = ({ posted }: FindingThread): string | undefined =>
    ledger.absent.find(({ handle }) => handle === posted.handle)?.fixedAt;
  for (const thread of record.threads) {
    const fixedAt = fixedAtOf(thread);
    if (!thread.own || fixedAt === thread.posted.fixedAt) continue;
    const text = withFixedNotice(withoutMarker(thread.first.body), fixedAt);
    await forge.editThread(thread, findingMarker({ ...thread.posted, fixedAt }) + text);
  }
  return record.threads.filter(fixedAtOf);
}

async function resolve({ forge, invocation }: Publishing, fixed: FindingThread[]): Promise<void> {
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

/** A step's summary may have 1 MiB, and a character can take three bytes. */
const JOB_SUMMARY_CHARS = 300_000;

async function publishToJob(report: Report, env: Environment): Promise<void> {
  // GitLab has no such page. There the report is in the job's log and artifacts.
  if (!env.GITHUB_STEP_SUMMARY) return;
  const rows = report.findings.map((finding) => ({ finding }));
  const summary = summaryComment({ report, rows, fixed: [], dismissed: [] }, JOB_SUMMARY_CHARS);
  await appendFile(env.GITHUB_STEP_SUMMARY, `${summary}\n`);
  // The runner reads commands from both streams, and stdout belongs to the report.
  for (const line of annotations(report)) process.stderr.write(`${line}\n`);
}

const ATTEMPTS = 3;

interface FindingDraft extends Draft {
  handle: string;
}

/** Yields the handle of each draft as it gets its thread. The forge refused any others. */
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
      // One comment that the forge dislikes sinks its batch, so each half goes to the queue's end.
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
    // It was deleted a moment ago, or is another account's and the forge lets only them edit it.
    if (!isDenied(error)) throw error;
  }
  const arrived = ({ summary }: PublishedState): boolean =>
    summary !== undefined && summary.id !== existing?.id;
  await createOnce(forge, () => forge.addComment(body), arrived, signal);
}

/** A gateway can fail after the forge has done the work, so look before sending again. */
async function createOnce(
  forge: Forge,
  create: () => Promise<void>,
  arrived: (record: PublishedState) => boolean,
  signal?: AbortSignal,
): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await create();
    } catch (error) {
      if (!isUncertain(error)) throw error;
      await pauseAfter(attempt, signal);
      if (arrived(await readPublishedState(forge))) return;
      if (attempt === ATTEMPTS) throw error;
    }
  }
}
