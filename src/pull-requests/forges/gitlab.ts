// The GitLab forge, where a pull request is called a merge request.
import { z } from "zod";
import type { Environment } from "../../support/program-path.js";
import type { Client } from "./client.js";
import { parseHunks } from "./diff.js";
import {
  type Address,
  type Comment,
  commitId,
  type Details,
  type DiffFile,
  type Discussion,
  type Draft,
  type Forge,
  type ForgeDefinition,
  idText,
  optionalText,
} from "./forge.js";
import { postStatus } from "./gitlab-status.js";

/** The lowest role that may push. */
const DEVELOPER = 30;
/** Some versions answer a request for more with status 500. */
const MAX_DIFFS_PER_PAGE = 30;

const requestSchema = z.object({
  title: optionalText,
  description: optionalText,
  source_branch: z.string(),
  source_project_id: z.number().nullable(),
  target_project_id: z.number(),
  diff_refs: z.object({ base_sha: commitId, head_sha: commitId }).nullish(),
});
const issueSchema = z.object({
  title: optionalText,
  description: optionalText,
  confidential: z.boolean().optional(),
});
const mergedSchema = z.object({
  iid: z.number(),
  merged_at: optionalText,
  updated_at: z.string(),
  sha: optionalText,
  merge_commit_sha: optionalText,
  squash_commit_sha: optionalText,
});
const versionSchema = z.object({
  base_commit_sha: commitId,
  start_commit_sha: commitId,
  head_commit_sha: commitId,
});
const fileSchema = z.object({ old_path: z.string(), new_path: z.string(), diff: optionalText });
const noteSchema = z.object({
  id: idText,
  type: optionalText,
  body: optionalText,
  author: z.object({ id: idText, username: optionalText }),
  system: z.boolean().nullish(),
  resolved: z.boolean().nullish(),
});
const discussionSchema = z.object({ id: z.string(), notes: z.array(noteSchema) });
const memberSchema = z.object({ access_level: z.number() });

export const gitlab: ForgeDefinition = {
  name: "GitLab",
  publicServers: ["https://gitlab.com"],
  urlSegment: "-/merge_requests",
  fileSegment: "-/blob",
  tokenVariable: "GITLAB_TOKEN",
  serverVariable: "CI_SERVER_URL",
  gitUser: "oauth2",
  settings(env) {
    // A fork's pipeline runs in the fork, while its merge request belongs to the target.
    const repository = env.CI_MERGE_REQUEST_PROJECT_PATH || env.CI_PROJECT_PATH;
    const number = Number(env.CI_MERGE_REQUEST_IID) || undefined;
    return {
      server: env.CI_SERVER_URL,
      api: env.CI_API_V4_URL,
      // CI_JOB_TOKEN is not used: it is refused on discussions.
      token: env.GITLAB_TOKEN,
      ci: repository ? { repository, number, details: detailsInJob(env) } : undefined,
    };
  },
  apiOf: (server) => `${server}/api/v4`,
  async listOpen(client, repository, branch) {
    const query = `state=opened${branch ? `&source_branch=${encodeURIComponent(branch)}` : ""}`;
    const path = `projects/${encodeURIComponent(repository)}/merge_requests?${query}`;
    const requests = await client.list(path, z.object({ iid: z.number(), sha: optionalText }));
    return requests.map(({ iid, sha }) => ({ number: iid, headCommit: sha }));
  },
  async listMerged(client, repository, limit) {
    const path = `projects/${encodeURIComponent(repository)}/merge_requests?state=merged&order_by=updated_at`;
    return (await client.list(path, mergedSchema, limit)).map((request) => ({
      number: request.iid,
      mergedAt: request.merged_at || request.updated_at,
      commit: request.merge_commit_sha || request.squash_commit_sha || request.sha,
    }));
  },
  async readIssue(client, { repository, number }) {
    const path = `projects/${encodeURIComponent(repository)}/issues/${number}`;
    const { description, ...issue } = await client.get(path, issueSchema);
    return { ...issue, body: description };
  },
  open,
};

function open(client: Client, { repository, number }: Address): Forge {
  const project = `projects/${encodeURIComponent(repository)}`;
  const request = `${project}/merge_requests/${number}`;
  const discussions = `${request}/discussions`;
  const editNote = (id: string, body: string): Promise<void> =>
    client.send("PUT", `${request}/notes/${id}`, { body });
  let versions: z.infer<typeof versionSchema>[] | undefined;
  return {
    details: async () => detailsOf(await client.get(request, requestSchema)),
    diff: async () =>
      (await client.list(`${request}/diffs`, fileSchema, Infinity, MAX_DIFFS_PER_PAGE)).map(
        diffFileOf,
      ),
    discussion: () => listDiscussion(client, discussions),
    identity: async () => (await client.get("user", z.object({ id: idText }))).id,
    hasWriteAccess: async ({ id }) =>
      (await client.get(`${project}/members/all/${id}`, memberSchema)).access_level >= DEVELOPER,
    addComment: (body) => client.send("POST", `${request}/notes`, { body }),
    editComment: editNote,
    deleteComment: (id) => client.send("DELETE", `${request}/notes/${id}`),
    setStatus: (commit, status) => postStatus({ client, project, request }, commit, status),
    batchSize: 1,
    async addThreads(drafts, headCommit) {
      versions ??= await client.get(`${request}/versions`, z.array(versionSchema));
      const version = versions.find((candidate) => candidate.head_commit_sha === headCommit);
      if (!version) throw new Error(`GitLab has no diff of ${headCommit}`);
      for (const draft of drafts) await client.send("POST", discussions, threadOf(draft, version));
    },
    editThread: ({ first }, body) => editNote(first.id, body),
    async resolveThreads(threads) {
      const wanted = new Set(threads.map(({ first }) => first.id));
      for (const { id, notes } of await client.list(discussions, discussionSchema)) {
        const isOpen = notes.some((note) => wanted.has(note.id) && !note.resolved);
        if (isOpen) await client.send("PUT", `${discussions}/${id}`, { resolved: true });
      }
    },
    suggestionFence: (lines) => `suggestion:-0+${lines - 1}`,
  };
}

function detailsOf(request: z.infer<typeof requestSchema>): Details {
  if (!request.diff_refs) throw new Error("GitLab has not yet made the merge request's diff");
  return {
    title: request.title,
    body: request.description,
    branch: request.source_branch,
    baseCommit: request.diff_refs.base_sha,
    headCommit: request.diff_refs.head_sha,
    fork: request.source_project_id !== request.target_project_id,
  };
}

function detailsInJob(env: Environment): Details | undefined {
  const baseCommit = commitId.safeParse(env.CI_MERGE_REQUEST_DIFF_BASE_SHA).data;
  // In a merged-results pipeline CI_COMMIT_SHA is the merge commit, and only then is the source
  // branch's commit given separately.
  const head = env.CI_MERGE_REQUEST_SOURCE_BRANCH_SHA || env.CI_COMMIT_SHA;
  const headCommit = commitId.safeParse(head).data;
  const branch = env.CI_MERGE_REQUEST_SOURCE_BRANCH_NAME;
  if (!baseCommit || !headCommit || !branch) return undefined;
  const source = env.CI_MERGE_REQUEST_SOURCE_PROJECT_ID;
  return {
    title: env.CI_MERGE_REQUEST_TITLE ?? "",
    body: env.CI_MERGE_REQUEST_DESCRIPTION ?? "",
    branch,
    baseCommit,
    headCommit,
    fork: !source || source !== env.CI_MERGE_REQUEST_PROJECT_ID,
  };
}

function diffFileOf(file: z.infer<typeof fileSchema>): DiffFile {
  return { path: file.new_path, oldPath: file.old_path, hunks: parseHunks(file.diff) };
}

async function listDiscussion(client: Client, path: string): Promise<Discussion> {
  const found: Discussion = { comments: [], threads: [] };
  for (const { id, notes } of await client.list(path, discussionSchema)) {
    // GitLab writes system notes, such as "changed this line", under a person's name.
    const comments = notes.filter(({ system }) => !system).map(commentOf);
    const [first, ...replies] = comments;
    const reply = (body: string): Promise<void> =>
      client.send("POST", `${path}/${id}/notes`, { body });
    if (first && notes[0]?.type === "DiffNote") found.threads.push({ first, replies, reply });
    else found.comments.push(...comments);
  }
  return found;
}

function commentOf({ id, body, author }: z.infer<typeof noteSchema>): Comment {
  return { id, body, author: { id: author.id, name: author.username } };
}

/** An added line has only its new number, a removed one its old, and an unchanged one both. */
function threadOf({ placement, body }: Draft, version: z.infer<typeof versionSchema>): object {
  const position = {
    position_type: "text",
    base_sha: version.base_commit_sha,
    start_sha: version.start_commit_sha,
    head_sha: version.head_commit_sha,
    old_path: placement.oldPath,
    new_path: placement.path,
    old_line: placement.first.oldLine,
    new_line: placement.first.newLine,
  };
  return { body, position };
}
