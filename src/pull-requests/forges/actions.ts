// Reads the job's pull request in GitHub Actions, and in Gitea's and Forgejo's compatible runners.
import { readFileSync } from "node:fs";
import { z } from "zod";
import type { Environment } from "../../support/program-path.js";
import {
  type CiJob,
  commitId,
  type Details,
  type MergedPullRequest,
  optionalText,
  type Settings,
} from "./forge.js";

/** A deleted fork has no `repo`. */
const branchSchema = z.object({
  sha: commitId,
  ref: z.string(),
  repo: z.object({ full_name: z.string() }).nullish(),
});
export const pullSchema = z.object({
  number: z.number(),
  title: optionalText,
  body: optionalText,
  base: branchSchema,
  head: branchSchema,
});

export function detailsOf({ title, body, base, head }: z.infer<typeof pullSchema>): Details {
  const fork = head.repo?.full_name !== base.repo?.full_name;
  return { title, body, fork, branch: head.ref, baseCommit: base.sha, headCommit: head.sha };
}

export const issueSchema = pullSchema.pick({ title: true, body: true });

export const closedPullSchema = z.object({
  number: z.number(),
  merged_at: optionalText,
  merge_commit_sha: optionalText,
});

export function mergedAmong(pulls: z.infer<typeof closedPullSchema>[]): MergedPullRequest[] {
  return pulls
    .filter((pull) => pull.merged_at)
    .map(({ number, merged_at, merge_commit_sha }) => ({
      number,
      mergedAt: merged_at,
      commit: merge_commit_sha,
    }));
}

const commentedSchema = z.object({
  issue: z.object({ number: z.number(), pull_request: z.object({}).nullish() }),
});
const numberedSchema = z.object({ pull_request: pullSchema.pick({ number: true }) });
const detailedSchema = z.object({ pull_request: pullSchema });

export function isGiteaRunner(env: Environment): boolean {
  return env.GITEA_ACTIONS === "true" || env.FORGEJO_ACTIONS === "true";
}

export function actionsSettings(env: Environment): Settings {
  const repository = env.GITHUB_REPOSITORY;
  return {
    server: env.GITHUB_SERVER_URL,
    api: env.GITHUB_API_URL,
    token: env.GITHUB_TOKEN,
    ci: repository ? jobOf(repository, env) : undefined,
  };
}

function jobOf(repository: string, env: Environment): CiJob {
  const event = readEvent(env);
  // Under `pull_request_target` the ref is the base branch, and only the event has the number.
  const number = numberInRef(env) ?? numberedSchema.safeParse(event).data?.pull_request.number;
  const pull = detailedSchema.safeParse(event).data?.pull_request;
  const issue = commentedSchema.safeParse(event).data?.issue;
  const commentedOn = issue && { number: issue.number, isPullRequest: Boolean(issue.pull_request) };
  return { repository, number, details: pull && detailsOf(pull), commentedOn };
}

function numberInRef(env: Environment): number | undefined {
  const digits = /^refs\/pull\/(\d+)\//.exec(env.GITHUB_REF ?? "")?.[1];
  return digits ? Number(digits) : undefined;
}

function readEvent(env: Environment): unknown {
  if (!env.GITHUB_EVENT_PATH) return undefined;
  try {
    return JSON.parse(readFileSync(env.GITHUB_EVENT_PATH, "utf8"));
  } catch {
    // A container may be given the variable without the file that it names.
    return undefined;
  }
}
