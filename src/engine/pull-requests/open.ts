import type { Change } from "../../core/change.js";
import type { EarlierReview } from "../../core/earlier.js";
import { UsageError } from "../../core/errors.js";
import type { Dismissal } from "../../core/memory.js";
import type { Environment, ReviewOptions } from "../../core/options.js";
import type { PullRequest } from "../../core/pull-request.js";
import { count } from "../../core/text.js";
import { explained, mayPublish } from "../../forges/access.js";
import { unlessDenied } from "../../forges/client.js";
import type { Address, Details } from "../../forges/forge.js";
import { type Connection, connect, fromCi, fromRemote, urlOf } from "../../forges/locate.js";
import { dismissalsOf, type PublishedRecord, readRecord } from "../../forges/record.js";
import type { Objects } from "../../git/objects.js";
import { fetchCommits, listRemotes, type Remote, type Source } from "../../git/pull-request.js";
import { freezeScope } from "../../git/scope.js";
import { addressOf } from "./address.js";

export interface OpenedPullRequest {
  pullRequest: PullRequest;
  change: Change;
  /** Its title and text. */
  description: string;
  dismissals: Dismissal[];
  earlier?: EarlierReview;
  notes: string[];
}

/** Gives nothing where the options mean no pull request. It moves no ref and touches no file. */
export async function openPullRequest(
  objects: Objects,
  options: ReviewOptions,
): Promise<OpenedPullRequest | undefined> {
  const { env } = objects.repository;
  if (!meansPullRequest(options, env)) return undefined;
  const remotes = await listRemotes(objects);
  const name = options.scope?.kind === "pr" ? options.scope.pr : undefined;
  const address = await addressOf(objects, remotes, name);
  const connection = connect(address, objects.repository);
  const forge = connection.open(address);
  const { title, body, branch, ...commits } =
    detailsInJob(address, connection, env) ??
    (await explained(forge.details(), connection, address));

  if (options.publish && !(await mayPublish(connection, address, env))) {
    const message = `This job may not comment on ${urlOf(address)}, so the result stays with the job.`;
    options.onProgress?.({ type: "warning", message });
  }
  const { baseCommit, headCommit } = commits;
  const sources = sourcesOf(address, connection, remotes, env);
  await fetchCommits(objects, [baseCommit, headCommit], sources);
  const range = `${baseCommit}...${headCommit}`;
  const frozen = await freezeScope(objects, { kind: "range", range }, options.paths ?? []);
  // GitLab shows a public merge request to anyone, but not its discussion.
  const record = await unlessDenied(readRecord(forge));
  const description = `pull request ${address.number} of ${address.repository}`;
  return {
    pullRequest: { ...address, ...commits },
    change: { ...frozen, kind: "pr", description, branch },
    description: `${title}\n\n${body}`.trim(),
    dismissals: record ? dismissalsOf(record) : [],
    earlier: record?.state,
    notes: notesOn(record),
  };
}

function meansPullRequest({ scope, publish }: ReviewOptions, env: Environment): boolean {
  const kind = scope?.kind ?? "auto";
  if (kind === "pr") return true;
  if (kind === "auto") return Boolean(publish) || fromCi(env)?.number !== undefined;
  if (!publish) return false;
  throw new UsageError(
    "--publish reviews a pull request, and takes no other scope.",
    "Leave the scope out, or use --pr <number or URL>.",
  );
}

/** A job has no token unless it is handed one, and a private repository shows it nothing then. */
function detailsInJob(
  address: Address,
  connection: Connection,
  env: Environment,
): Details | undefined {
  const job = fromCi(env);
  const isOwn =
    job?.number === address.number && urlOf({ ...job, number: job.number }) === urlOf(address);
  return isOwn && !connection.hasToken ? job.details : undefined;
}

/** The user's own remote, with the user's own credentials, comes before the token. */
function sourcesOf(
  { server, repository }: Address,
  { gitAuthorization }: Connection,
  remotes: Remote[],
  env: Environment,
): Source[] {
  const remote = remotes.find(({ url }) => {
    const found = fromRemote(url, env);
    return found?.server === server && found.repository.toLowerCase() === repository.toLowerCase();
  });
  const direct = { from: `${server}/${repository}.git`, authorization: gitAuthorization };
  return remote ? [{ from: remote.name }, direct] : [direct];
}

function notesOn(record: PublishedRecord | undefined): string[] {
  if (!record) return ["The forge would not show its comments, so no dismissal in them applies."];
  const { refused } = record;
  if (refused.length === 0) return [];
  const ignored = count(refused.length, "dismissal was", "dismissals were");
  return [`${ignored} ignored: the forge did not confirm that the author has write access.`];
}
