// Opens the models of a run, and routes each job to its model or to the fallback.
import PQueue from "p-queue";
import type { Endpoint } from "../core/config.js";
import { credentialVariables } from "../core/environment.js";
import type { Job, Models, Reply } from "../core/task.js";
import { addUsage } from "../core/usage.js";
import { UsageError } from "../support/errors.js";
import { unique } from "../support/lists.js";
import { truncate } from "../support/text.js";
import type { Provider } from "./backend.js";
import { Budget } from "./budget.js";
import { estimate, workloadsOf } from "./estimate.js";
import { Model, type SharedModelState } from "./model.js";
import { findPrice } from "./prices.js";
import { parseModelName, serverAddressOf } from "./providers.js";
import type { Environment } from "../support/program-path.js";

const SECRET_VARIABLE = /KEY|TOKEN|SECRET|PASSWORD/i;
/** A shorter value is a flag or a placeholder, and hiding it would garble the message. */
const MIN_SECRET_LENGTH = 8;
const MAX_MESSAGE_LENGTH = 600;

export interface ModelsOptions {
  /** Every model that the run may use. */
  names: string[];
  /** The model that is asked when another model fails a job. */
  fallback?: string;
  endpointOf(model: string): Endpoint;
  env: Environment;
  cwd: string;
  budgetTokens: number;
  budgetUsd?: number;
  /** How long one job may take. */
  timeoutSeconds?: number;
  /**
   * How many jobs may run at once, over all models. Without it, each provider has its own limit.
   */
  concurrency?: number;
  signal?: AbortSignal;
  onWarning(message: string): void;
}

/** Throws a `UsageError` unless the name is well formed. It needs no key and no program. */
export function checkModelName(name: string): void {
  parseModelName(name);
}

/** Throws a `UsageError` for a model that cannot be used. Nothing is sent yet. */
export async function openModels(options: ModelsOptions): Promise<Models> {
  const { fallback } = options;
  const names = unique(fallback === undefined ? options.names : [...options.names, fallback]);
  const run = startRun(names, options);
  const queueFor = createQueues(options);
  const models = new Map<string, Model>();
  for (const name of names) models.set(name, await openModel(name, options, run, queueFor));

  const ask = (name: string, job: Job, onStart?: () => void): Promise<Reply> => {
    const model = models.get(name);
    if (!model) throw new Error(`The model ${name} was not opened`);
    return model.answer(job, onStart);
  };
  return {
    async plan(work) {
      const workloads = await workloadsOf(work);
      run.budget.forecast.plan(workloads);
      return estimate(work, workloads);
    },
    async answer(job, onStart) {
      const first = await ask(job.model, job, onStart);
      if (first.kind !== "failed" || fallback === undefined || fallback === job.model) return first;
      const second = await ask(fallback, job);
      const usage = addUsage(first.usage, second.usage);
      if (second.kind !== "failed") {
        run.warn(`${fallback} took over from ${job.model}: ${first.reason}`);
        return { ...second, usage };
      }
      const reason = unique([first.reason, second.reason]).join(` Then ${fallback}: `);
      return { ...first, reason, usage };
    },
  };
}

function startRun(names: string[], options: ModelsOptions): SharedModelState {
  const keyVariables = names.flatMap((name) => credentialVariables(options.endpointOf(name)));
  const hideKeys = createKeyHider(options.env, keyVariables);
  const warned = new Set<string>();
  return {
    budget: new Budget(options.budgetTokens, options.budgetUsd),
    signal: options.signal,
    timeoutSeconds: options.timeoutSeconds,
    hasSucceeded: false,
    hideKeys,
    warn(message) {
      if (!warned.has(message)) options.onWarning(hideKeys(message));
      warned.add(message);
    },
  };
}

/** All providers share one queue if the user set the concurrency. Otherwise each has its own. */
function createQueues({ concurrency, budgetUsd }: ModelsOptions): (provider: Provider) => PQueue {
  const forAll = concurrency === undefined ? undefined : new PQueue({ concurrency });
  const byProvider = new Map<Provider, PQueue>();
  return (provider) => {
    // Each task of such a program may spend all that is left, so they must take turns.
    const takesTurns = provider.capsCost && budgetUsd !== undefined;
    const queue =
      (takesTurns ? undefined : forAll) ??
      byProvider.get(provider) ??
      new PQueue({ concurrency: takesTurns ? 1 : provider.concurrency });
    byProvider.set(provider, queue);
    return queue;
  };
}

async function openModel(
  name: string,
  options: ModelsOptions,
  run: SharedModelState,
  queueFor: (provider: Provider) => PQueue,
): Promise<Model> {
  const { provider, id } = parseModelName(name);
  const price = await findPrice(provider.pricedAs, id);
  if (options.budgetUsd !== undefined && !price && !provider.capsCost) {
    throw new UsageError(
      `--budget-usd cannot be kept, because the price of ${name} is unknown.`,
      "Use --budget-tokens instead.",
    );
  }
  const { env, cwd } = options;
  const given = options.endpointOf(name);
  const endpoint = { ...given, baseUrl: serverAddressOf(provider, given, env) };
  const warn = (message: string): void => run.warn(message);
  const backend = await provider.open({ name, id, endpoint, env, cwd, price, warn });
  return new Model({ name, provider, backend, price, queue: queueFor(provider) }, run);
}

/**
 * Returns a function that turns text from a server or a program into one short line with no key in
 * it. Keys are hidden before the text is truncated, because half of a key would no longer match.
 */
export function createKeyHider(env: Environment, keyVariables: string[]): (text: string) => string {
  const secrets = Object.entries(env)
    .filter(([name]) => SECRET_VARIABLE.test(name) || keyVariables.includes(name))
    .map(([name, value = ""]) => ({ name, value: value.trim() }))
    .filter(({ value }) => value.length >= MIN_SECRET_LENGTH)
    .sort((a, b) => b.value.length - a.value.length);
  return (text) => {
    const hidden = secrets.reduce(
      (rest, { name, value }) => rest.replaceAll(value, `<${name}>`),
      text,
    );
    return truncate(hidden.replace(/\s+/g, " ").trim(), MAX_MESSAGE_LENGTH);
  };
}
