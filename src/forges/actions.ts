// GitHub Actions, and the runners of Gitea and Forgejo, which set the same variables.
import { readFileSync } from "node:fs";
import { z } from "zod";
import type { Environment } from "../core/options.js";
import type { Settings } from "./forge.js";

const eventSchema = z.object({ pull_request: z.object({ number: z.number() }) });

export function isGiteaRunner(env: Environment): boolean {
  return env.GITEA_ACTIONS === "true" || env.FORGEJO_ACTIONS === "true";
}

export function actionsSettings(env: Environment): Settings {
  const repository = env.GITHUB_REPOSITORY;
  return {
    server: env.GITHUB_SERVER_URL,
    api: env.GITHUB_API_URL,
    token: env.GITHUB_TOKEN,
    ci: repository ? { repository, number: numberInRef(env) ?? numberInEvent(env) } : undefined,
  };
}

function numberInRef(env: Environment): number | undefined {
  const digits = /^refs\/pull\/(\d+)\//.exec(env.GITHUB_REF ?? "")?.[1];
  return digits ? Number(digits) : undefined;
}

/** Under `pull_request_target` the ref is the base branch, and only the event has the number. */
function numberInEvent(env: Environment): number | undefined {
  if (!env.GITHUB_EVENT_PATH) return undefined;
  try {
    const event: unknown = JSON.parse(readFileSync(env.GITHUB_EVENT_PATH, "utf8"));
    return eventSchema.parse(event).pull_request.number;
  } catch {
    // Another kind of event, or a container that was handed the variable but not the file.
    return undefined;
  }
}
