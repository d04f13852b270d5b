// What must hold before a model is paid to fix anything.
import { UsageError } from "../../core/errors.js";
import { listSome } from "../../core/text.js";
import type { Order } from "../../fix/docket.js";
import { differences } from "../../git/differences.js";
import { readStatus } from "../../git/status.js";
import { freezeWorkingTree } from "../../git/working-tree.js";
import { loadUserConfig } from "../../project/config/user-config.js";
import { PROJECT_FOLDER } from "../../project/settings/folder.js";
import type { ActiveRun } from "../active-run.js";
import { loadProject } from "../snapshot/project.js";
import type { Run, RunOptions } from "../store/runs.js";
import { baseline } from "./checks.js";
import type { Commands } from "./commands.js";
import { withJournal } from "./journal.js";
import { warn } from "./site.js";

const NEEDED: Record<Order["mode"], (keyof Commands)[]> = {
  prove: ["testFile"],
  fix: ["testFile"],
  loop: ["testFile", "check"],
};
const EXAMPLES: Required<Commands> = { testFile: "node --test {file}", check: "npm test" };

export function modeOf({ loop, fix, prove }: RunOptions): Order["mode"] | undefined {
  if (loop) return "loop";
  if (fix) return "fix";
  return prove ? "prove" : undefined;
}

/** Called before the review of a run that goes on to prove or fix. */
export async function checkReadiness(run: ActiveRun): Promise<void> {
  const mode = modeOf(run.manifest.options);
  if (!mode) return;
  await requireTreeOnDisk(run, run.snapshot.change.trees.new);
  const commands = await commandsFor(run, mode);
  const { check } = commands;
  if (mode === "loop" && check)
    await withJournal(run, () => baseline({ run, commands, notes: [] }, check));
  if (mode === "fix" && !check)
    warn(run, "commands.check is unset, so only fixes with a proof, and fixes to prose, can land.");
}

export function refuseFork({ manifest }: Pick<Run, "manifest">): void {
  if (!manifest.pullRequest?.fork) return;
  throw new UsageError(
    "This pull request comes from a fork, and proving or fixing would run its code.",
    "Review it without --prove, --fix and --loop.",
  );
}

export function requireOwnWorktree({ id, manifest, repository }: Run): void {
  if (manifest.worktree === repository.root) return;
  throw new UsageError(
    `Run ${id} belongs to the working tree at ${manifest.worktree}.`,
    "Run the command there.",
  );
}

/** Gives the working tree's id. An untracked file beside the change, or a new setting, is no drift. */
export async function requireTreeOnDisk(run: ActiveRun, tree: string): Promise<string> {
  const now = await freezeWorkingTree(run.objects);
  const status = await readStatus(run.repository);
  const untracked = new Set(
    status.filter(({ disk }) => disk.match(/untracked|nested/)).map(({ path }) => path),
  );
  const drifted = (await differences(run.objects, { old: tree, new: now }, { renames: false }))
    .filter(
      ({ path, old }) => (old ?? !untracked.has(path)) && !path.startsWith(`${PROJECT_FOLDER}/`),
    )
    .map(({ path }) => path);
  if (drifted.length === 0) return now;
  throw new UsageError(
    `The working tree is not the reviewed one: it differs in ${listSome(drifted)}.`,
    "Fixes are made in the working tree. Review it as it is now, or check the reviewed head out.",
  );
}

export async function commandsFor(run: ActiveRun, mode: Order["mode"]): Promise<Commands> {
  const commands = await loadCommands(run);
  for (const name of NEEDED[mode]) requireCommand(commands, name, `--${mode}`);
  return commands;
}

/** As the user has them now, which may be later than the review. */
export async function loadCommands(run: ActiveRun): Promise<Commands> {
  const user = await loadUserConfig(run.invocation.env);
  return (await loadProject(run, run.snapshot.change, user)).config.commands;
}

export function requireCommand(commands: Commands, name: keyof Commands, needer: string): void {
  const command = commands[name];
  const example = `\`${name}: ${EXAMPLES[name]}\` under \`commands\` in ${PROJECT_FOLDER}/config.yml`;
  if (command === undefined) {
    throw new UsageError(
      `${needer} needs commands.${name}, which is unset.`,
      `Run \`inquest init\` to detect it, or write a line such as ${example}.`,
    );
  }
  if (name === "testFile" && !command.includes("{file}")) {
    throw new UsageError("commands.testFile has no {file} in it.", `Write it like ${example}.`);
  }
}
