import { UsageError } from "../../core/errors.js";
import { listSome } from "../../core/text.js";
import { type Checked, didNotStart, readChecks } from "../../fix/runners.js";
import { freezeWorkingTree } from "../../git/working-tree.js";
import { maskStrings } from "../trees/mask.js";
import { readRecord, writeRecord } from "../store/records.js";
import { excerptOf, runCheckCommand, type Shop } from "./commands.js";
import { announce } from "./site.js";

interface CheckRun {
  tree: string;
  checked: Checked;
  output: string;
}

/** How the checks stand with no edit of this batch in the tree. They run once for each tree. */
export async function baseline(shop: Shop, command: string): Promise<Checked> {
  const { run, notes } = shop;
  const known = await readRecord(run, "checks");
  const isKnown =
    known?.command === command && known.tree === (await freezeWorkingTree(run.objects));
  const checked = isKnown ? known.checked : await measure(shop, command);
  notes.push(...redBaselineNotes(checked));
  return checked;
}

export function redBaselineNotes({ code, complaints }: Checked): string[] {
  if (code === 0) return [];
  const failures = listSome(complaints) || `exit code ${code}`;
  return [`The checks failed before the fixes, so only new failures counted: ${failures}`];
}

/** Makes this result the baseline of the tree that the checks left. */
export function remember(
  { run }: Shop,
  command: string,
  { tree, checked }: CheckRun,
): Promise<void> {
  return writeRecord(run, "checks", { tree, command, checked });
}

export async function runChecks(shop: Shop, command: string): Promise<CheckRun> {
  const ran = await runCheckCommand(shop, command);
  const checked = await maskStrings(readChecks(ran), shop.run);
  return { tree: ran.tree, checked, output: await excerptOf(ran.output, shop.run) };
}

async function measure(shop: Shop, command: string): Promise<Checked> {
  announce(shop.run, "Running the checks for a baseline");
  const ran = await runChecks(shop, command);
  const { checked, output } = ran;
  if (checked.stopped || didNotStart(checked)) {
    throw new UsageError(
      `commands.check ${checked.stopped ? "did not end" : `did not start: ${output}`}`,
      "Correct it in .inquest/config.yml: it must run from the repository's root, and end by itself.",
    );
  }
  await remember(shop, command, ran);
  return checked;
}
