import type { Command } from "commander";
import type { ReviewOptions } from "../core/options.js";
import { positiveNumber, wholeNumber } from "./values.js";

export type ModelFlags = Pick<
  ReviewOptions,
  | "model"
  | "baseUrl"
  | "contextWindow"
  | "budgetTokens"
  | "budgetUsd"
  | "timeout"
  | "concurrency"
  | "cache"
>;

export function addModelOptions(command: Command): Command {
  return command
    .optionsGroup("Model and cost:")
    .option("--model <name>", "<provider>:<id>, claude-code, codex or exec:<command>")
    .option("--base-url <url>", "where the model's API is")
    .option("--context-window <tokens>", "the model's window, where it is not known", wholeNumber)
    .option("--budget-tokens <count>", "spend at most this many; 3 million by default", wholeNumber)
    .option("--budget-usd <dollars>", "spend at most this much", positiveNumber)
    .option("--timeout <seconds>", "how long one task may take", positiveNumber)
    .option("--concurrency <count>", "how many tasks run at once", wholeNumber)
    .option("--no-cache", "ask again even where an earlier answer fits");
}

export function modelOptionsOf(flags: ModelFlags): ModelFlags {
  const { model, baseUrl, contextWindow, budgetTokens, budgetUsd, timeout, concurrency } = flags;
  // Commander's default of `true` would override the `--no-cache` of a resumed run.
  const cache = flags.cache === false ? false : undefined;
  return { model, baseUrl, contextWindow, budgetTokens, budgetUsd, timeout, concurrency, cache };
}
