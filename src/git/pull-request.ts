// Lists a repository's remotes, and fetches a pull request's commits without moving any ref.
import { UsageError } from "../support/errors.js";
import { unique } from "../support/lists.js";
import type { ProcessResult } from "../support/process.js";
import { shellQuoted, splitLines } from "../support/text.js";
import { type Objects, tryGit } from "./objects.js";
import { findCommit, shortId } from "./revisions.js";
import { gitErrorText } from "./spawn.js";

/** Later names rank higher: in a clone of a fork, the pull requests are on `upstream`. */
const PREFERRED_REMOTES = ["origin", "upstream"];
const FETCH = ["fetch", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no"];
/**
 * Keeps what is fetched as one pack. Loose objects are written one by one, so an interrupted fetch
 * could leave a commit without its files.
 */
const AS_ONE_PACK = "fetch.unpackLimit=1";

export interface Remote {
  name: string;
  url: string;
}

/** A remote's name or a URL. The `Authorization` header must be sent to that URL only. */
export interface FetchSource {
  from: string;
  authorization?: string;
}

/**
 * Lists the remotes, with the one most likely to hold the pull request first. A URL that
 * `insteadOf` rewrites is listed in both forms.
 */
export async function listRemotes(objects: Objects): Promise<Remote[]> {
  const written = await tryGit(objects, ["config", "--get-regexp", String.raw`^remote\..*\.url$`]);
  const rewritten = await tryGit(objects, ["remote", "--verbose"]);
  const remotes = [
    ...remotesIn(written, /^remote\.(.+)\.url (.+)$/),
    ...remotesIn(rewritten, /^(.+)\t(.+) \(fetch\)/),
  ];
  const rank = ({ name }: Remote): number => PREFERRED_REMOTES.indexOf(name);
  return remotes.sort((a, b) => rank(b) - rank(a));
}

function remotesIn({ stdout }: ProcessResult, row: RegExp): Remote[] {
  return splitLines(stdout.toString()).flatMap((line) => {
    const [, name, url] = row.exec(line) ?? [];
    return name && url ? [{ name, url }] : [];
  });
}

/** Fetches the missing commits into the private object directory, trying each source in turn. */
export async function fetchCommits(
  objects: Objects,
  commits: string[],
  sources: FetchSource[],
): Promise<void> {
  const found = await Promise.all(commits.map((id) => findCommit(objects, id)));
  const missing = commits.filter((_, index) => !found[index]);
  if (missing.length === 0) return;
  const errors: string[] = [];
  for (const source of sources) {
    const result = await fetchFrom(objects, source, missing);
    if (result.code === 0) return;
    errors.push(gitErrorText(result));
  }
  const names = missing.map(shortId).join(" and ");
  throw new UsageError(
    `The pull request's ${names} could not be fetched: ${unique(errors).join("; ")}`,
    "Fetch its branch and its base with git, and run this again.",
  );
}

function fetchFrom(
  objects: Objects,
  source: FetchSource,
  commits: string[],
): Promise<ProcessResult> {
  const { from, authorization } = source;
  const args = [...FETCH, "--", from, ...commits];
  if (!authorization) return tryGit(objects, args, { settings: [AS_ONE_PACK] });
  // The empty value drops the header that a CI checkout may have stored. Ours comes through the
  // environment, since anyone on the machine can read a command line. This variable is how git
  // hands on `-c`, and unlike `--config-env` it works before git 2.31.
  const header = `http.${from}.extraHeader`;
  const quoted = [`${header}=`, `${header}=Authorization: ${authorization}`].map(shellQuoted);
  const inherited = objects.repository.env.GIT_CONFIG_PARAMETERS;
  return tryGit(objects, args, {
    settings: [AS_ONE_PACK, `http.${from}.followRedirects=false`],
    env: { GIT_CONFIG_PARAMETERS: [inherited, ...quoted].filter(Boolean).join(" ") },
  });
}
