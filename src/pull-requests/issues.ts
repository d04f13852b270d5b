// Reads issues as a change's spec: the one that `--spec` names, or those that a description closes.
import type { Invocation } from "../core/options.js";
import type { PullRequest } from "../core/pull-request.js";
import type { Objects } from "../git/objects.js";
import { listRemotes } from "../git/pull-request.js";
import { messageOf, UsageError } from "../support/errors.js";
import { unique } from "../support/lists.js";
import { createFetch } from "../support/network.js";
import type { Environment } from "../support/program-path.js";
import { paragraphs, truncate } from "../support/text.js";
import { Client, ForgeError, isDenied } from "./forges/client.js";
import type { Address, ForgeRepository, Issue } from "./forges/forge.js";
import { connectForge, fromCi, fromRemote, SERVER_VARIABLES } from "./forges/locate.js";

const MAX_CLOSED_ISSUES = 5;
const MAX_CLOSED_ISSUE_CHARS = 10_000;

const ISSUE_URL = /^(https?:\/\/[^?#]+?)(?:\/-)?\/(?:issues|work_items)\/(\d+)(?:[/?#]|$)/i;
const REFERENCE = String.raw`(?:https?://[^\s<>(),]+|[\w./-]*#\d+\b)`;
const KEYWORD = "(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed)?)";
const CLOSING = new RegExp(
  String.raw`\b${KEYWORD}:? +(?:issues? +)?(${REFERENCE}(?:(?:,? +and +|, *| +)${REFERENCE})*)`,
  "gi",
);
/** Comments and code close nothing. A description's template often has an example in one. */
const NOT_PROSE = /<!--[^]*?(?:-->|$)|```[^]*?(?:```|$)|`[^`\n]*`/g;

/** Whether the value of `--spec` is meant as an issue, and not as a file. */
export function namesIssue(spec: string): boolean {
  return /^(?:#\d+$|https?:\/\/)/i.test(spec);
}

/** A number is looked up in the pull request's repository, else the CI job's, else a remote's. */
export async function readNamedIssue(
  objects: Objects,
  name: string,
  pullRequest: PullRequest | undefined,
): Promise<{ source: string; text: string }> {
  const { env } = objects.repository;
  const remotes = (await listRemotes(objects)).map(({ url }) => fromRemote(url, env));
  const address = issueAddress(name, pullRequest ?? fromCi(env) ?? remotes.find(Boolean), env);
  if (!address) {
    throw new UsageError(
      `"${name}" is not an issue on a known forge.`,
      `Give --spec a file or an issue's URL, and name your own server in ${SERVER_VARIABLES}.`,
    );
  }
  const { definition, client } = connectForge(address, objects.repository);
  const source = `issue ${address.number}`;
  try {
    const issue = await definition.readIssue(client, address);
    return { source, text: textOf(address, issue) };
  } catch (error) {
    if (!(error instanceof ForgeError)) throw error;
    throw new UsageError(
      `${definition.name} would not show ${source} of ${address.repository}: ${error.message}`,
      isDenied(error)
        ? `Check that it exists, and set ${definition.tokenVariable} to a token that may read it.`
        : "Try again later, or give --spec a file.",
    );
  }
}

/**
 * The description, followed by the issues that it closes. Its author may be a stranger and a review
 * can quote its spec in public, so no other repository's issue and no confidential one is taken.
 */
export async function withClosedIssues(
  pullRequest: PullRequest,
  description: string,
  invocation: Invocation,
): Promise<{ description: string; notes: string[] }> {
  const { env, signal } = invocation;
  const numbers = closedBy(description, pullRequest, env);
  // Only on GitHub can whoever sees a repository see its issues. Elsewhere, a fork's author gets
  // those that need no token.
  const anonymous = pullRequest.fork && pullRequest.forge !== "github";
  const { definition, client } = connectForge(pullRequest, invocation);
  const reader = anonymous ? new Client(client.api, createFetch(env), undefined, signal) : client;
  const texts: string[] = [];
  const notes: string[] = [];
  for (const [index, number] of numbers.entries()) {
    const leaveOut = (why: string): number =>
      notes.push(`Issue ${number} is not part of the spec: ${why}.`);
    if (index === MAX_CLOSED_ISSUES) {
      leaveOut(`only the first ${MAX_CLOSED_ISSUES} that a description closes are read`);
      break;
    }
    const address = { ...pullRequest, number };
    try {
      const issue = await definition.readIssue(reader, address);
      if (issue.confidential) leaveOut("it is confidential");
      else texts.push(truncate(textOf(address, issue), MAX_CLOSED_ISSUE_CHARS));
    } catch (error) {
      signal?.throwIfAborted();
      leaveOut(isDenied(error) ? "the forge would not show it" : messageOf(error));
    }
  }
  return { description: paragraphs(description, ...texts), notes };
}

function closedBy(description: string, own: ForgeRepository, env: Environment): number[] {
  const addresses = [...description.replace(NOT_PROSE, "\n").matchAll(CLOSING)]
    .flatMap(([, list = ""]) => list.split(/[, ]+/))
    .flatMap((reference) => issueAddress(reference.replace(/[.;:!]+$/, ""), own, env) ?? []);
  const isOwn = ({ server, repository }: Address): boolean =>
    server === own.server && repository.toLowerCase() === own.repository.toLowerCase();
  return unique(addresses.filter(isOwn).map(({ number }) => number));
}

/** Reads `#42`, `owner/name#42` or a URL. Only a known server is ever asked for an issue. */
function issueAddress(
  reference: string,
  own: ForgeRepository | undefined,
  env: Environment,
): Address | undefined {
  const [, url, inUrl] = ISSUE_URL.exec(reference) ?? [];
  if (url) {
    const found = fromRemote(url, env);
    return found && { ...found, number: Number(inUrl) };
  }
  const [, repository, digits] = /^([\w./-]*)#(\d+)$/.exec(reference) ?? [];
  if (!own || !digits) return undefined;
  return { ...own, repository: repository || own.repository, number: Number(digits) };
}

function textOf({ number }: Address, { title, body }: Issue): string {
  return paragraphs(`Issue #${number}: ${title}`, body.replaceAll("\r\n", "\n").trim());
}
