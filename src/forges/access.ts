import { UsageError } from "../core/errors.js";
import type { Environment } from "../core/options.js";
import { ForgeError, isDenied, isInvalid } from "./client.js";
import type { Address, Forge, Repository } from "./forge.js";
import { type Connection, fromCi, tokenRemedy, urlOf } from "./locate.js";

/** For the first request to a forge, whose failure is the user's to cure. */
export async function explained<T>(
  request: Promise<T>,
  connection: Connection,
  where: Repository,
): Promise<T> {
  try {
    return await request;
  } catch (error) {
    if (!(error instanceof ForgeError)) throw error;
    const problem = `${connection.definition.name} would not show the pull request: ${error.message}`;
    const remedy = isDenied(error)
      ? `Check that it exists. ${tokenRemedy(connection, where)}`
      : "Check the forge's address, or try again later.";
    throw new UsageError(problem, remedy);
  }
}

/** False only in CI, where the job's own pages can take the result. Elsewhere that is an error. */
export async function mayPublish(
  connection: Connection,
  address: Address,
  env: Environment,
): Promise<boolean> {
  if (connection.hasToken && (await canComment(connection.open(address)))) return true;
  if (fromCi(env)) return false;
  const who = connection.hasToken ? "The token may not" : "There is no token with which to";
  throw new UsageError(`${who} comment on ${urlOf(address)}`, tokenRemedy(connection, address));
}

/**
 * No forge tells in one way what every kind of token may do, but each checks that before it checks
 * the request. So an empty comment is refused either way, and the kind of refusal is the answer.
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
