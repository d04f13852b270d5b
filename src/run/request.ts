import { z } from "zod";
import { loadUserConfig } from "../config/user.js";
import type { Endpoint, UserConfig } from "../core/config.js";
import type { ReviewOptions } from "../core/options.js";
import { emitWarning } from "../core/progress.js";
import { HOST_MODEL, type ModelIdentities, type Models } from "../core/task.js";
import { FAIL_ON, LEVELS } from "../core/vocabulary.js";
import {
  latestRun,
  openRepoContext,
  type RepoContext,
  type Run,
  type RunOptions,
} from "../store/runs.js";
import { UsageError } from "../support/errors.js";
import { unique } from "../support/lists.js";

/** A call's options, checked and settled. */
export interface Request extends RepoContext {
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
  const repo = await openRepoContext({ cwd, env, signal, onProgress });
  const user = await loadUserConfig(repo.invocation.env);

  const earlier = resume ? await runToResume(repo, hosting) : undefined;
  const options = { ...inherited(earlier), ...withoutUndefined(asked) };
  if (hosting) {
    return { ...repo, user, earlier, options: { ...options, ...hosting, model: HOST_MODEL } };
  }

  // A key in the environment or a program on PATH never picks a model by itself.
  const model = options.model ?? (repo.invocation.env.INQUEST_MODEL || user.model);
  if (model) (await import("../models/models.js")).checkModelName(model);
  else refuseIfModelIsNeeded(options);
  return { ...repo, user, earlier, options: { ...options, model } };
}

async function runToResume(repo: RepoContext, hosting?: Hosting): Promise<Run | undefined> {
  const latest = await latestRun(repo);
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
  emitWarning(repo.invocation, message);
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

const text = z.string().min(1, "it is empty");
const texts = z.array(text);
const flag = z.boolean();
const whole = z.int().positive();

/** The scopes that are only named. A patch brings its text along. */
export const namedScopeSchema = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.enum(["auto", "uncommitted", "staged", "unstaged"]) }),
  z.strictObject({ kind: z.literal("commit"), revisions: texts.min(1, "it is empty") }),
  z.strictObject({ kind: z.literal("range"), range: text }),
  z.strictObject({ kind: z.literal("branch"), branch: text.optional(), base: text.optional() }),
  z.strictObject({ kind: z.literal("since"), ref: text }),
  z.strictObject({ kind: z.literal("tree"), paths: texts.optional() }),
  z.strictObject({ kind: z.literal("pr"), pr: text }),
]);

const scopeSchema = z.discriminatedUnion("kind", [
  ...namedScopeSchema.options,
  z.strictObject({
    kind: z.literal("patch"),
    patch: z.union([z.string(), z.instanceof(Uint8Array)]),
  }),
]);

const optionsSchema = z
  .strictObject({
    cwd: text,
    env: z.unknown(),
    signal: z.unknown(),
    onProgress: z.function(),
    scope: scopeSchema,
    paths: texts,
    level: z.enum(["auto", ...LEVELS]),
    model: text,
    baseUrl: z.url({ protocol: /^https?$/, error: "it must start with http:// or https://" }),
    contextWindow: whole,
    requireModel: flag,
    failOn: z.enum(FAIL_ON),
    allowIncomplete: flag,
    allowCommands: flag,
    trustConfig: flag,
    budgetTokens: whole,
    budgetUsd: z.number().positive(),
    timeout: z.number().positive(),
    concurrency: whole,
    resume: flag,
    cache: flag,
    full: flag,
    spec: text,
    focus: z.string(),
    advisories: flag,
    debt: flag,
    prove: flag,
    fix: flag,
    loop: flag,
    publish: flag,
  } satisfies Record<keyof ReviewOptions, z.ZodType>)
  .partial();

/** A misspelt option in plain JavaScript must not pass for a review with the defaults. */
function checkOptions(options: ReviewOptions): void {
  const [issue] = optionsSchema.safeParse(options).error?.issues ?? [];
  if (!issue) return;
  const name = issue.path.length > 0 ? `The option ${issue.path.join(".")}` : "An option";
  throw new UsageError(
    `${name} is not valid: ${issue.message}.`,
    "`inquest review --help` lists the options.",
  );
}

export const DEFAULT_BUDGET_TOKENS = 3_000_000;

export interface ConnectedModels extends Models {
  identities: ModelIdentities;
}

/** The models of a request, ready to answer. Throws a `UsageError` if one cannot be used. */
export async function connectModels(request: Request): Promise<ConnectedModels | undefined> {
  const { options, user, invocation } = request;
  if (!options.model) return undefined;
  const { openModels } = await import("../models/models.js");
  const models = await openModels({
    names: unique([options.model, ...Object.values(user.models)]),
    fallback: user.fallback,
    endpointOf: (model) => endpointOf(model, options, user),
    env: invocation.env,
    cwd: invocation.cwd,
    budgetTokens: options.budgetTokens ?? DEFAULT_BUDGET_TOKENS,
    budgetUsd: options.budgetUsd,
    timeoutSeconds: options.timeout,
    concurrency: options.concurrency,
    signal: invocation.signal,
    onWarning: (message) => emitWarning(invocation, message),
  });
  return { ...models, identities: await identifyModels(request) };
}

export async function identifyModels({
  options,
  user,
  invocation,
}: Pick<Request, "options" | "user" | "invocation">): Promise<ModelIdentities> {
  if (!options.model || options.model === HOST_MODEL) return {};
  const { identifyModel } = await import("../models/identity.js");
  const identities: ModelIdentities = {};
  for (const name of unique([options.model, ...Object.values(user.models)])) {
    identities[name] = await identifyModel(name, endpointOf(name, options, user), invocation);
  }
  return identities;
}

/** Flags apply to the main model's provider alone, so that no other vendor's key goes there. */
export function endpointOf(
  model: string,
  options: RunOptions,
  { endpoints }: UserConfig,
): Endpoint {
  const configured = { ...endpoints[providerOf(model)], ...endpoints[model] };
  if (!options.model || providerOf(model) !== providerOf(options.model)) return configured;
  const { baseUrl = configured.baseUrl, contextWindow = configured.contextWindow } = options;
  return { ...configured, baseUrl, contextWindow };
}

function providerOf(model: string): string {
  return model.split(":", 1)[0] ?? model;
}
