// The GitHub forge. It uses the REST API, and GraphQL for what REST cannot do.
import { z } from "zod";
import type { PatchLine } from "../../core/change.js";
import { messageOf } from "../../support/errors.js";
import { groupBy } from "../../support/lists.js";
import {
  actionsSettings,
  closedPullSchema,
  detailsOf,
  isGiteaRunner,
  issueSchema,
  mergedAmong,
  pullSchema,
} from "./actions.js";
import {
  type Client,
  ForgeError,
  hasStatus,
  isInvalid,
  pendingReviewError,
  RATE_LIMIT_WAIT_MS,
} from "./client.js";
import { parseHunks } from "./diff.js";
import {
  type Address,
  type Comment,
  type DiffFile,
  type Draft,
  type Forge,
  type ForgeDefinition,
  idText,
  optionalText,
  type Thread,
} from "./forge.js";

const PUBLIC_SERVER = "https://github.com";
const COMMENTS_PER_REVIEW = 50;
const FORBIDDEN = 403;

const fileSchema = z.object({
  filename: z.string(),
  previous_filename: z.string().nullish(),
  patch: optionalText,
});
const commentSchema = z.object({
  id: idText,
  body: optionalText,
  user: z.object({ login: z.string(), type: optionalText }).nullish(),
  in_reply_to_id: idText.nullish(),
});
const permissionSchema = z.object({ permission: z.string() });

const THREADS_QUERY = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { id isResolved comments(first: 1) { nodes { fullDatabaseId } } }
      }
    }
  }
}`;

const RESOLVE_MUTATION = `mutation($id: ID!) {
  resolveReviewThread(input: { threadId: $id }) { thread { id } }
}`;

const replySchema = z.object({
  data: z.unknown().optional(),
  errors: z.array(z.object({ message: z.string(), type: optionalText })).optional(),
});
const viewerSchema = z.object({ viewer: z.object({ login: z.string() }) });
const threadSchema = z.object({
  id: z.string(),
  isResolved: z.boolean(),
  comments: z.object({ nodes: z.array(z.object({ fullDatabaseId: idText })) }),
});
const pageSchema = z.object({
  pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
  nodes: z.array(threadSchema),
});
const threadsSchema = z.object({
  repository: z.object({ pullRequest: z.object({ reviewThreads: pageSchema }) }),
});

export const github: ForgeDefinition = {
  name: "GitHub",
  publicServers: [PUBLIC_SERVER],
  urlSegment: "pull",
  fileSegment: "blob",
  tokenVariable: "GITHUB_TOKEN",
  serverVariable: "GITHUB_SERVER_URL",
  gitUser: "x-access-token",
  settings(env) {
    if (isGiteaRunner(env)) return {};
    const settings = actionsSettings(env);
    return { ...settings, token: settings.token || env.GH_TOKEN };
  },
  apiOf(server) {
    const { protocol, host } = new URL(server);
    const hosted = server === PUBLIC_SERVER || host.endsWith(".ghe.com");
    return hosted ? `${protocol}//api.${host}` : `${server}/api/v3`;
  },
  async listOpen(client, repository, branch) {
    const pulls = await client.list(`repos/${repository}/pulls?state=open`, pullSchema);
    return pulls
      .filter((pull) => !branch || pull.head.ref === branch)
      .map(({ number, head }) => ({ number, headCommit: head.sha }));
  },
  async listMerged(client, repository, limit) {
    const path = `repos/${repository}/pulls?state=closed&sort=updated&direction=desc`;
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
  return {
    details: async () => detailsOf(await client.get(pull, pullSchema)),
    diff: async () => (await client.list(`${pull}/files`, fileSchema)).map(diffFileOf),
    discussion: async () => ({
      comments: (await client.list(issueComments, commentSchema)).map(commentOf),
      threads: await listCommentThreads(client, pull),
    }),
    identity: () => identityOf(client),
    async hasWriteAccess({ id }) {
      const path = `${repo}/collaborators/${encodeURIComponent(id)}/permission`;
      return ["admin", "write"].includes((await client.get(path, permissionSchema)).permission);
    },
    addComment: (body) => client.send("POST", issueComments, { body }),
    editComment: (id, body) => client.send("PATCH", `${repo}/issues/comments/${id}`, { body }),
    deleteComment: (id) => client.send("DELETE", `${repo}/issues/comments/${id}`),
    setStatus: (commit, status) => client.send("POST", `${repo}/statuses/${commit}`, status),
    batchSize: COMMENTS_PER_REVIEW,
    addThreads: (drafts, headCommit) =>
      postOnLines(client, `${pull}/reviews`, {
        commit_id: headCommit,
        // Without an event the review stays pending, and this event requires a body.
        event: "COMMENT",
        body: "New findings from Inquest. Its summary comment has the whole result.",
        comments: drafts.map(reviewCommentOf),
      }),
    editThread: ({ first }, body) =>
      client.send("PATCH", `${repo}/pulls/comments/${first.id}`, { body }),
    resolveThreads: (threads) => resolveThreads(client, repository, number, threads),
    suggestionFence: () => "suggestion",
  };
}

/** A pending review makes GitHub refuse every comment on lines, with the status of a bad one. */
async function postOnLines(client: Client, path: string, body: object): Promise<void> {
  try {
    await client.send("POST", path, body);
  } catch (error) {
    throw isInvalid(error) && messageOf(error).includes("one pending review")
      ? pendingReviewError()
      : error;
  }
}

/** The token of an app, such as that of Actions, is refused by `/user` but known to GraphQL. */
async function identityOf(client: Client): Promise<string> {
  try {
    return (await client.get("user", z.object({ login: z.string() }))).login;
  } catch (error) {
    if (!hasStatus(error, [FORBIDDEN])) throw error;
    return viewerLogin(client);
  }
}

function diffFileOf(file: z.infer<typeof fileSchema>): DiffFile {
  const oldPath = file.previous_filename ?? file.filename;
  return { path: file.filename, oldPath, hunks: parseHunks(file.patch) };
}

function commentOf({ id, body, user }: z.infer<typeof commentSchema>): Comment {
  const name = user?.login ?? "ghost";
  return { id, body, author: { id: name, name, app: user?.type === "Bot" } };
}

async function listCommentThreads(client: Client, pull: string): Promise<Thread[]> {
  const comments = await client.list(`${pull}/comments`, commentSchema);
  const groups = groupBy(comments, (comment) => comment.in_reply_to_id ?? comment.id);
  return [...groups.values()].flatMap((group) => {
    const [first, ...replies] = group.map(commentOf);
    if (!first) return [];
    const reply = (body: string): Promise<void> =>
      postOnLines(client, `${pull}/comments/${first.id}/replies`, { body });
    return [{ first, replies, reply }];
  });
}

function reviewCommentOf({ placement, body }: Draft): object {
  const { path, first, last } = placement;
  const side = placement.side === "old" ? "LEFT" : "RIGHT";
  const numberOf = (line: PatchLine): number | undefined =>
    side === "LEFT" ? line.oldLine : line.newLine;
  // GitHub rejects a range whose start is its end.
  const start = first === last ? {} : { start_line: numberOf(first), start_side: side };
  return { path, body, side, line: numberOf(last), ...start };
}

async function viewerLogin(client: Client): Promise<string> {
  return viewerSchema.parse(await query(client, "query { viewer { login } }")).viewer.login;
}

async function resolveThreads(
  client: Client,
  repository: string,
  number: number,
  threads: Thread[],
): Promise<void> {
  const wanted = new Set(threads.map(({ first }) => first.id));
  for (const { id, isResolved, comments } of await listThreads(client, repository, number)) {
    const isWanted = comments.nodes.some((comment) => wanted.has(comment.fullDatabaseId));
    if (isWanted && !isResolved) await query(client, RESOLVE_MUTATION, { id });
  }
}

async function listThreads(
  client: Client,
  repository: string,
  number: number,
): Promise<z.infer<typeof threadSchema>[]> {
  const [owner, name] = repository.split("/");
  const threads: z.infer<typeof threadSchema>[] = [];
  let after: string | null = null;
  do {
    const data = await query(client, THREADS_QUERY, { owner, name, number, after });
    const { nodes, pageInfo } = threadsSchema.parse(data).repository.pullRequest.reviewThreads;
    threads.push(...nodes);
    after = pageInfo.hasNextPage ? pageInfo.endCursor : null;
  } while (after);
  return threads;
}

async function query(client: Client, text: string, variables = {}): Promise<unknown> {
  // GitHub Enterprise Server has GraphQL beside the REST API, at /api/graphql.
  const path = client.api.endsWith("/v3") ? "../graphql" : "graphql";
  const { data, errors } = await client.post(path, { query: text, variables }, replySchema);
  const [error] = errors ?? [];
  if (!error) return data;
  // GraphQL reports a refusal or a rate limit with status 200, so it is turned into a 403 here.
  const waitMs = error.type.startsWith("RATE_LIMIT") ? RATE_LIMIT_WAIT_MS : undefined;
  throw new ForgeError(`GitHub refused a query: ${error.message}`, FORBIDDEN, waitMs);
}
