// Shows a review's result and the decisions about it: in the status, the summary and the threads.
import type { Invocation } from "../core/options.js";
import { emitStep } from "../core/progress.js";
import type { Report } from "../core/report.js";
import { headline } from "../formats/run-text.js";
import { EXIT } from "../review/report/gate.js";
import { hash } from "../support/hash.js";
import { unique } from "../support/lists.js";
import { truncate } from "../support/text.js";
import { createOnce } from "./create-once.js";
import { decisionNotice, fixedNotice, withNotice } from "./finding-comment.js";
import { isDenied, isInvalid } from "./forges/client.js";
import type { Address, CommitStatus, Forge } from "./forges/forge.js";
import { urlOf, urlOfLine } from "./forges/locate.js";
import { findingMarker, summaryMarker, withoutMarker } from "./markers.js";
import { type PublishedReview, reportWithout } from "./published-review.js";
import {
  type Access,
  closedFindings,
  decidedEntries,
  decisionOn,
  type FindingThread,
  type PublishedState,
  readPublishedState,
} from "./state.js";
import { type Summary, summaryComment } from "./summary-comment.js";

/** GitHub's limits. The other forges allow more. */
const MAX_COMMENT_CHARS = 65_536;
const MAX_STATUS_CHARS = 140;
const MAX_REFRESHES = 5;

/** Branch protection rules name the status by this, so it must not change. */
const STATUS_CONTEXT = "inquest";

export interface Publication {
  address: Address;
  published: PublishedState;
  review: PublishedReview;
  /** The handles of the findings that have a thread. */
  threaded: Set<string>;
}

/** Sets the commit status and writes the summary, with the dismissed findings taken out of both. */
export async function showResult(
  forge: Forge,
  publication: Publication,
  invocation: Invocation,
): Promise<void> {
  const { address, published, review } = publication;
  const summary = summaryOf(publication);
  // The marker keeps only as many entries as fit. Dismissed ones go first, because forgetting a
  // dismissal would bring its finding back.
  const posted = unique([...summary.dismissed.map((row) => row.posted), ...published.posted]);
  const { state, meant } = published;
  const marker = summaryMarker({ posted, state, review, meant, shown: hashOfDecisions(published) });
  const body = marker + summaryComment(summary, MAX_COMMENT_CHARS - marker.length);
  // The status comes first, because the summary records that the decisions have been shown.
  try {
    await setStatus(forge, summary.report, address, invocation);
  } catch (error) {
    const unshown = summaryMarker({ posted, state, review, meant });
    await postSummary(forge, published.summary, unshown + withoutMarker(body), invocation.signal);
    throw error;
  }
  await postSummary(forge, published.summary, body, invocation.signal);
}

/**
 * Shows the decisions made since the summary was written, from what the pull request itself holds.
 * Two jobs can overwrite each other's edit, so each reads again until the summary is up to date.
 */
export async function showNewDecisions(
  forge: Forge,
  address: Address,
  access: Access,
  invocation: Invocation,
  justRead?: PublishedState,
): Promise<void> {
  let shownByUs: string | undefined;
  for (let round = 0; round < MAX_REFRESHES; round++) {
    const published = (round === 0 && justRead) || (await readPublishedState(forge, access));
    const { review, threads, shown } = published;
    await markThreads(forge, published);
    // Even under an up-to-date summary, the last status may be one that this job set too late.
    const decisions = hashOfDecisions(published);
    const isShown = shown === decisions && (shownByUs ?? decisions) === decisions;
    if (!review || isShown || (await whySummaryIsStale(forge, published))) return;
    const threaded = new Set(threads.map(({ posted }) => posted.handle));
    await showResult(forge, { address, published, review, threaded }, invocation);
    shownByUs = decisions;
  }
}

/**
 * Why only a new review can update the summary, if that is so. After a push, an edit could
 * overwrite the summary of the review that is under way.
 */
export async function whySummaryIsStale(
  forge: Forge,
  published: PublishedState,
): Promise<string | undefined> {
  const { summary, self, review } = published;
  if (summary?.author.id !== self) return "another account published the last review";
  if (!review) return "the last review was published without its report";
  const isHead = (await forge.details()).headCommit === review.report.scope.head;
  return isHead ? undefined : "there are new commits since the last review";
}

/**
 * Marks threads as fixed, dismissed or open again, by editing them, which notifies nobody. Returns
 * the fixed threads.
 */
export async function markThreads(
  forge: Forge,
  published: PublishedState,
): Promise<FindingThread[]> {
  const fixed: FindingThread[] = [];
  for (const thread of published.threads) {
    const entry =
      published.posted.find(({ handle }) => handle === thread.posted.handle) ?? thread.posted;
    const { fixedAt } = entry;
    if (fixedAt) fixed.push(thread);
    const decision = decisionOn(entry, published);
    const before = withoutMarker(thread.first.body);
    const text = withNotice(
      before,
      fixedAt ? fixedNotice(fixedAt) : decision && decisionNotice(decision),
    );
    if (!thread.own || text.trim() === before.trim()) continue;
    await forge.editThread(
      thread,
      findingMarker({ ...thread.posted, fixedAt }, thread.finding) + text,
    );
  }
  return fixed;
}

function hashOfDecisions(published: PublishedState): string {
  const decisions = published.posted.flatMap((entry) => decisionOn(entry, published) ?? []);
  return hash(...decisions.map(({ handle, by, reason }) => `${handle} ${by} ${reason}`).sort());
}

function summaryOf({ address, published, review, threaded }: Publication): Summary {
  const decided = decidedEntries(published);
  const report = reportWithout(review, closedFindings(review, published));
  const commits = { baseCommit: report.scope.base, headCommit: report.scope.head, fork: false };
  const rows = report.findings.map((finding) => {
    const handle = review.handles[finding.id];
    const link = urlOfLine({ ...address, ...commits }, finding);
    return { finding, handle, link, hasThread: threaded.has(handle ?? "") };
  });
  return {
    report,
    rows,
    fixed: published.posted.filter(({ fixedAt }) => fixedAt),
    dismissed: decided.filter(({ posted }) => !rows.some(({ handle }) => handle === posted.handle)),
    lostFindings: review.lost?.findings,
  };
}

/** The status is an extra for a token that allows it, so a refusal is no failure. */
async function setStatus(
  forge: Forge,
  report: Report,
  address: Address,
  invocation: Invocation,
): Promise<void> {
  const failed: CommitStatus["state"] = report.exitCode === EXIT.blocked ? "failure" : "error";
  try {
    await forge.setStatus(report.scope.head, {
      state: report.exitCode === EXIT.passed ? "success" : failed,
      context: STATUS_CONTEXT,
      description: truncate(headline(report), MAX_STATUS_CHARS),
      target_url: urlOf(address),
    });
  } catch (error) {
    if (!isDenied(error) && !isInvalid(error)) throw error;
    emitStep(invocation, "No commit status was set: the forge refused it from this token");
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
