// Estimates what planned tasks will use, with their tool calls and the verification of their claims.
import type { PlannedTask, WorkPlan } from "../core/task.js";
import type { Estimate } from "../core/usage.js";
import { hash } from "../support/hash.js";
import { sumOf, unique } from "../support/lists.js";
import { estimateTokens } from "../support/text.js";
import { amountOf, findPrice, type Price, sumAmounts } from "./prices.js";
import { parseModelName } from "./providers.js";
import {
  BRIEF_TOKENS_PER_CLAIM,
  OUTPUT_TOKENS,
  TOKENS_PER_CLAIM,
  TOOL_ROUNDS,
  VERIFICATION_SHARE,
} from "./typical-use.js";
import { TOKENS_PER_ROUND, tokensOf, type Workload } from "./workload.js";

/** About what the descriptions of the browsing tools add to each request. */
const TOOL_TOKENS = 500;

/** The key of the verification of claims that no finder has made yet. */
const VERIFICATION = "verification";

/** The workloads of a plan, by the ids of their tasks. */
export async function workloadsOf(plan: WorkPlan): Promise<Map<string, Workload>> {
  const { now, later, verifier } = plan;
  const tasks = [...now, ...later];
  const prices = await pricesOf([...tasks, ...(verifier ? [verifier] : [])]);
  const workloads = new Map<string, Workload>();
  const prefixes = new Map<string, number>();
  let finderTokens = 0;
  for (const [index, task] of tasks.entries()) {
    const { id, role, model, effort, system, prefix, schema, instructions } = task;
    const rounds = roundsOf(task);
    const key = hash(model, schema, system, prefix);
    const known = prefixes.get(key);
    const shared =
      known ?? sumOf([schema, system, prefix], estimateTokens) + (rounds > 0 ? TOOL_TOKENS : 0);
    prefixes.set(key, shared);
    const prompt = shared + estimateTokens(instructions);
    // Only a job whose reply can be seen to begin is waited for by those that share its prefix.
    const cached = parseModelName(model).provider.streams ? (known ?? 0) : 0;
    workloads.set(id, {
      price: prices.get(model),
      prompt,
      cached,
      output: OUTPUT_TOKENS[effort],
      rounds,
      grantedRounds: role === "verifier" && index >= now.length ? rounds : 0,
      tasks: 1,
    });
    if (role === "finder") finderTokens += prompt - (known ?? 0) + rounds * TOKENS_PER_ROUND;
  }
  if (!verifier) return workloads;

  const claims = (finderTokens * VERIFICATION_SHARE) / (1 - VERIFICATION_SHARE) / TOKENS_PER_CLAIM;
  const batches = Math.ceil(claims / verifier.batchSize);
  // The verifiers' own tool calls are granted, which leaves room for more claims than usual.
  const rounds = roundsOf({ ...verifier, browses: true });
  return workloads.set(VERIFICATION, {
    price: prices.get(verifier.model),
    prompt: (claims / batches) * BRIEF_TOKENS_PER_CLAIM,
    cached: 0,
    output: OUTPUT_TOKENS[verifier.effort],
    rounds,
    grantedRounds: rounds,
    tasks: batches,
  });
}

function roundsOf({ model, browses }: Pick<PlannedTask, "model" | "browses">): number {
  return browses && !parseModelName(model).provider.readsOnlyBrief ? TOOL_ROUNDS : 0;
}

async function pricesOf(users: { model: string }[]): Promise<Map<string, Price | undefined>> {
  const prices = new Map<string, Price | undefined>();
  for (const model of unique(users.map((user) => user.model))) {
    const { provider, id } = parseModelName(model);
    prices.set(model, await findPrice(provider.pricedAs, id));
  }
  return prices;
}

/** Assumes that the provider caches prompts. */
export function estimate(plan: WorkPlan, byTask: ReadonlyMap<string, Workload>): Estimate {
  const workloads = [...byTask.values()];
  const isPriced = workloads.every(({ price }) => price);
  const totalWith = (roundsIn: (workload: Workload) => number): Estimate["minimum"] => {
    const { tokens, usd } = sumAmounts(
      workloads.map((each) => amountOf(tokensOf(each, roundsIn(each)), each.price)),
    );
    return { countedTokens: Math.round(tokens), costUsd: isPriced ? usd : null };
  };
  const tokens = workloads.map((each) => tokensOf(each, each.rounds));
  return {
    tasks: plan.now.length + plan.later.length,
    inputTokens: Math.round(sumOf(tokens, ({ input }) => input)),
    outputTokens: Math.round(sumOf(tokens, ({ output }) => output)),
    ...totalWith(({ rounds }) => rounds),
    minimum: totalWith(() => 0),
  };
}
