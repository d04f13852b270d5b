// Finds the forge behind a URL, a remote or a CI job, and connects to it with the right token.
import { type Finding, isInFile } from "../../core/finding.js";
import type { Invocation } from "../../core/options.js";
import type { ForgeKind, PullRequest } from "../../core/pull-request.js";
import { messageOf, UsageError } from "../../support/errors.js";
import { createFetch } from "../../support/network.js";
import type { Environment } from "../../support/program-path.js";
import { Client, ForgeError, isDenied, isInvalid } from "./client.js";
import type { Address, CiJob, Forge, ForgeDefinition, ForgeRepository } from "./forge.js";
import { gitea } from "./gitea.js";
import { github } from "./github.js";
import { gitlab } from "./gitlab.js";

const FORGES: Record<ForgeKind, ForgeDefinition> = { github, gitlab, gitea };
const KINDS = Object.keys(FORGES) as ForgeKind[];

/** Two or more names, none of which is `.` or `..`. */
const REPOSITORY_PATH = /^(?!(.*\/)?\.\.?(\/|$))[\w.+-]+(\/[\w.+-]+)+$/;
/** `git@host:owner/name.git` */
const SCP_REMOTE = /^(?:[^@/]+@)?([^:/]+):(?!\/\/)\/?(.+)$/;
const VISIBLE_ASCII = /^[!-~]+$/;

/** The variables that name a server of one's own, as a message lists them. */
export const SERVER_VARIABLES = "GITHUB_SERVER_URL, CI_SERVER_URL (GitLab) or GITEA_SERVER_URL";

export interface ForgeConnection {
  definition: ForgeDefinition;
  client: Client;
  hasToken: boolean;
  /** The header for git's fetches. It is set only if the web server and the API share the token. */
  gitAuthorization?: string;
  open(address: Address): Forge;
}

/**
 * The server that the token in the environment is meant for. No other server is sent that token.
 */
function configuredServer(kind: ForgeKind, env: Environment): { server: string; api: string } {
  const definition = FORGES[kind];
  const settings = definition.settings(env);
  const server = webAddress(settings.server || definition.publicServers[0]);
  return { server, api: settings.api ? webAddress(settings.api) : definition.apiOf(server) };
}

function webAddress(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== "https:" && url?.protocol !== "http:") {
    throw new UsageError(`"${text}" is not a forge's address`, "Start it with https://.");
  }
  return url.origin + url.pathname.replace(/\/+$/, "");
}

function originOf(address: string): string {
  return new URL(address).origin;
}

export function connectForge(
  { forge, server }: ForgeRepository,
  { env, signal }: Invocation,
): ForgeConnection {
  const definition = FORGES[forge];
  const configured = configuredServer(forge, env);
  const isConfigured =
    server === configured.server || originOf(server) === originOf(configured.api);
  const token = isConfigured ? definition.settings(env).token?.trim() : undefined;
  if (token && !VISIBLE_ASCII.test(token)) {
    const problem = `${definition.tokenVariable} holds a character that no token has`;
    throw new UsageError(problem, "Copy the token again.");
  }
  const usualApi = definition.apiOf(server);
  const client = new Client(
    isConfigured ? configured.api : usualApi,
    createFetch(env),
    token,
    signal,
  );
  const forGit = token && originOf(usualApi) === originOf(client.api);
  const gitAuthorization = forGit ? `Basic ${btoa(`${definition.gitUser}:${token}`)}` : undefined;
  const open = (address: Address): Forge => definition.open(client, address);
  return { definition, client, hasToken: Boolean(token), gitAuthorization, open };
}

/** The repository, and the pull request if there is one, that a CI job runs for. */
export function fromCi(env: Environment): (ForgeRepository & CiJob) | undefined {
  for (const forge of KINDS) {
    const { ci } = FORGES[forge].settings(env);
    if (ci) return { forge, server: configuredServer(forge, env).server, ...ci };
  }
  return undefined;
}

/** Parses the URL of a pull request. The form of its path tells which forge it is on. */
export function fromUrl(text: string, env: Environment): Address | undefined {
  if (!/^https?:\/\//.test(text) || !URL.canParse(text)) return undefined;
  const { origin, pathname } = new URL(text);
  for (const forge of KINDS) {
    const form = new RegExp(`^(.+)/${FORGES[forge].urlSegment}/(\\d+)(?:/|$)`);
    const [, path, digits] = form.exec(pathname) ?? [];
    if (!path) continue;
    // A server may live under a path of its host.
    const configured = configuredServer(forge, env).server;
    const server = `${origin}${path}`.startsWith(`${configured}/`) ? configured : origin;
    const repository = `${origin}${path}`.slice(server.length + 1);
    if (REPOSITORY_PATH.test(repository)) {
      return { forge, server, repository, number: Number(digits) };
    }
  }
  return undefined;
}

/** The repository behind a remote's URL, if its host is a public forge or a configured one. */
export function fromRemote(remote: string, env: Environment): ForgeRepository | undefined {
  const text = remote.replace(SCP_REMOTE, "ssh://$1/$2");
  if (!URL.canParse(text)) return undefined;
  const url = new URL(text);
  for (const { forge, server } of knownServers(env)) {
    const { hostname, host, pathname } = new URL(server);
    // An SSH remote uses a different port, so only its host name is compared.
    const isWeb = url.protocol.startsWith("http");
    if (isWeb ? url.host !== host : url.hostname !== hostname) continue;
    const path = url.pathname.replace(/(\.git)?\/?$/, "");
    const repository = path.slice(path.startsWith(`${pathname}/`) ? pathname.length + 1 : 1);
    if (REPOSITORY_PATH.test(repository)) return { forge, server, repository };
  }
  return undefined;
}

function knownServers(env: Environment): Omit<ForgeRepository, "repository">[] {
  return KINDS.flatMap((forge) => {
    const servers = [configuredServer(forge, env).server, ...FORGES[forge].publicServers];
    return servers.map((server) => ({ forge, server }));
  });
}

export function urlOf({ forge, server, repository, number }: Address): string {
  return `${server}/${repository}/${FORGES[forge].urlSegment}/${number}`;
}

/** The URL of a finding's line, encoded so that no file name can break out of a Markdown link. */
export function urlOfLine(pull: PullRequest, { file, line, side }: Finding): string | undefined {
  if (side === "old" || !isInFile({ file })) return undefined;
  const path = [...Buffer.from(file)].map(percentEncoded).join("");
  const segment = FORGES[pull.forge].fileSegment;
  return `${pull.server}/${pull.repository}/${segment}/${pull.headCommit}/${path}#L${line}`;
}

/** `encodeURIComponent` will not do, since it keeps parentheses and throws on invalid Unicode. */
function percentEncoded(byte: number): string {
  const character = String.fromCharCode(byte);
  return /[\w./-]/.test(character) ? character : `%${Buffer.of(byte).toString("hex")}`;
}

function tokenRemedy({ definition }: ForgeConnection, { server }: ForgeRepository): string {
  const { tokenVariable, serverVariable, publicServers } = definition;
  const where = server === publicServers[0] ? "" : `, and ${serverVariable} to ${server}`;
  return `Set ${tokenVariable} to a token that may comment on it${where}.`;
}

/**
 * Wraps the first request to a forge. A failure there usually means a wrong address or token, so it
 * becomes a usage error with a remedy.
 */
export async function withUsageError<T>(
  request: Promise<T>,
  connection: ForgeConnection,
  where: ForgeRepository,
): Promise<T> {
  try {
    return await request;
  } catch (error) {
    throw error instanceof ForgeError ? notShownError(error, connection, where) : error;
  }
}

export function notShownError(
  error: unknown,
  connection: ForgeConnection,
  where: ForgeRepository,
): UsageError {
  const problem = `${connection.definition.name} would not show the pull request: ${messageOf(error)}`;
  const remedy = isDenied(error)
    ? `Check that it exists. ${tokenRemedy(connection, where)}`
    : "Check the forge's address, or try again later.";
  return new UsageError(problem, remedy);
}

/**
 * Whether the token may comment. In CI the answer may be false, since the job's summary can take
 * the result. Anywhere else, a missing permission is a usage error.
 */
export async function mayPublish(
  connection: ForgeConnection,
  address: Address,
  env: Environment,
): Promise<boolean> {
  if (connection.hasToken && (await canComment(connection.open(address)))) return true;
  if (fromCi(env)) return false;
  const who = connection.hasToken ? "The token may not" : "There is no token with which to";
  throw new UsageError(`${who} comment on ${urlOf(address)}`, tokenRemedy(connection, address));
}

/**
 * Tests for permission by posting an empty comment. No forge has one way to ask what any token may
 * do, but each checks permission before it validates a request. The comment is refused either way,
 * and the kind of refusal gives the answer.
 */
async function canComment(forge: Forge): Promise<boolean> {
  try {
    await forge.addComment("");
    return true;
  } catch (error) {
    if (isDenied(error)) return false;
    if (isInvalid(error)) return true;
    throw error;
  }
}
