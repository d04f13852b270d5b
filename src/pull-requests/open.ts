// Finds the pull request to review, and fetches its commits, dismissals and earlier review.
import type { ReviewBaseline } from "../core/baseline.js";
import type { Change } from "../core/change.js";
import type { Dismissal } from "../core/memory.js";
import type { ReviewOptions } from "../core/options.js";
import { emitWarning } from "../core/progress.js";
import type { PullRequest } from "../core/pull-request.js";
import type { Objects } from "../git/objects.js";
import { fetchCommits, type FetchSource, listRemotes, type Remote } from "../git/pull-request.js";
import { readHead } from "../git/revisions.js";
import { freezeScope } from "../git/scopes/scope.js";
import { UsageError } from "../support/errors.js";
import { count } from "../support/text.js";
import type { Environment } from "../support/program-path.js";
import { unlessDenied } from "./forges/client.js";
import type { Address, Details, ForgeRepository } from "./forges/forge.js";
import {
  connectForge,
  withUsageError,
  type ForgeConnection,
  fromCi,
  fromRemote,
  fromUrl,
  mayPublish,
  SERVER_VARIABLES,
  urlOf,
} from "./forges/locate.js";
import { mergedDismissals } from "./merged.js";
import { dismissalsOf, type PublishedState, readPublishedState } from "./state.js";

const PR_FLAG_REMEDY = "Name it with --pr <number or URL>.";

export interface OpenedPullRequest {
  pullRequest: PullRequest;
  change: Change;
  /** Its title and text. */
  description: string;
  dismissals: Dismissal[];
  earlier?: ReviewBaseline;
  notes: string[];
}

/**
 * Returns undefined if the options do not ask for a pull request. It moves no ref and changes no
 * file in the working tree.
 */
export async function openPullRequest(
  objects: Objects,
  options: ReviewOptions,
): Promise<OpenedPullRequest | undefined> {
  const { env } = objects.repository;
  if (!asksForPullRequest(options, env)) return undefined;
  const remotes = await listRemotes(objects);
  const name = options.scope?.kind === "pr" ? options.scope.pr : undefined;
  const address = await addressOf(objects, remotes, name);
  const connection = connectForge(address, objects.repository);
  const forge = connection.open(address);
  const { title, body, branch, ...commits } =
    detailsInJob(address, connection, env) ??
    (await withUsageError(forge.details(), connection, address));

  if (options.publish && !(await mayPublish(connection, address, env))) {
    const message = `This job may not comment on ${urlOf(address)}, so the result stays with the job.`;
    emitWarning(options, message);
  }
  const { baseCommit, headCommit } = commits;
  const sources = sourcesOf(address, connection, remotes, env);
  await fetchCommits(objects, [baseCommit, headCommit], sources);
  const range = `${baseCommit}...${headCommit}`;
  const frozen = await freezeScope(objects, { kind: "range", range }, options.paths ?? []);
  // GitLab shows a public merge request to anyone, but not its discussion.
  const published = await unlessDenied(readPublishedState(forge));
  const merged = await mergedDismissals(objects, connection, address, frozen);
  const description = `pull request ${address.number} of ${address.repository}`;
  return {
    pullRequest: { ...address, ...commits },
    change: { ...frozen, kind: "pr", description, branch },
    description: `${title}\n\n${body}`.trim(),
    dismissals: [...merged.dismissals, ...(published ? dismissalsOf(published) : [])],
    earlier: published?.state,
    notes: [...dismissalNotes(published), ...merged.notes],
  };
}

function asksForPullRequest({ scope, publish }: ReviewOptions, env: Environment): boolean {
  const kind = scope?.kind ?? "auto";
  if (kind === "pr") return true;
  if (kind === "auto") return Boolean(publish) || fromCi(env)?.number !== undefined;
  if (!publish) return false;
  throw new UsageError(
    "--publish reviews a pull request, and takes no other scope.",
    "Leave the scope out, or use --pr <number or URL>.",
  );
}

/**
 * Reads the pull request's details from the CI job if there is no token, because the API of a
 * private repository would refuse the request.
 */
function detailsInJob(
  address: Address,
  connection: ForgeConnection,
  env: Environment,
): Details | undefined {
  const job = fromCi(env);
  const isOwn =
    job?.number === address.number && urlOf({ ...job, number: job.number }) === urlOf(address);
  return isOwn && !connection.hasToken ? job.details : undefined;
}

/** Where to fetch from. The user's own remote and credentials are tried before the forge token. */
function sourcesOf(
  { server, repository }: Address,
  { gitAuthorization }: ForgeConnection,
  remotes: Remote[],
  env: Environment,
): FetchSource[] {
  const remote = remotes.find(({ url }) => {
    const found = fromRemote(url, env);
    return found?.server === server && found.repository.toLowerCase() === repository.toLowerCase();
  });
  const direct = { from: `${server}/${repository}.git`, authorization: gitAuthorization };
  return remote ? [{ from: remote.name }, direct] : [direct];
}

function dismissalNotes(published: PublishedState | undefined): string[] {
  if (!published) {
    return ["The forge would not show its comments, so no dismissal in them applies."];
  }
  const { refused } = published;
  if (refused.length === 0) return [];
  const ignored = count(refused.length, "dismissal was", "dismissals were");
  return [`${ignored} ignored: the forge did not confirm that the author has write access.`];
}

export async function addressOf(
  objects: Objects,
  remotes: Remote[],
  name: string | undefined,
): Promise<Address> {
  const { env } = objects.repository;
  if (name !== undefined) return named(name, remotes, env);
  const ci = fromCi(env);
  const repository = repositoryOf(remotes, env);
  return { ...repository, number: ci?.number ?? (await numberOfBranch(objects, repository)) };
}

function named(name: string, remotes: Remote[], env: Environment): Address {
  const digits = /^[#!]?(\d+)$/.exec(name)?.[1];
  if (digits) return { ...repositoryOf(remotes, env), number: Number(digits) };
  const address = fromUrl(name, env);
  if (address) return address;
  throw new UsageError(
    `"${name}" is neither a number nor the URL of a pull request.`,
    "Give --pr its number, or the address of its page.",
  );
}

export function repositoryOf(remotes: Remote[], env: Environment): ForgeRepository {
  const found = fromCi(env) ?? remotes.map(({ url }) => fromRemote(url, env)).find(Boolean);
  if (found) return found;
  throw new UsageError(
    "No remote of this repository is on a known forge.",
    `Give --pr a URL, or name your server in ${SERVER_VARIABLES}.`,
  );
}

/**
 * Finds the current branch's pull request. Forks reuse branch names, so its head must also be the
 * commit that is checked out.
 */
async function numberOfBranch(objects: Objects, repository: ForgeRepository): Promise<number> {
  const { branch, commit } = await readHead(objects);
  if (!branch) throw new UsageError("No branch tells which pull request is meant.", PR_FLAG_REMEDY);
  const connection = connectForge(repository, objects.repository);
  const request = connection.definition.listOpen(connection.client, repository.repository, branch);
  const open = await withUsageError(request, connection, repository);
  const [only, ...more] = open.filter(({ headCommit }) => headCommit === commit?.id);
  if (only && more.length === 0) return only.number;
  const problem = only
    ? `Several open pull requests come from the branch ${branch}.`
    : `No open pull request comes from the branch ${branch} as it stands here.`;
  throw new UsageError(
    problem,
    only ? PR_FLAG_REMEDY : "Push the branch and open one, or name one with --pr.",
  );
}
