// Runs the commands of `commands.check`, and keeps their results to compare later runs with.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { UsageError } from "../../core/errors.js";
import { listSome } from "../../core/text.js";
import {
  checkCommands,
  type CheckResult,
  type PackageScripts,
  reachOf,
} from "../../fix/check-results.js";
import { didNotStart, readChecks } from "../../fix/runners.js";
import { freezeWorkingTree } from "../../git/working-tree.js";
import { parsePackageScripts } from "../../project/detect/node.js";
import { maskStrings } from "../trees/mask.js";
import { readRecord, writeRecord } from "../store/records.js";
import { excerptOf, runCheckCommand, type Shop } from "./commands.js";
import { announce } from "./site.js";

export interface ChecksRun {
  /** The working tree that the commands left. */
  tree: string;
  /** One for each command, in order. */
  results: (CheckResult & { output: string })[];
}

/** How the checks stand with no edit of this batch in the tree. They run once for each tree. */
export async function baseline(shop: Shop): Promise<CheckResult[]> {
  const { run, commands, notes } = shop;
  const { latest } = (await readRecord(run, "baselines")) ?? {};
  const isKnown =
    latest !== undefined &&
    isDeepStrictEqual(
      latest.results.map(({ command }) => command),
      await maskStrings(checkCommands(commands), run),
    ) &&
    latest.tree === (await freezeWorkingTree(run.objects));
  const { results } = isKnown ? latest : await measure(shop);
  notes.push(...redBaselineNotes(results));
  return results;
}

export function redBaselineNotes(results: readonly CheckResult[]): string[] {
  return results
    .filter(({ code }) => code !== 0)
    .map(({ command, code, complaints, reach }) => {
      const failures = listSome(complaints) || `exit code ${code}`;
      const effect =
        reach === "partial" ? "and may have stopped early" : "so only new failures counted";
      return `\`${command}\` failed before the fixes, ${effect}: ${failures}`;
    });
}

/** Makes this run the baseline of the tree that the checks left. */
export async function remember({ run }: Shop, latest: ChecksRun): Promise<void> {
  const first = (await readRecord(run, "baselines"))?.first ?? latest;
  await writeRecord(run, "baselines", { first, latest });
}

/** Runs every command, whether or not the one before it passed. */
export async function runChecks(shop: Shop): Promise<ChecksRun> {
  const scripts = await packageScripts(shop);
  const checks: ChecksRun = { tree: "", results: [] };
  for (const command of checkCommands(shop.commands)) {
    const ran = await runCheckCommand(shop, command);
    const checked = readChecks(ran);
    const reach = reachOf(command, checked, scripts);
    const output = await excerptOf(ran.output, shop.run);
    checks.results.push({
      ...(await maskStrings({ ...checked, command }, shop.run)),
      reach,
      output,
    });
    checks.tree = ran.tree;
  }
  return checks;
}

async function measure(shop: Shop): Promise<ChecksRun> {
  announce(shop.run, "Running the checks for a baseline");
  const checks = await runChecks(shop);
  const unusable = checks.results.find((result) => result.stopped ?? didNotStart(result));
  if (unusable) {
    const { command, stopped, output } = unusable;
    throw new UsageError(
      `commands.check ${stopped ? `did not end: ${command}` : `did not start: ${output || command}`}`,
      "Correct it in .inquest/config.yml: it must run from the repository's root, and end by itself.",
    );
  }
  await remember(shop, checks);
  return checks;
}

async function packageScripts({ run }: Shop): Promise<PackageScripts> {
  const path = join(run.repository.root, "package.json");
  return parsePackageScripts(await readFile(path, "utf8").catch(() => ""));
}
