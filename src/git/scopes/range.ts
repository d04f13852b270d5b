// The `--range` scope: the commits in `A..B`.
import { UsageError } from "../../support/errors.js";
import { mergeBase, resolveCommit, shortId } from "../revisions.js";
import { sinceFork, noCommonCommitError } from "./branch.js";
import type { FrozenScope, ScopeContext } from "./frozen.js";

const DOTS = /\.{2,3}/;
const FULL_ID = /^[0-9a-f]{40,64}$/;

export async function rangeScope(
  { objects, head }: ScopeContext,
  range: string,
): Promise<FrozenScope> {
  const [from, to] = endsOf(range);
  const [first, second] = await Promise.all([
    resolveCommit(objects, from),
    resolveCommit(objects, to),
  ]);
  const fork = await mergeBase(objects, second.id, [first.id]);
  if (fork === undefined) throw noCommonCommitError(from, to);
  const isReversed = fork === second.id && first.id !== second.id;
  const tip = isReversed ? first : second;
  const [older, newer] = (isReversed ? [to, from] : [from, to]).map(displayName);
  return {
    ...(await sinceFork(objects, fork, tip)),
    kind: "range",
    description: `${older}..${newer}`,
    notes: isReversed
      ? [`The range was reversed, so it was turned round: ${older}..${newer}.`]
      : [],
    branch: tip.id === head.commit?.id ? head.branch : undefined,
  };
}

/** As in git, an end that is left out is HEAD. */
function endsOf(range: string): [string, string] {
  const [from, to, ...more] = range.split(DOTS);
  if (to === undefined || more.length > 0 || (from === "" && to === "")) {
    throw new UsageError(`"${range}" is not a range.`, "Write it as A..B, as in main..HEAD.");
  }
  return [from || "HEAD", to || "HEAD"];
}

function displayName(revision: string): string {
  return FULL_ID.test(revision) ? shortId(revision) : revision;
}
