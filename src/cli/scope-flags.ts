import type { Command } from "commander";
import type { Scope } from "../core/change.js";
import { UsageError } from "../core/errors.js";
import { LIMITS } from "../core/limits.js";
import type { ReviewOptions } from "../core/options.js";
import { readInput } from "./input.js";
import { type FolderFlag, folderOption } from "./invocation.js";
import { collected, commaSeparated } from "./values.js";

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
