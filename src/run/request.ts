// Turns a call's options into a request, deciding which model answers and which run to resume.
import { loadUserConfig } from "../config/user.js";
import type { UserConfig } from "../core/config.js";
import type { ReviewOptions } from "../core/options.js";
import { emitWarning } from "../core/progress.js";
import { HOST_MODEL } from "../core/task.js";
import {
  latestRun,
  openBranchRun,
  openRepoContext,
  type RepoContext,
  type Run,
  type RunOptions,
} from "../store/runs.js";
import { UsageError } from "../support/errors.js";
import { checkOptions } from "./options.js";

/** A call's validated options, with the repository and the user's config. */
export interface Request extends RepoContext {
  user: UserConfig;
  /** `model` is the one that will answer, whether a flag, a variable or the config named it. */
  options: RunOptions;
  /** The run to resume, if `resume` was given and there is one. */
  earlier?: Run;
}

/** Present when a host agent answers the tasks. */
export interface Hosting {
  singleContext: boolean;
}

const NEED_A_MODEL = ["requireModel", "prove", "fix", "loop"] as const;

export async function openRequest(given: ReviewOptions, hosting?: Hosting): Promise<Request> {
  checkOptions(given);
  const { cwd, env, signal, onProgress, resume, ...asked } = given;
  const repo = await openRepoContext({ cwd, env, signal, onProgress });
  const user = await loadUserConfig(repo.invocation.env);

  const earlier = resume ? await runToResume(repo, hosting) : undefined;
  const options = { ...optionsToResume(earlier), ...withoutUndefined(asked) };
  if (asked.keepTests && !options.fix && !options.loop) {
    throw new UsageError(
      "--keep-tests keeps the tests of fixes, and no fix was asked for.",
      "Add --fix or --loop.",
    );
  }
  if (hosting) {
    return { ...repo, user, earlier, options: { ...options, ...hosting, model: HOST_MODEL } };
  }

  // A key in the environment or a program on PATH never picks a model by itself.
  const model = options.model ?? (repo.invocation.env.INQUEST_MODEL || user.model);
  if (model) (await import("../models/models.js")).checkModelName(model);
  else refuseIfModelIsNeeded(options);
  return { ...repo, user, earlier, options: { ...options, model } };
}

/** For a command that only looks, and must run no project command even in a trusted repository. */
export function withoutTrust(request: Request): Request {
  return { ...request, user: { ...request.user, trusted: [] } };
}

/**
 * The options that make a later command use a stored run's model. There are none if the command
 * names another model, because the run's endpoint must not receive another provider's key.
 */
export function inheritModel({ manifest }: Run, given: RunOptions): RunOptions {
  const { model, baseUrl, contextWindow, effort } = manifest.options;
  if (given.model !== undefined && given.model !== model) return {};
  return withoutUndefined({
    model,
    baseUrl: given.baseUrl ?? baseUrl,
    contextWindow: given.contextWindow ?? contextWindow,
    effort: given.effort ?? effort,
  });
}

async function runToResume(repo: RepoContext, hosting?: Hosting): Promise<Run | undefined> {
  const latest = (await latestRun(repo)) && (await openBranchRun(repo));
  const isHosted = latest?.manifest.options.model === HOST_MODEL;
  if (latest && isHosted === (hosting !== undefined)) return latest;
  // A new run would have no model, and the user could mistake its pass for the host's result.
  if (latest && isHosted) {
    throw new UsageError(
      `The latest run, ${latest.id}, is a host's.`,
      "Go on with `inquest host start --resume`, or leave --resume out.",
    );
  }
  const message = "There is no run to resume, so this is a new one.";
  emitWarning(repo.invocation, message);
  return undefined;
}

/** A resumed run keeps its options except the budget, which is usually what stopped it. */
function optionsToResume(run: Run | undefined): RunOptions {
  return { ...run?.manifest.options, budgetTokens: undefined, budgetUsd: undefined };
}

function withoutUndefined(options: RunOptions): RunOptions {
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
}

function refuseIfModelIsNeeded(options: RunOptions): void {
  const option = NEED_A_MODEL.find((name) => options[name]);
  if (!option) return;
  const flag = option === "requireModel" ? "--require-model" : `--${option}`;
  throw new UsageError(
    `${flag} was given, but no model is named.`,
    "Name one with --model or INQUEST_MODEL, such as anthropic:<id>, openai:<id> or claude-code.",
  );
}
