// Which pull request is meant: by a URL, a number, the CI job, or the current branch.
import { UsageError } from "../../core/errors.js";
import type { Environment } from "../../core/options.js";
import { explained } from "../../forges/access.js";
import type { Address, Repository } from "../../forges/forge.js";
import { connect, fromCi, fromRemote, fromUrl } from "../../forges/locate.js";
import type { Objects } from "../../git/objects.js";
import type { Remote } from "../../git/pull-request.js";
import { readHead } from "../../git/revisions.js";

const NAME_IT = "Name it with --pr <number or URL>.";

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

function repositoryOf(remotes: Remote[], env: Environment): Repository {
  const found = fromCi(env) ?? remotes.map(({ url }) => fromRemote(url, env)).find(Boolean);
  if (found) return found;
  throw new UsageError(
    "No remote of this repository is on a known forge.",
    "Give --pr a URL, or name your server in GITHUB_SERVER_URL, CI_SERVER_URL (GitLab) or GITEA_SERVER_URL.",
  );
}

/** Forks reuse branch names, so a pull request counts only if it is at the commit that we are at. */
async function numberOfBranch(objects: Objects, repository: Repository): Promise<number> {
  const { branch, commit } = await readHead(objects);
  if (!branch) throw new UsageError("No branch tells which pull request is meant.", NAME_IT);
  const connection = connect(repository, objects.repository);
  const request = connection.definition.listOpen(connection.client, repository.repository, branch);
  const open = await explained(request, connection, repository);
  const [only, ...more] = open.filter(({ headCommit }) => headCommit === commit?.id);
  if (only && more.length === 0) return only.number;
  const problem = only
    ? `Several open pull requests come from the branch ${branch}.`
    : `No open pull request comes from the branch ${branch} as it stands here.`;
  throw new UsageError(
    problem,
    only ? NAME_IT : "Push the branch and open one, or name one with --pr.",
  );
}
