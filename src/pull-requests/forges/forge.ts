// The interface that each forge implements, and the schemas that their responses share.
import { z } from "zod";
import type { PatchLine, Side } from "../../core/change.js";
import type { PullRequest } from "../../core/pull-request.js";
import type { Environment } from "../../support/program-path.js";
import type { Client } from "./client.js";

export type ForgeRepository = Pick<PullRequest, "forge" | "server" | "repository">;
export type Address = ForgeRepository & Pick<PullRequest, "number">;

export interface Details extends Pick<PullRequest, "baseCommit" | "headCommit" | "fork"> {
  title: string;
  body: string;
  branch: string;
}

export interface Author {
  /** The account's identifier in the forge's API. */
  id: string;
  /** The name by which people mention the account. */
  name: string;
  /** Whether it is an app that the repository's owners have installed. */
  app?: boolean;
}

/** Only GitHub marks the comments of bots, so elsewhere the usual forms of their names must do. */
const BOT_NAME = /(?:^|[-_[])bot\]?$|^(?:project|group)_\d+_bot|^service_account_|-actions$/i;

export function isBot({ app, name }: Author): boolean {
  return app === true || BOT_NAME.test(name);
}

export interface Comment {
  id: string;
  author: Author;
  body: string;
}

export interface Thread {
  first: Comment;
  replies: Comment[];
  /** Set where the conversation page shows a reply apart from the comment that it answers. */
  showsRepliesApart?: boolean;
  reply(body: string): Promise<void>;
}

export interface Discussion {
  /** Comments on the pull request as a whole, oldest first. */
  comments: Comment[];
  /** Comments on lines. */
  threads: Thread[];
}

/** One file as the forge shows it. A file that it does not show has no hunks. */
export interface DiffFile {
  path: string;
  oldPath: string;
  hunks: PatchLine[][];
}

/** A range of lines within one hunk, on which the forge accepts a comment. */
export interface Placement extends Pick<DiffFile, "path" | "oldPath"> {
  side: Side;
  first: PatchLine;
  last: PatchLine;
}

export interface Draft {
  placement: Placement;
  body: string;
}

export interface CommitStatus {
  state: "success" | "failure" | "error";
  /** The name under which a branch's protection can require it. */
  context: string;
  description: string;
  target_url: string;
}

export interface Issue {
  title: string;
  body: string;
  /** Whether it is hidden from some who can see the repository's other issues. */
  confidential?: boolean;
}

export interface MergedPullRequest {
  number: number;
  mergedAt: string;
  /** The commit that brought it into the target branch. */
  commit: string;
}

/**
 * One pull request on one forge. It only translates calls to the API; its callers make every
 * decision.
 */
export interface Forge {
  details(): Promise<Details>;
  diff(): Promise<DiffFile[]>;
  discussion(): Promise<Discussion>;
  /** The `Author.id` of the token's own account. */
  identity(): Promise<string>;
  hasWriteAccess(author: Author): Promise<boolean>;
  addComment(body: string): Promise<void>;
  editComment(id: string, body: string): Promise<void>;
  deleteComment(id: string): Promise<void>;
  setStatus(commit: string, status: CommitStatus): Promise<void>;
  /** The most drafts that `addThreads` takes. It posts all of them or none. */
  batchSize: number;
  addThreads(drafts: Draft[], headCommit: string): Promise<void>;
  editThread(thread: Thread, body: string): Promise<void>;
  /** Absent where the API cannot do it. Threads that are resolved already are left alone. */
  resolveThreads?(threads: Thread[]): Promise<void>;
  /** The language tag of a code block that offers a one-click replacement, if the forge has one. */
  suggestionFence?(lines: number): string;
}

/** What the environment says about one kind of forge. */
export interface Settings {
  server?: string;
  api?: string;
  token?: string;
  /** Set in the forge's own CI. */
  ci?: CiJob;
}

export interface CiJob {
  repository: string;
  number?: number;
  /** The details that the job's environment gives, which can be read without a token. */
  details?: Details;
  /** Set if a comment in the main conversation of an issue or a pull request started the job. */
  commentedOn?: { number: number; isPullRequest: boolean };
}

export interface ForgeDefinition {
  name: string;
  /** A token is meant for the first of these, unless the environment names another server. */
  publicServers: [string, ...string[]];
  /** The path between the repository and the number in a pull request's URL. */
  urlSegment: string;
  /** The path between the repository and the commit in the URL of a file. */
  fileSegment: string;
  tokenVariable: string;
  serverVariable: string;
  /** The user name that goes with a token when git fetches. */
  gitUser: string;
  settings(env: Environment): Settings;
  apiOf(server: string): string;
  /** The open pull requests: all, or those from a branch of this name, also in a fork. */
  listOpen(
    client: Client,
    repository: string,
    branch?: string,
  ): Promise<Pick<PullRequest, "number" | "headCommit">[]>;
  /** The merged ones among the `limit` closed pull requests that were updated last. */
  listMerged(client: Client, repository: string, limit: number): Promise<MergedPullRequest[]>;
  readIssue(client: Client, address: Address): Promise<Issue>;
  open(client: Client, address: Address): Forge;
}

/** A commit id is validated strictly because it is passed on git's command line. */
export const commitId = z.string().regex(/^[0-9a-f]{40,64}$/);

export const idText = z.union([z.number(), z.string()]).transform(String);

export const optionalText = z
  .string()
  .nullish()
  .transform((text) => text ?? "");
