import type { UserConfig } from "../../core/config.js";
import { UsageError } from "../../core/errors.js";
import type { ReviewOptions } from "../../core/options.js";
import { HOST_MODEL } from "../../core/task.js";
import { loadUserConfig } from "../../project/config/user-config.js";
import { checkOptions } from "./check-options.js";
import {
  latestRun,
  openWorkplace,
  type Run,
  type RunOptions,
  type Workplace,
} from "../store/runs.js";

/** A call's options, checked and settled. */
export interface Request extends Workplace {
  user: UserConfig;
  /** With the model that will answer, whoever named it. */
  options: RunOptions;
  /** With `resume`, the run to go on with, if there is one. */
  earlier?: Run;
}

/** Given when a host agent answers the tasks. */
export interface Hosting {
  singleContext: boolean;
}

const NEED_A_MODEL = ["requireModel", "prove", "fix", "loop"] as const;

export async function openRequest(given: ReviewOptions, hosting?: Hosting): Promise<Request> {
  checkOptions(given);
  const { cwd, env, signal, onProgress, resume, ...asked } = given;
  const workplace = await openWorkplace({ cwd, env, signal, onProgress });
  const user = await loadUserConfig(workplace.invocation.env);

  const earlier = resume ? await runToResume(workplace, hosting) : undefined;
  const options = { ...inherited(earlier), ...withoutUndefined(asked) };
  if (hosting) {
    return { ...workplace, user, earlier, options: { ...options, ...hosting, model: HOST_MODEL } };
  }

  // A key in the environment or a program on PATH never picks a model by itself.
  const model = options.model ?? (workplace.invocation.env.INQUEST_MODEL || user.model);
  if (model) (await import("../../models/models.js")).checkModelName(model);
  else refuseIfModelIsNeeded(options);
  return { ...workplace, user, earlier, options: { ...options, model } };
}

async function runToResume(workplace: Workplace, hosting?: Hosting): Promise<Run | undefined> {
  const latest = await latestRun(workplace);
  const isHosted = latest?.manifest.options.model === HOST_MODEL;
  if (latest && isHosted === (hosting !== undefined)) return latest;
  // A new run would have no model, and its pass would be taken for the end of the host's review.
  if (latest && isHosted) {
    throw new UsageError(
      `The latest run, ${latest.id}, is a host's.`,
      "Go on with `inquest host start --resume`, or leave --resume out.",
    );
  }
  const message = "There is no run to resume, so this is a new one.";
  workplace.invocation.onProgress?.({ type: "warning", message });
  return undefined;
}

/** A resumed run keeps its options, but for its budget, which is what usually stopped it. */
function inherited(run: Run | undefined): RunOptions {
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
