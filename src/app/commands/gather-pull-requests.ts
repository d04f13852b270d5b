// `inquest learn --pull-requests`: adds what merged pull requests hold to the team's log.
import type { Invocation } from "../../core/options.js";
import { listRemotes } from "../../git/pull-request.js";
import { connectForge, withUsageError } from "../../pull-requests/forges/locate.js";
import { mergedLogEntries } from "../../pull-requests/merged.js";
import { repositoryOf } from "../../pull-requests/open.js";
import { openRequest } from "../../run/request.js";
import { maskStrings } from "../../secrets/mask.js";
import { withScratchRun } from "../review/start.js";
import { addToTeamLog, type Exported } from "./export-log.js";

const DEFAULT_PULL_REQUESTS = 100;

export async function gatherPullRequests(
  where: Partial<Invocation>,
  limit = DEFAULT_PULL_REQUESTS,
): Promise<Exported & { pullRequests: number }> {
  const request = await openRequest(where);
  const remotes = await withScratchRun(request, ({ objects }) => listRemotes(objects));
  const repository = repositoryOf(remotes, request.invocation.env);
  const connection = connectForge(repository, request.invocation);
  const reading = mergedLogEntries(connection, repository, limit);
  const { pullRequests, entries } = await withUsageError(reading, connection, repository);
  // The log is committed, and someone may have pasted a secret into a reason.
  return { pullRequests, ...(await addToTeamLog(request, await maskStrings(entries))) };
}
