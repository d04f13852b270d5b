// Runs the pattern checks and check commands that a project defines for itself.
import { existsSync, realpathSync } from "node:fs";
import { commandTally, runCommand } from "../../checks/project/commands.js";
import { judgeTallies, type ProjectResults } from "../../checks/project/index.js";
import { loadChecks } from "../../checks/project/load.js";
import { scanPatterns } from "../../checks/project/patterns.js";
import { blame } from "../../checks/project/caused-by-change.js";
import type { Tally } from "../../checks/project/tally.js";
import type { AnalysisInput } from "../../core/analysis-input.js";
import type { Change, Side } from "../../core/change.js";
import type { CheckCommand, UserConfig } from "../../core/config.js";
import { withoutKeys } from "../../core/environment.js";
import type { OptionalCheck } from "../../core/snapshot.js";
import { listTree } from "../../git/listing.js";
import { writeObject } from "../../git/objects.js";
import { MODES } from "../../git/parse.js";
import { editTree, type IndexUpdate } from "../../git/temporary-index.js";
import { baseRevision } from "../../git/trusted-settings.js";
import type { Run } from "../../store/runs.js";
import { messageOf } from "../../support/errors.js";
import { idsOf, unique } from "../../support/lists.js";
import type { Project } from "./project.js";

const NOT_ALLOWED = "it needs --allow-commands, or a repository that you trust";
const FROM_FORK = "the pull request comes from a fork";

interface CheckContext {
  run: Run;
  input: AnalysisInput;
  project: Project;
  user: UserConfig;
}

/** Runs the checks on the head, and on the base where needed to tell new hits from old ones. */
export async function runProjectChecks(
  run: Run,
  input: AnalysisInput,
  project: Project,
  user: UserConfig,
): Promise<ProjectResults & { commands: OptionalCheck[] }> {
  const config = project.config.checks;
  const patterns = await loadChecks(project.files, project.folders);
  const scan = async (
    side: Side,
    paths: string[],
    sources?: ReadonlySet<string>,
  ): Promise<Tally[]> => {
    const commands = config.commands.filter(
      (each) => sources?.has(commandTally(each).source) ?? true,
    );
    const tallies = await Promise.all([
      scanPatterns(patterns, paths, input.trees[side], input.signal),
      runCommands(commands, side, { run, input, project, user }),
    ]);
    return tallies.flat();
  };
  const reviewed = input.reviewed.map(({ path }) => path);
  const head = await scan(
    "new",
    config.scan === "change" ? reviewed : await input.trees.new.list(),
  );
  const tallies = await blame(head, input.reviewed, (sources, paths) =>
    scan("old", paths, sources),
  );
  return {
    ...(await judgeTallies(tallies, input, config, run.manifest.options.debt ?? false)),
    commands: config.commands.map((command) => optionalCheckOf(command, head)),
  };
}

/** A command's first tally is for the command itself. */
function optionalCheckOf(command: CheckCommand, tallies: Tally[]): OptionalCheck {
  const own = tallies.filter(({ source }) => source === commandTally(command).source);
  return { id: command.name, ran: !own[0]?.unknown, sources: unique(idsOf(own)) };
}

/** Runs the commands one at a time, because they share a folder and may write into it. */
async function runCommands(
  commands: CheckCommand[],
  side: Side,
  { run, input: { change, env, signal }, project, user }: CheckContext,
): Promise<Tally[]> {
  const without = (status: "error" | "not-run", detail: string): Tally[] =>
    commands.map((command) => commandTally(command, { status, detail }));
  // A check command loads the files that it checks, and it runs outside the sandbox.
  if (run.manifest.pullRequest?.fork) return without("not-run", FROM_FORK);
  if (commands.length === 0 || !mayRunCommands(run, user)) return without("not-run", NOT_ALLOWED);
  if (change.files.length === 0) return without("not-run", "nothing has changed");

  const { withCheckCopy } = await import("../../sandbox/check-copy.js");
  try {
    const tree = await editTree(
      run.objects,
      change.trees[side],
      await trustedSettings(run, change, project),
    );
    const source = { tree, commit: side === "new" ? change.headCommit : change.baseCommit };
    return await withCheckCopy(run.objects, source, withoutKeys(env, user), async (copy) => {
      const tallies: Tally[][] = [];
      for (const command of commands) tallies.push(await runCommand(command, { ...copy, signal }));
      return tallies.flat();
    });
  } catch (error) {
    signal?.throwIfAborted();
    return without("error", `The command could not be started: ${messageOf(error)}`);
  }
}

export function mayRunCommands({ manifest, repository }: Run, user: UserConfig): boolean {
  const { allowCommands, fix, loop } = manifest.options;
  return [allowCommands, fix, loop].includes(true) || isTrusted(repository, user);
}

export function isTrusted({ root }: Run["repository"], { trusted }: UserConfig): boolean {
  return trusted.some((path) => existsSync(path) && realpathSync(path) === root);
}

/**
 * Reverts the change's edits to check scripts and settings, so that it cannot weaken its checks.
 */
async function trustedSettings(
  { objects }: Run,
  change: Change,
  { files, unapplied }: Project,
): Promise<IndexUpdate[]> {
  const [texts, base] = await Promise.all([
    files.read(unapplied),
    listTree(objects, baseRevision(objects, change)),
  ]);
  return unapplied.map((path): IndexUpdate => {
    const text = texts.get(path);
    if (text === undefined) return [path, base.get(path)];
    const mode = base.get(path)?.mode === MODES.executable ? MODES.executable : MODES.file;
    return [path, { mode, id: writeObject(objects, "blob", Buffer.from(text)) }];
  });
}
