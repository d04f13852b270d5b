// Checks the preconditions of proving and fixing, before any money is spent on a model.
import { PROJECT_FOLDER } from "../config/fields.js";
import { loadProjectConfig } from "../config/project.js";
import {
  checkCommandsFor,
  type CommandName,
  commandSets,
  hasCommand,
  type ProjectCommands,
} from "../core/commands.js";
import { emitWarning } from "../core/progress.js";
import { type Difference, differences } from "../git/differences.js";
import { listTree } from "../git/listing.js";
import { isTracked, readStatus } from "../git/status.js";
import { trustedFiles } from "../git/trusted-settings.js";
import { freezeDisk } from "../git/working-tree.js";
import { requireSandbox } from "../sandbox/probe.js";
import { type ActiveRun, isOwnRun, type Run, type RunOptions } from "../store/runs.js";
import { withJournal } from "../store/worktree/journal.js";
import { UsageError } from "../support/errors.js";
import { listSome } from "../support/text.js";
import { baselineResults } from "./apply/checks.js";
import { requireTestRunners } from "./apply/proof.js";
import type { FixRequest, FixState } from "./workflow/state.js";

const NEEDED: Record<FixRequest["mode"], CommandName[]> = {
  prove: ["testFile"],
  fix: [],
  loop: ["testFile", "check"],
};
const EXAMPLES: Record<CommandName, string> = {
  testFile: "node --test {file}",
  check: "npm test",
};

export function modeOf({ loop, fix, prove }: RunOptions): FixRequest["mode"] | undefined {
  if (loop) return "loop";
  if (fix) return "fix";
  return prove ? "prove" : undefined;
}

/** Runs before the review, so that a run that could not prove or fix anything fails early. */
export async function checkReadiness(run: ActiveRun): Promise<void> {
  const mode = modeOf(run.manifest.options);
  if (!mode) return;
  const { change } = run.snapshot;
  const tree = change.trees.new;
  if (mode !== "prove") await requireTreeOnDisk(run, { tree, scope: [] });
  const commands = await commandsFor(run, mode);
  const files = change.files.map(({ path }) => path);
  await requireSandboxForTests(run, commands);
  await requireTestRunners({ run, commands }, tree, files);
  if (mode === "loop") {
    if (files.length > 0 && checkCommandsFor(commands, files).length === 0) {
      throw new UsageError(
        "--loop needs commands.check, and no package that has one holds a changed file.",
        `Write a line such as ${exampleOf("check")}.`,
      );
    }
    await withJournal(run, () => baselineResults({ run, commands, notes: [] }, files));
  }
  if (mode !== "fix") return;
  if (!hasCommand(commands, "testFile")) {
    emitWarning(
      run.invocation,
      "commands.testFile is unset, so a fix that needs a proof is skipped.",
    );
  }
  if (!hasCommand(commands, "check")) {
    emitWarning(
      run.invocation,
      "commands.check is unset, so a fix that only it can judge is skipped.",
    );
  }
}

/** Only test files run in the sandbox, so a project with no command for them does not need one. */
export async function requireSandboxForTests(run: Run, commands: ProjectCommands): Promise<void> {
  if (!hasCommand(commands, "testFile")) return;
  await requireSandbox(run.repository, run.manifest.options);
}

export function availableCommands(
  commands: ProjectCommands,
): Pick<FixRequest, "hasTestRunner" | "hasChecks"> {
  return {
    hasTestRunner: hasCommand(commands, "testFile"),
    hasChecks: hasCommand(commands, "check"),
  };
}

export function refuseFork({ manifest }: Pick<Run, "manifest">): void {
  if (!manifest.pullRequest?.fork) return;
  throw new UsageError(
    "This pull request comes from a fork, and proving or fixing would run its code.",
    "Review it without --prove, --fix and --loop.",
  );
}

export function requireOwnWorktree(run: Run): void {
  const { id, manifest } = run;
  if (isOwnRun(run, manifest)) return;
  throw new UsageError(
    `Run ${id} belongs to the working tree at ${manifest.worktree}.`,
    "Run the command there.",
  );
}

/**
 * Throws unless the working tree is the reviewed one, and returns its tree id. An unrelated
 * untracked file or an edit of Inquest's own settings does not count as a difference.
 */
async function requireTreeOnDisk(
  run: ActiveRun,
  state: Pick<FixState, "tree" | "scope">,
): Promise<string> {
  const { now, paths } = await unreviewedPaths(run, state);
  if (paths.length === 0) return now;
  throw new UsageError(
    `The working tree is not the reviewed one: it differs in ${listSome(paths)}.`,
    "Fixes are made in the working tree. Review it as it is now, or check the reviewed head out.",
  );
}

/** Fixes are made in the working tree, whereas proofs need only the frozen one. */
export async function treeToWorkOn(
  run: ActiveRun,
  mode: FixRequest["mode"],
  state: FixState,
): Promise<string> {
  return mode === "prove" ? state.tree : requireTreeOnDisk(run, state);
}

/** Returns the paths at which the working tree differs from `tree`, and its current tree id. */
export async function unreviewedPaths(
  run: ActiveRun,
  { tree, scope }: Pick<FixState, "tree" | "scope">,
): Promise<{ now: string; paths: string[] }> {
  const status = await readStatus(run.repository);
  const now = await freezeDisk(run.objects, status);
  if (now === tree) return { now, paths: [] };
  const untracked = new Set(status.filter((dirty) => !isTracked(dirty)).map(({ path }) => path));
  const reviewed = await listTree(run.objects, run.snapshot.change.trees.new);
  const matters = ({ path, new: entry }: Difference): boolean =>
    reviewed.has(path) || scope.includes(path) || (entry !== undefined && !untracked.has(path));
  const drifted = (await differences(run.objects, { old: tree, new: now }, { renames: false }))
    .filter(matters)
    .map(({ path }) => path)
    .filter((path) => !path.startsWith(`${PROJECT_FOLDER}/`));
  return { now, paths: drifted };
}

/** Reads the project's commands afresh, since the user may have set them after the review. */
export async function commandsFor(
  run: ActiveRun,
  mode: FixRequest["mode"],
): Promise<ProjectCommands> {
  const { trustConfig = false } = run.manifest.options;
  const { files, unapplied } = await trustedFiles(run.objects, run.snapshot.change, trustConfig);
  const { commands } = (await loadProjectConfig(files)).config;
  const unset = NEEDED[mode].find((name) => !hasCommand(commands, name));
  if (unset && unapplied.some((path) => path.startsWith(`${PROJECT_FOLDER}/config.`))) {
    throw new UsageError(
      `--${mode} needs commands.${unset}, and the change's own edits to the config are not applied.`,
      "If they set it and you trust them, review with --trust-config.",
    );
  }
  if (unset) {
    throw new UsageError(
      `--${mode} needs commands.${unset}, which is unset.`,
      `Run \`inquest init\` to detect it, or write a line such as ${exampleOf(unset)}.`,
    );
  }
  if (commandSets(commands).some(({ testFile }) => testFile?.includes("{file}") === false)) {
    const remedy = `Write it like ${exampleOf("testFile")}.`;
    throw new UsageError("commands.testFile has no {file} in it.", remedy);
  }
  return commands;
}

function exampleOf(name: CommandName): string {
  return `\`${name}: ${EXAMPLES[name]}\` under \`commands\` in ${PROJECT_FOLDER}/config.yml`;
}
