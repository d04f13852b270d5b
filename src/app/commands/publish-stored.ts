// `inquest publish`: posts a stored run to its pull request.
import type { Invocation } from "../../core/options.js";
import type { PullRequest } from "../../core/pull-request.js";
import { openPullRequest } from "../../pull-requests/open.js";
import type { ActiveRun } from "../../store/runs.js";
import { messageOf, UsageError } from "../../support/errors.js";
import { publishRun } from "../review/publish-run.js";
import { publishedFile } from "../review/published-file.js";
import { finishedReport } from "../review/save-report.js";
import { openStored } from "./show.js";

export interface PublishOptions {
  run?: string;
  pr?: string;
  resolveFixed?: boolean;
}

/** Posts a stored run. If the forge rejects it, returns the reason instead of throwing. */
export async function publishStored(
  invocation: Invocation,
  options: PublishOptions,
): Promise<{ failure?: string }> {
  const { run } = await openStored(invocation, options.run);
  const original = await publishedFile.read(run);
  if (original) {
    throw new UsageError(
      `Run ${run.id} is a copy of the review that is on ${original.url}.`,
      "Push your changes to have them reviewed, or review with --pr <number> --publish.",
    );
  }
  const report = await finishedReport(run);
  const pullRequest = await pullRequestOf(run, options.pr);
  try {
    await publishRun(run, report, pullRequest, options.resolveFixed);
  } catch (error) {
    invocation.signal?.throwIfAborted();
    if (error instanceof UsageError) throw error;
    return { failure: messageOf(error) };
  }
  return {};
}

/** A run of any scope can be published if it compared the same two commits as the pull request. */
async function pullRequestOf(run: ActiveRun, pr: string | undefined): Promise<PullRequest> {
  if (pr === undefined && run.manifest.pullRequest) return run.manifest.pullRequest;
  const scope = pr === undefined ? undefined : ({ kind: "pr", pr } as const);
  const opened = await openPullRequest(run.objects, { scope, publish: true });
  const { change } = run.snapshot;
  const isSame =
    !change.uncommitted &&
    change.headCommit === opened?.change.headCommit &&
    change.baseCommit === opened?.change.baseCommit;
  if (opened && isSame) return opened.pullRequest;
  throw new UsageError(
    `Run ${run.id} did not review the pull request's commits, but ${change.description}.`,
    "Review the pull request with --pr <number> --publish.",
  );
}
