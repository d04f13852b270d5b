// The Gitea forge, which also serves Forgejo, since the two have the same API.
import { z } from "zod";
import { groupBy } from "../../support/lists.js";
import { markerKind } from "../markers.js";
import {
  actionsSettings,
  closedPullSchema,
  isGiteaRunner,
  issueSchema,
  mergedAmong,
} from "./actions.js";
import { type Client, hasStatus, isDenied, pendingReviewError } from "./client.js";
import { parseDiff } from "./diff.js";
import {
  type Address,
  type Comment,
  commitId,
  type Details,
  type Draft,
  type Forge,
  type ForgeDefinition,
  idText,
  optionalText,
  type Thread,
} from "./forge.js";

const HAS_NO_TEAMS = 405;
const MAX_COMMENTS_PER_REVIEW = 50;

const userSchema = z.object({ login: z.string() });
const branchSchema = z.object({ label: z.string(), repo_id: z.number() });
const pullSchema = z.object({
  title: optionalText,
  body: optionalText,
  merge_base: commitId,
  base: branchSchema,
  head: branchSchema.extend({ sha: commitId }),
});
const listedPullSchema = z.object({
  number: z.number(),
  head: branchSchema.extend({ sha: z.string() }),
});
const commentSchema = z.object({ id: idText, body: optionalText, user: userSchema.nullish() });
const reviewSchema = z.object({
  id: idText,
  state: z.string(),
  body: optionalText,
  comments_count: z.number(),
  user: userSchema.nullish(),
});
const lineCommentSchema = commentSchema.extend({
  path: z.string(),
  commit_id: optionalText,
  position: z.number(),
  original_position: z.number(),
});
const permissionSchema = z.object({ permission: z.string() });

export const gitea: ForgeDefinition = {
  name: "Gitea",
  publicServers: ["https://gitea.com", "https://codeberg.org"],
  urlSegment: "pulls",
  fileSegment: "src/commit",
  tokenVariable: "GITEA_TOKEN",
  serverVariable: "GITEA_SERVER_URL",
  gitUser: "oauth2",
  settings(env) {
    const runner = isGiteaRunner(env) ? actionsSettings(env) : {};
    return {
      server: env.GITEA_SERVER_URL || env.FORGEJO_SERVER_URL || runner.server,
      token: env.GITEA_TOKEN || env.FORGEJO_TOKEN || runner.token,
      ci: runner.ci,
    };
  },
  apiOf: (server) => `${server}/api/v1`,
  async listOpen(client, repository, branch) {
    const pulls = await client.list(`repos/${repository}/pulls?state=open`, listedPullSchema);
    return pulls
      .filter((pull) => !branch || pull.head.label === branch)
      .map(({ number, head }) => ({ number, headCommit: head.sha }));
  },
  async listMerged(client, repository, limit) {
    const path = `repos/${repository}/pulls?state=closed&sort=recentupdate`;
    return mergedAmong(await client.list(path, closedPullSchema, limit));
  },
  readIssue: (client, { repository, number }) =>
    client.get(`repos/${repository}/issues/${number}`, issueSchema),
  open,
};

function open(client: Client, { repository, number }: Address): Forge {
  const repo = `repos/${repository}`;
  const pull = `${repo}/pulls/${number}`;
  const issueComments = `${repo}/issues/${number}/comments`;
  const editComment = (id: string, body: string): Promise<void> =>
    client.send("PATCH", `${repo}/issues/comments/${id}`, { body });
  return {
    details: async () => detailsOf(await client.get(pull, pullSchema)),
    diff: async () => parseDiff(await client.text(`${pull}.diff`)),
    discussion: async () => ({
      // This list is never paged.
      comments: (await client.get(issueComments, z.array(commentSchema))).map(commentOf),
      threads: await listThreads(client, pull),
    }),
    identity: async () => (await client.get("user", userSchema)).login,
    hasWriteAccess: ({ id }) => hasWriteAccess(client, repo, id),
    addComment: (body) => client.send("POST", issueComments, { body }),
    editComment,
    deleteComment: (id) => client.send("DELETE", `${repo}/issues/comments/${id}`),
    setStatus: (commit, status) => client.send("POST", `${repo}/statuses/${commit}`, status),
    batchSize: MAX_COMMENTS_PER_REVIEW,
    addThreads: (drafts, headCommit) =>
      postReview(client, pull, headCommit, drafts.map(reviewCommentOf)),
    editThread: ({ first }, body) => editComment(first.id, body),
  };
}

function detailsOf({ title, body, merge_base, base, head }: z.infer<typeof pullSchema>): Details {
  const fork = head.repo_id !== base.repo_id;
  return { title, body, fork, branch: head.label, baseCommit: merge_base, headCommit: head.sha };
}

function commentOf({ id, body, user }: z.infer<typeof commentSchema>): Comment {
  const name = user?.login ?? "Ghost";
  return { id, body, author: { id: name, name } };
}

/**
 * Only a repository's administrator may ask for another user's permission. Other tokens fall back
 * on the list of assignees, who are the users with write access. An organisation's list also
 * includes its readers, so there the answer is no.
 */
async function hasWriteAccess(client: Client, repo: string, login: string): Promise<boolean> {
  try {
    const path = `${repo}/collaborators/${encodeURIComponent(login)}/permission`;
    const { permission } = await client.get(path, permissionSchema);
    return ["owner", "admin", "write"].includes(permission);
  } catch (error) {
    if (!isDenied(error)) throw error;
    if (await belongsToOrganisation(client, repo)) return false;
    const writers = await client.get(`${repo}/assignees`, z.array(userSchema));
    return writers.some((writer) => writer.login === login);
  }
}

async function belongsToOrganisation(client: Client, repo: string): Promise<boolean> {
  try {
    await client.text(`${repo}/teams`);
    return true;
  } catch (error) {
    if (hasStatus(error, [HAS_NO_TEAMS])) return false;
    throw error;
  }
}

/**
 * Gitea adds the comments one by one to the account's pending review, and then submits that. So a
 * person's draft would be published with them, and a failure leaves the first ones pending, where a
 * second attempt would repeat them.
 */
async function postReview(
  client: Client,
  pull: string,
  commit: string,
  comments: object[],
): Promise<void> {
  const earlier = await pendingReview(client, pull);
  if (earlier?.isPersonal) throw pendingReviewError();
  if (earlier) await client.send("DELETE", earlier.path);
  try {
    await client.send("POST", `${pull}/reviews`, { commit_id: commit, event: "COMMENT", comments });
  } catch (error) {
    const left = await pendingReview(client, pull);
    if (left && !left.isPersonal) await client.send("DELETE", left.path);
    throw error;
  }
}

/** The pending review of the token's account. An administrator is shown other people's too. */
async function pendingReview(
  client: Client,
  pull: string,
): Promise<{ path: string; isPersonal: boolean } | undefined> {
  const reviews = await client.list(`${pull}/reviews`, reviewSchema);
  const pending = reviews.filter(({ state }) => state === "PENDING");
  if (pending.length === 0) return undefined;
  const { login } = await client.get("user", userSchema);
  const own = pending.find(({ user }) => user?.login === login);
  if (!own) return undefined;
  const path = `${pull}/reviews/${own.id}`;
  const comments = await client.get(`${path}/comments`, z.array(commentSchema));
  // Inquest's reviews have no text of their own, and each of their comments has a marker.
  const isPersonal = own.body !== "" || comments.some(({ body }) => !markerKind(body));
  return { path, isPersonal };
}

/** The API has no threads, so comments on the same line are grouped, as the web pages do. */
async function listThreads(client: Client, pull: string): Promise<Thread[]> {
  const comments: z.infer<typeof lineCommentSchema>[] = [];
  for (const review of await client.list(`${pull}/reviews`, reviewSchema)) {
    if (review.comments_count === 0 || review.state === "PENDING") continue;
    const path = `${pull}/reviews/${review.id}/comments`;
    comments.push(...(await client.get(path, z.array(lineCommentSchema))));
  }
  comments.sort((a, b) => Number(a.id) - Number(b.id));
  const lines = groupBy(comments, (c) => `${c.position} ${c.original_position} ${c.path}`);
  return [...lines.values()].flatMap((group) => {
    const [first, ...replies] = group.map(commentOf);
    const [place] = group;
    if (!first || !place) return [];
    // The API has no replies either, so a reply is a review with one comment on the same line.
    const { path, position, original_position, commit_id } = place;
    const line = { path, new_position: position, old_position: original_position };
    const reply = (body: string): Promise<void> =>
      postReview(client, pull, commit_id, [{ ...line, body }]);
    return [{ first, replies, reply, showsRepliesApart: true }];
  });
}

/**
 * A comment is attached to one line and shows the lines above it, so the range's last line is used.
 */
function reviewCommentOf({ placement: { path, side, last }, body }: Draft): object {
  const position = side === "old" ? { old_position: last.oldLine } : { new_position: last.newLine };
  return { path, body, ...position };
}
