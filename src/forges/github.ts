import { z } from "zod";
import { groupBy } from "../core/lists.js";
import type { PatchLine } from "../core/patch.js";
import { actionsSettings, isGiteaRunner } from "./actions.js";
import { type Client, hasStatus } from "./client.js";
import { parseHunks } from "./diff.js";
import { idText, optionalText } from "./fields.js";
import type { Address, Comment, DiffFile, Draft, Forge, ForgeDefinition, Thread } from "./forge.js";
import { resolveThreads, viewerLogin } from "./github-graphql.js";
import { detailsOf, pullSchema } from "./github-pull.js";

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
      .filter((pull) => pull.head.ref === branch)
      .map(({ number, head }) => ({ number, headCommit: head.sha }));
  },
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
      threads: threadsOf(await client.list(`${pull}/comments`, commentSchema)),
    }),
    identity: () => identityOf(client),
    async hasWriteAccess({ id }) {
      const path = `${repo}/collaborators/${encodeURIComponent(id)}/permission`;
      return ["admin", "write"].includes((await client.get(path, permissionSchema)).permission);
    },
    addComment: (body) => client.send("POST", issueComments, { body }),
    editComment: (id, body) => client.send("PATCH", `${repo}/issues/comments/${id}`, { body }),
    batchSize: COMMENTS_PER_REVIEW,
    addThreads: (drafts, headCommit) =>
      client.send("POST", `${pull}/reviews`, {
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
  return { id, body, author: { id: user?.login ?? "ghost", app: user?.type === "Bot" } };
}

function threadsOf(comments: z.infer<typeof commentSchema>[]): Thread[] {
  const groups = groupBy(comments, (comment) => comment.in_reply_to_id ?? comment.id);
  return [...groups.values()].flatMap((group) => {
    const [first, ...replies] = group.map(commentOf);
    return first ? [{ first, replies }] : [];
  });
}

function reviewCommentOf({ placement, body }: Draft): object {
  const { path, first, last } = placement;
  const side = placement.side === "old" ? "LEFT" : "RIGHT";
  const numberOf = (line: PatchLine): number | undefined =>
    side === "LEFT" ? line.oldLine : line.newLine;
  // A range of one line is refused.
  const start = first === last ? {} : { start_line: numberOf(first), start_side: side };
  return { path, body, side, line: numberOf(last), ...start };
}
