import type { EarlierReview, Revisited } from "../../core/earlier.js";
import type { Finding } from "../../core/finding.js";
import { unique } from "../../core/lists.js";
import type { Invocation } from "../../core/options.js";
import type { PullRequest } from "../../core/pull-request.js";
import type { Report } from "../../core/report.js";
import { count } from "../../core/text.js";
import type { Trees } from "../../core/trees.js";
import { isAtLeast } from "../../core/vocabulary.js";
import { mayPublish } from "../../forges/access.js";
import { isDenied } from "../../forges/client.js";
import { place } from "../../forges/diff.js";
import type { Forge } from "../../forges/forge.js";
import { isDismissed, type Ledger, reconcile } from "../../forges/ledger.js";
import { connect, urlOf, urlOfLine } from "../../forges/locate.js";
import { findingMarker, summaryMarker, withoutMarker } from "../../forges/marker.js";
import { type FindingDraft, postSummary, postThreads } from "../../forges/post.js";
import { type FindingThread, type PublishedRecord, readRecord } from "../../forges/record.js";
import { inlineComment, withFixedNotice } from "../../render/comments/finding.js";
import { summaryComment } from "../../render/comments/summary.js";
import { isClosed, shortCommit } from "../../render/finding-words.js";
import { publishToJob } from "./job-summary.js";
import { canBeApplied } from "./suggestion.js";

/** GitHub's limit. The others allow more. */
const COMMENT_CHARS = 65_536;
/** More would bury the discussion and run into rate limits. The summary has the rest. */
const MOST_THREADS = 50;

interface Publication {
  pullRequest: PullRequest;
  report: Report;
  state: EarlierReview;
  trees: Trees;
  /** The earlier review's findings, and where their code is now. */
  followed: Revisited[];
  resolveFixed?: boolean;
}

interface Publishing extends Publication {
  forge: Forge;
  record: PublishedRecord;
  ledger: Ledger;
  invocation: Invocation;
}

/** Brings a pull request's comments up to date with a report. Doing it again adds nothing. */
export async function publishReport(input: Publication, invocation: Invocation): Promise<void> {
  const { pullRequest, report } = input;
  const connection = connect(pullRequest, invocation);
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
  const record = await readRecord(forge);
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
  invocation.onProgress?.({ type: "step", message: `Published to ${urlOf(pullRequest)}` });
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
    .slice(0, MOST_THREADS)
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
    invocation.onProgress?.({ type: "warning", message });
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
