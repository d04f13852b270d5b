// Runs `commands.check`, and stores its results as the baseline that later runs are compared with.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { parse } from "jsonc-parser";
import { z } from "zod";
import { checkCommandsFor, describeCommand } from "../../core/commands.js";
import { emitStep } from "../../core/progress.js";
import { differences } from "../../git/differences.js";
import { freezeWorkingTree } from "../../git/working-tree.js";
import { maskForRun } from "../../run/trees/mask.js";
import { UsageError } from "../../support/errors.js";
import { listSome } from "../../support/text.js";
import { checkBaselinesFile } from "../session-files.js";
import { checkReachOf, type CheckResult, type PackageScripts } from "../workflow/check-results.js";
import { didNotStart, readChecks } from "../../core/runners.js";
import { type CommandContext, excerptOf, runCheckCommand } from "./commands.js";

interface ChecksRun {
  /** The id of the working tree after the commands. */
  tree: string;
  /** One result for each command, in order. */
  results: (CheckResult & { output: string })[];
}

/**
 * Returns the results, before this batch's edits, of the checks that apply to these files. They run
 * only once for each tree.
 */
export async function baselineResults(
  commandContext: CommandContext,
  files: readonly string[],
): Promise<CheckResult[]> {
  const { run, commands, notes } = commandContext;
  const wanted = checkCommandsFor(commands, files).map(describeCommand);
  if (wanted.length === 0) return [];
  const { latest } = (await checkBaselinesFile.read(run)) ?? {};
  const isKnown =
    latest !== undefined &&
    isDeepStrictEqual(
      latest.results.map(({ command }) => command),
      await maskForRun(wanted, run),
    ) &&
    latest.tree === (await freezeWorkingTree(run.objects));
  const { results } = isKnown ? latest : await measureBaseline(commandContext, files);
  notes.push(...failingBaselineNotes(results));
  return results;
}

/** Picks out the results of the checks that apply to these files. */
export async function resultsForFiles(
  { run, commands }: Omit<CommandContext, "notes">,
  results: readonly CheckResult[],
  files: readonly string[],
): Promise<CheckResult[]> {
  const wanted = await maskForRun(checkCommandsFor(commands, files).map(describeCommand), run);
  return results.filter(({ command }) => wanted.includes(command));
}

export function failingBaselineNotes(results: readonly CheckResult[]): string[] {
  return results
    .filter(({ code }) => code !== 0)
    .map(({ command, code, complaints, reach }) => {
      const failures = listSome(complaints) || `exit code ${code}`;
      const effect =
        reach === "partial" ? "and may have stopped early" : "so only new failures counted";
      return `\`${command}\` failed before the fixes, ${effect}: ${failures}`;
    });
}

/** Stores these results as the baseline for the tree that the checks left behind. */
export async function saveBaseline(
  commandContext: CommandContext,
  latest: ChecksRun,
): Promise<void> {
  const { run } = commandContext;
  const first = (await checkBaselinesFile.read(run))?.first ?? latest;
  const results = [...first.results, ...(await lateFirstResults(commandContext, first, latest))];
  await checkBaselinesFile.write(run, { first: { ...first, results }, latest });
}

/** A package's checks may first run late. They still predate the edits if it has had none. */
async function lateFirstResults(
  commandContext: CommandContext,
  first: { tree: string; results: CheckResult[] },
  latest: ChecksRun,
): Promise<CheckResult[]> {
  const unseen = latest.results.filter(
    ({ command }) => !first.results.some((known) => known.command === command),
  );
  if (unseen.length === 0) return [];
  const trees = { old: first.tree, new: latest.tree };
  const edits = await differences(commandContext.run.objects, trees, { renames: false });
  const paths = edits.map(({ path }) => path);
  const affected = await resultsForFiles(commandContext, unseen, paths);
  return unseen.filter((result) => !affected.includes(result));
}

/** Runs every command, whether or not the one before it passed. */
export async function runCheckCommands(
  commandContext: CommandContext,
  files: readonly string[],
): Promise<ChecksRun> {
  const checks: ChecksRun = { tree: "", results: [] };
  for (const check of checkCommandsFor(commandContext.commands, files)) {
    const command = describeCommand(check);
    const scripts = await packageScripts(commandContext, check.directory);
    const ran = await runCheckCommand(commandContext, check);
    const checked = readChecks(ran);
    const reach = checkReachOf(check.line, checked, scripts);
    const output = await excerptOf(ran.output, commandContext.run);
    checks.results.push({
      ...(await maskForRun({ ...checked, command }, commandContext.run)),
      reach,
      output,
    });
    checks.tree = ran.tree;
  }
  return checks;
}

async function measureBaseline(
  commandContext: CommandContext,
  files: readonly string[],
): Promise<ChecksRun> {
  emitStep(commandContext.run.invocation, "Running the checks for a baseline");
  const checks = await runCheckCommands(commandContext, files);
  const unusable = checks.results.find((result) => result.stopped ?? didNotStart(result));
  if (unusable) {
    const { command, stopped, output } = unusable;
    throw new UsageError(
      `commands.check ${stopped ? `did not end: ${command}` : `did not start: ${output || command}`}`,
      "Correct it in .inquest/config.yml: it must run from the repository's root or its package's directory, and end by itself.",
    );
  }
  await saveBaseline(commandContext, checks);
  return checks;
}

async function packageScripts({ run }: CommandContext, directory: string): Promise<PackageScripts> {
  const path = join(run.repository.root, directory, "package.json");
  return parsePackageScripts(await readFile(path, "utf8").catch(() => ""));
}

/** Returns the scripts of a package.json, or none if the text is not a valid one. */
function parsePackageScripts(text: string): Record<string, string> {
  return (
    z.object({ scripts: z.record(z.string(), z.string()) }).safeParse(parse(text)).data?.scripts ??
    {}
  );
}
