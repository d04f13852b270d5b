// What GitHub's REST API cannot do.
import { z } from "zod";
import { type Client, ForgeError } from "./client.js";
import { idText } from "./fields.js";
import type { Thread } from "./forge.js";

const THREADS = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { id isResolved comments(first: 1) { nodes { fullDatabaseId } } }
      }
    }
  }
}`;

const RESOLVE = `mutation($id: ID!) {
  resolveReviewThread(input: { threadId: $id }) { thread { id } }
}`;

const replySchema = z.object({
  data: z.unknown().optional(),
  errors: z.array(z.object({ message: z.string() })).optional(),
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

export async function viewerLogin(client: Client): Promise<string> {
  return viewerSchema.parse(await query(client, "query { viewer { login } }")).viewer.login;
}

export async function resolveThreads(
  client: Client,
  repository: string,
  number: number,
  threads: Thread[],
): Promise<void> {
  const wanted = new Set(threads.map(({ first }) => first.id));
  for (const { id, isResolved, comments } of await listThreads(client, repository, number)) {
    const isWanted = comments.nodes.some((comment) => wanted.has(comment.fullDatabaseId));
    if (isWanted && !isResolved) await query(client, RESOLVE, { id });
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
    const data = await query(client, THREADS, { owner, name, number, after });
    const { nodes, pageInfo } = threadsSchema.parse(data).repository.pullRequest.reviewThreads;
    threads.push(...nodes);
    after = pageInfo.hasNextPage ? pageInfo.endCursor : null;
  } while (after);
  return threads;
}

async function query(client: Client, text: string, variables = {}): Promise<unknown> {
  // Enterprise Server has it beside the REST API, at /api/graphql.
  const path = client.api.endsWith("/v3") ? "../graphql" : "graphql";
  const { data, errors } = await client.post(path, { query: text, variables }, replySchema);
  // A refusal comes with status 200.
  if (errors?.[0]) throw new ForgeError(`GitHub refused a query: ${errors[0].message}`, 403);
  return data;
}
