import type { Command } from "commander";
import type { ReviewOptions } from "../core/options.js";
import { FAIL_ON, LEVELS } from "../core/vocabulary.js";
import { addScopeOptions, type ScopeFlags, scopeOptionsOf } from "./scope-flags.js";
import { choice } from "./values.js";

/** The flags that pass to the engine as they are. */
const PLAIN = [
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
  "publish",
] as const;

export type ReviewFlags = ScopeFlags & Pick<ReviewOptions, (typeof PLAIN)[number]>;

/** What `review` and `host start` share. */
export function addReviewOptions(command: Command): Command {
  return addScopeOptions(command)
    .optionsGroup("Depth:")
    .addOption(choice("--level <level>", "how much to spend, auto by default", ["auto", ...LEVELS]))
    .option("--spec <file>", "what the change is meant to do")
    .option("--focus <text>", "what to pay particular attention to")
    .option("--advisories", "look changed dependencies up in OSV, which sends their names")
    .option("--allow-commands", "run the project's own check commands")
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
    .option("--publish", "post the report to the pull request");
}

export async function reviewOptionsOf(flags: ReviewFlags): Promise<ReviewOptions> {
  const plain = Object.fromEntries(PLAIN.map((name) => [name, flags[name]]));
  return { ...plain, ...(await scopeOptionsOf(flags)) };
}
