// The flags that several commands share, and their conversion to review options.
import { type Command, InvalidArgumentError, Option } from "commander";
import type { Scope } from "../core/change.js";
import { EFFORTS } from "../core/effort.js";
import type { ReviewOptions } from "../core/options.js";
import { FAIL_ON, LEVELS } from "../core/vocabulary.js";
import { UsageError } from "../support/errors.js";
import { LIMITS } from "../core/limits.js";
import { readInput } from "./input.js";
import { type FolderFlag, folderOption } from "./invocation.js";

export type ModelFlags = Pick<
  ReviewOptions,
  | "model"
  | "baseUrl"
  | "contextWindow"
  | "effort"
  | "budgetTokens"
  | "budgetUsd"
  | "timeout"
  | "concurrency"
  | "cache"
>;

export function addModelOptions(command: Command): Command {
  return command
    .optionsGroup("Model and cost:")
    .option(
      "--model <name>",
      "<provider>:<id>, claude-code, codex, gemini, opencode, acp:<command> or exec:<command>",
    )
    .addOption(choice("--effort <effort>", "how hard it thinks; by default as the level", EFFORTS))
    .option("--base-url <url>", "where the model's API is")
    .option(
      "--context-window <tokens>",
      "the model's window, where it is not known",
      parseWholeNumber,
    )
    .option(
      "--budget-tokens <count>",
      "spend at most this many; 3 million by default",
      parseWholeNumber,
    )
    .option("--budget-usd <dollars>", "spend at most this much", positiveNumber)
    .option("--timeout <seconds>", "how long one task may take", positiveNumber)
    .option("--concurrency <count>", "how many tasks run at once", parseWholeNumber)
    .option("--no-cache", "ask again even where an earlier answer fits");
}

export function modelOptionsOf(flags: ModelFlags): ModelFlags {
  const { model, baseUrl, contextWindow, budgetTokens, budgetUsd, timeout, concurrency } = flags;
  // Commander's default of `true` would override the `--no-cache` of a resumed run.
  const cache = flags.cache === false ? false : undefined;
  return {
    model,
    effort: flags.effort,
    baseUrl,
    contextWindow,
    budgetTokens,
    budgetUsd,
    timeout,
    concurrency,
    cache,
  };
}

export function sandboxOption(): Option {
  return new Option("--no-sandbox", "run tests in a scratch copy alone, with your permissions");
}

/** Commander's default of `true` would override the `--no-sandbox` of a stored run. */
export function sandboxChoice(flags: Pick<ReviewOptions, "sandbox">): false | undefined {
  return flags.sandbox === false ? false : undefined;
}

export function keepTestsOption(): Option {
  return new Option("--keep-tests", "keep the test that proves each fix in the working tree");
}

/** The flags that become review options unchanged. */
const PASS_THROUGH_FLAGS = [
  "level",
  "spec",
  "focus",
  "advisories",
  "debt",
  "full",
  "resume",
  "allowCommands",
  "failOn",
  "allowIncomplete",
  "requireModel",
  "prove",
  "fix",
  "loop",
  "keepTests",
  "publish",
] as const;

export type ReviewFlags = ScopeFlags &
  Pick<ReviewOptions, "sandbox" | (typeof PASS_THROUGH_FLAGS)[number]>;

/** Adds the flags that `review` and `host start` share. */
export function addReviewOptions(command: Command): Command {
  return addScopeOptions(command)
    .optionsGroup("Depth:")
    .addOption(choice("--level <level>", "how much to spend, auto by default", ["auto", ...LEVELS]))
    .option("--spec <file>", "what the change is meant to do; also an issue's URL, or '#42'")
    .option("--focus <text>", "what to pay particular attention to")
    .option("--advisories", "look changed dependencies up in OSV, which sends their names")
    .option("--allow-commands", "run the project's own check commands")
    .addOption(sandboxOption())
    .option("--debt", "add a score of technical debt")
    .option("--full", "read every file again, even after a small fix")
    .option("--resume", "go on with the latest run, and retry what failed")
    .optionsGroup("Gate:")
    .addOption(choice("--fail-on <severity>", "what blocks, high by default", FAIL_ON))
    .option("--allow-incomplete", "exit 0 when only some tasks were answered")
    .option("--require-model", "exit 2 when no model is named")
    .optionsGroup("Then:")
    .option("--prove", "reproduce findings with a failing test, and change nothing")
    .option("--fix", "fix the findings in the working tree")
    .option("--loop", "fix, check and review again until green")
    .addOption(keepTestsOption())
    .option("--publish", "post the report to the pull request");
}

export async function reviewOptionsOf(flags: ReviewFlags): Promise<ReviewOptions> {
  const plain = Object.fromEntries(PASS_THROUGH_FLAGS.map((name) => [name, flags[name]]));
  return { ...plain, sandbox: sandboxChoice(flags), ...(await scopeOptionsOf(flags)) };
}

export interface ScopeFlags extends FolderFlag {
  uncommitted?: boolean;
  staged?: boolean;
  unstaged?: boolean;
  commit?: string[];
  range?: string;
  branch?: string;
  base?: string;
  since?: string;
  tree?: true | string[];
  patch?: string;
  pr?: string;
  path?: string[];
  trustConfig?: boolean;
}

export function addScopeOptions(command: Command): Command {
  return command
    .optionsGroup("Scope (by default the branch with its uncommitted work, else the last commit):")
    .addOption(folderOption())
    .option("--uncommitted", "all uncommitted work, against HEAD")
    .option("--staged", "the index, against HEAD")
    .option("--unstaged", "the working tree, against the index")
    .option("--commit <rev>", "a commit, or several with commas between", collected)
    .option("--range <A..B>", "what B adds since its merge base with A")
    .option("--branch <name>", "a branch, against its base")
    .option("--base <ref>", "the base of the branch")
    .option("--since <ref>", "all commits since then, and uncommitted work")
    .option("--tree [path...]", "whole files, as an audit")
    .option("--patch <file>", "a patch applied to HEAD; - reads stdin")
    .option("--pr <number or URL>", "a pull request")
    .option("--path <glob>", "only these paths; may be repeated", collected)
    .option("--trust-config", "apply the change's own edits to config and rules");
}

export async function scopeOptionsOf(
  flags: ScopeFlags,
): Promise<Pick<ReviewOptions, "scope" | "paths" | "trustConfig">> {
  const [scope, another] = await scopesOf(flags);
  if (scope && another) {
    throw new UsageError(
      `${flagOf(scope)} and ${flagOf(another)} are two scopes.`,
      "Give only one; --path narrows it.",
    );
  }
  return { scope, paths: flags.path, trustConfig: flags.trustConfig };
}

function flagOf(scope: Scope): string {
  return scope.kind === "branch" && scope.branch === undefined ? "--base" : `--${scope.kind}`;
}

async function scopesOf(flags: ScopeFlags): Promise<Scope[]> {
  const { commit, range, branch, base, since, tree, patch, pr } = flags;
  const simple = (["uncommitted", "staged", "unstaged"] as const).filter((kind) => flags[kind]);
  const scopes: Scope[] = simple.map((kind) => ({ kind }));
  if (commit) scopes.push({ kind: "commit", revisions: commit.flatMap(commaSeparated) });
  if (range !== undefined) scopes.push({ kind: "range", range });
  if ((branch ?? base) !== undefined) scopes.push({ kind: "branch", branch, base });
  if (since !== undefined) scopes.push({ kind: "since", ref: since });
  if (tree) scopes.push({ kind: "tree", paths: tree === true ? undefined : tree });
  if (patch !== undefined) {
    scopes.push({ kind: "patch", patch: await readInput(patch, flags, LIMITS.diffBytes) });
  }
  if (pr !== undefined) scopes.push({ kind: "pr", pr });
  return scopes;
}

/** An option that takes one of the given words, in any letter case. */
export function choice(flags: string, description: string, words: readonly string[]): Option {
  return new Option(flags, description).choices(words).argParser((value) => {
    if (words.includes(value.toLowerCase())) return value.toLowerCase();
    throw new InvalidArgumentError(`Use one of ${words.join(", ")}.`);
  });
}

/** The `--format` option of the commands that print either text or JSON. */
export function formatOption(): Option {
  return choice("--format <format>", "text by default", ["text", "json"]);
}

function positiveNumber(value: string): number {
  const number = Number(value.replaceAll("_", ""));
  if (Number.isFinite(number) && number > 0) return number;
  throw new InvalidArgumentError("Use a number above 0.");
}

export function parseWholeNumber(value: string): number {
  const number = positiveNumber(value);
  if (Number.isInteger(number)) return number;
  throw new InvalidArgumentError("Use a whole number.");
}

/** Collects the values of an option that may be given several times. */
function collected(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function commaSeparated(list: string): string[] {
  return list
    .split(",")
    .map((item) => item.trim())
    .filter((item) => item !== "");
}
