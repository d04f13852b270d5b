// Stores the review that is published on a pull request as a run, to show or fix without a new one.
import type { Change } from "../../core/change.js";
import type { ReviewOptions } from "../../core/options.js";
import { emitWarning } from "../../core/progress.js";
import type { Report } from "../../core/report.js";
import { shortCommit } from "../../formats/finding-text.js";
import { listRemotes } from "../../git/pull-request.js";
import { unlessDenied } from "../../pull-requests/forges/client.js";
import { connectForge, fromCi, urlOf, withUsageError } from "../../pull-requests/forges/locate.js";
import { markerKind } from "../../pull-requests/markers.js";
import { addressOf } from "../../pull-requests/open.js";
import { currentReview, type ReviewOnForge } from "../../pull-requests/read-review.js";
import { readPublishedState } from "../../pull-requests/state.js";
import { usageOf } from "../../review/report/usage.js";
import { type Request, withoutTrust } from "../../run/request.js";
import { remove } from "../../store/files.js";
import type { ActiveRun } from "../../store/runs.js";
import { UsageError } from "../../support/errors.js";
import { publishedFile } from "./published-file.js";
import { saveReport } from "./save-report.js";
import { startRun, withScratchRun } from "./start.js";

/** Any other option asks for a review of the user's own. */
const VIEWING_OPTIONS = ["cwd", "env", "signal", "onProgress", "scope", "failOn", "sandbox"];

interface Publication extends ReviewOnForge {
  url: string;
  account: string;
  /** The pull request's head now, which may be newer than the review. */
  headCommit: string;
}

/**
 * Answers a bare `--pr` with what is published for the latest commit. A CI job always reviews,
 * because its exit code must not rest on a comment that any writer could have posted.
 */
export async function showPublished(
  request: Request,
  given: ReviewOptions,
): Promise<{ run: ActiveRun; report: Report } | undefined> {
  const { invocation, options } = request;
  const isCi = Boolean(invocation.env.CI) || fromCi(invocation.env) !== undefined;
  if (given.scope?.kind !== "pr" || isCi || asksForOwnReview(given)) return undefined;
  const publication = await findPublication(request, given.scope.pr);
  if (!publication) return undefined;
  if (options.model && publication.report.status !== "complete") return undefined;
  const copy = await store(request, publication);
  if (!("stale" in copy)) return copy;
  emitWarning(invocation, `${copy.stale} This is a new review.`);
  return undefined;
}

/** Without `pr`, it takes the pull request of the current branch. */
export async function takePublished(request: Request, pr?: string): Promise<ActiveRun> {
  const publication = await findPublication(request, pr);
  if (!publication) {
    throw new UsageError(
      "The pull request has no review that this clone can read and trust.",
      "Set a token for its forge, or comment `inquest review` there if the review is from an older version.",
    );
  }
  const copy = await store(request, publication);
  if (!("stale" in copy)) return copy.run;
  throw new UsageError(copy.stale, "Wait for its next review, or review it here with --pr.");
}

/** Whether the run's pull request has had no push since the run was made. */
export async function isAtHead({ manifest, snapshot, invocation }: ActiveRun): Promise<boolean> {
  const address = manifest.pullRequest;
  if (!address) return false;
  const connection = connectForge(address, invocation);
  const details = await withUsageError(connection.open(address).details(), connection, address);
  return details.headCommit === snapshot.change.headCommit;
}

function asksForOwnReview({ cache, ...options }: ReviewOptions): boolean {
  const isSet = (value: unknown): boolean =>
    Array.isArray(value) ? value.length > 0 : Boolean(value);
  return (
    cache === false ||
    Object.entries(options).some(([name, value]) => isSet(value) && !VIEWING_OPTIONS.includes(name))
  );
}

async function findPublication(request: Request, pr?: string): Promise<Publication | undefined> {
  const address = await withScratchRun(request, async ({ objects }) =>
    addressOf(objects, await listRemotes(objects), pr),
  );
  const connection = connectForge(address, request.invocation);
  const forge = connection.open(address);
  const { headCommit } = await withUsageError(forge.details(), connection, address);
  const published = await unlessDenied(readPublishedState(forge));
  if (!published?.summary) {
    const author = published?.comments.findLast(
      ({ body }) => markerKind(body) === "summary",
    )?.author;
    const message = `The forge did not confirm that ${author?.name} has write access, so their review is not used.`;
    if (author) emitWarning(request.invocation, message);
    return undefined;
  }
  const review = currentReview(published);
  return (
    review && { ...review, url: urlOf(address), account: published.summary.author.name, headCommit }
  );
}

function whyStale(
  { url, report: { scope } }: Publication,
  { headCommit, baseCommit = scope.base }: Pick<Change, "headCommit" | "baseCommit">,
): string | undefined {
  const moved = (end: string, then: string, now = ""): string =>
    `The review on ${url} had the ${end} ${shortCommit(then)}, and its ${end} is now ${shortCommit(now)}.`;
  if (headCommit !== scope.head) return moved("head", scope.head, headCommit);
  return baseCommit === scope.base ? undefined : moved("base", scope.base, baseCommit);
}

async function store(
  request: Request,
  publication: Publication,
): Promise<{ run: ActiveRun; report: Report } | { stale: string }> {
  const { report: published, findings, url, account, headCommit } = publication;
  const pushed = whyStale(publication, { headCommit });
  if (pushed) return { stale: pushed };
  // The run names no model, so a later review never counts these files as read by the user's own.
  const options = { scope: { kind: "pr", pr: url } as const, sandbox: request.options.sandbox };
  const run = await startRun(withoutTrust({ ...request, options }));
  // A new target branch changes the diff with no push. Only the snapshot knows the merge base.
  const stale = whyStale(publication, run.snapshot.change);
  if (stale) {
    await remove(run.directory);
    return { stale };
  }
  const handles = [...findings].map(
    ([handle, { fingerprint, slug }]) => [handle, { fingerprint, slug }] as const,
  );
  await publishedFile.write(run, { url, handles: Object.fromEntries(handles) });
  const origin = `This is the review that ${account} published on ${url}. For a new one, add --full or --model.`;
  const report = await saveReport(run, {
    ...published,
    run: run.id,
    map: run.snapshot.map,
    gate: { ...published.gate, failOn: request.options.failOn ?? published.gate.failOn },
    usage: usageOf(new Map()),
    notes: [origin, ...published.notes],
  });
  return { run, report };
}
