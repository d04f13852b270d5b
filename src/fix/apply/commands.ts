// The project's own commands, run in the working tree.
// Runs the commands of `commands.check`, and keeps their results to compare later runs with.
import { parse } from "jsonc-parser";
import { z } from "zod";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual, stripVTControlCharacters } from "node:util";
import { loadUserConfig } from "../../config/user.js";
import type { ProjectConfig } from "../../core/config.js";
import { withoutKeys } from "../../core/environment.js";
import { emitStep, emitWarning } from "../../core/progress.js";
import { freezeWorkingTree } from "../../git/working-tree.js";
import type { Run } from "../../store/runs.js";
import { UsageError } from "../../support/errors.js";
import { type ProcessResult, runProcess } from "../../support/process.js";
import { listSome } from "../../support/text.js";
import {
  checkCommands,
  checkReachOf,
  type CheckResult,
  type PackageScripts,
} from "../workflow/check-results.js";
import { type CommandResult, didNotStart, readChecks } from "../workflow/runners.js";
import {
  type Before,
  lookAfter,
  lookAfterAbort,
  lookBefore,
  putBackOwn,
  type SideEffect,
} from "./side-effects.js";
import { type Environment } from "../../support/program-path.js";
import { checkBaselinesFile } from "../session-files.js";
import { maskStrings } from "../../secrets/mask.js";
import { maskForRun } from "../../run/trees/mask.js";

export type Commands = ProjectConfig["commands"];

/** A run, with the commands that were settled before any model wrote code. */
export interface CommandContext {
  run: Run;
  commands: Commands;
  /** What the report should say of the commands' side effects. */
  notes: string[];
}

interface Watched {
  result: CommandResult;
  before: Before;
  /** The working tree afterwards. */
  tree: string;
  effects: SideEffect[];
}

const PROOF_SECONDS = 5 * 60;
const CHECK_SECONDS = 30 * 60;
const MAX_OUTPUT_BYTES = 32 * 1024 * 1024;
const SHOWN_CHARS = 2500;

export function proofSeconds({ manifest }: Run): number {
  return manifest.options.timeout ?? PROOF_SECONDS;
}

/** `file` is a plain path, so it needs no quoting. `disturbed` are the files that changed meanwhile. */
export async function runProof(
  commandContext: CommandContext,
  file: string,
): Promise<CommandResult & { disturbed: string[] }> {
  const { run, commands } = commandContext;
  const line = (commands.testFile ?? "").replaceAll("{file}", file);
  const seconds = proofSeconds(run);
  const { result, before, effects } = await runWatched(commandContext, line, seconds);
  let putBack: string[] = [];
  try {
    if (effects.length > 0) {
      emitStep(
        run.invocation,
        "Files changed, so running it in a copy to see if that was its doing",
      );
      putBack = await putBackOwn(run, before, effects, (copy) => runIn(run, copy, line, seconds));
    }
  } finally {
    await noteEffects(commandContext, line, effects, putBack);
  }
  return { ...result, disturbed: effects.filter(({ isNew }) => !isNew).map(({ path }) => path) };
}

/** The checks are the user's own, so what they write stays. `tree` is the working tree afterwards. */
async function runCheckCommand(
  commandContext: CommandContext,
  line: string,
): Promise<CommandResult & { tree: string }> {
  const { result, tree, effects } = await runWatched(commandContext, line, CHECK_SECONDS);
  await noteEffects(commandContext, line, effects);
  return { ...result, tree };
}

/** Output as a report or a brief may hold it: masked and short. */
export async function excerptOf(output: string, run: Run): Promise<string> {
  const masked = await maskForRun(output.trim(), run);
  if (masked.length <= 2 * SHOWN_CHARS) return masked;
  return `${masked.slice(0, SHOWN_CHARS)}\n…\n${masked.slice(-SHOWN_CHARS)}`;
}

async function runWatched(
  commandContext: CommandContext,
  line: string,
  seconds: number,
): Promise<Watched> {
  const { run } = commandContext;
  const { root } = run.repository;
  const before = await lookBefore(run);
  try {
    const { code, stdout, stderr, stopped } = await runIn(run, root, line, seconds);
    const output = stripVTControlCharacters(`${stdout.toString()}\n${stderr}`)
      .replaceAll(`file://${root}/`, "")
      .replaceAll(`${root}/`, "");
    return { result: { code, output, stopped }, before, ...(await lookAfter(run, before)) };
  } catch (error) {
    await noteEffects(commandContext, line, await lookAfterAbort(run, before));
    throw error;
  }
}

async function runIn(run: Run, cwd: string, line: string, seconds: number): Promise<ProcessResult> {
  return runProcess(line, [], {
    cwd,
    env: await environmentOf(run),
    shell: true,
    timeoutMs: seconds * 1000,
    maxBytes: MAX_OUTPUT_BYTES,
    signal: run.invocation.signal,
  });
}

async function noteEffects(
  { run, notes }: CommandContext,
  line: string,
  effects: SideEffect[],
  putBack: string[] = [],
): Promise<void> {
  if (effects.length === 0) return;
  const command = `\`${await maskStrings(line)}\``;
  const say = (note: string): void => {
    notes.push(note);
    emitWarning(run.invocation, note);
  };
  const restored = effects.filter(({ path, isNew }) => !isNew && putBack.includes(path));
  const left = effects.filter(({ path }) => !putBack.includes(path));
  const created = left.filter(({ isNew }) => isNew);
  const named = (some: SideEffect[]): string => listSome(some.map(({ path }) => path));
  if (restored.length > 0) say(`${command} changed ${named(restored)}. That was put back.`);
  if (created.length > 0) say(`${named(created)} appeared while ${command} ran.`);
  for (const { path, earlier } of left.filter(({ isNew }) => !isNew)) {
    const copy = earlier ? ` Its earlier content is in ${earlier.copy}` : "";
    say(`${path} changed while ${command} ran, and was left so.${copy}`);
  }
}

async function environmentOf({ invocation: { env } }: Run): Promise<Environment> {
  return {
    ...withoutKeys(env, await loadUserConfig(env)),
    NO_COLOR: "1",
    // Set where Inquest itself runs under `node --test`, it would make the proof report to no one.
    NODE_TEST_CONTEXT: undefined,
    // Python would take its cached bytecode for an edit of the same size in the same second.
    PYTHONDONTWRITEBYTECODE: "1",
  };
}

interface ChecksRun {
  /** The working tree that the commands left. */
  tree: string;
  /** One for each command, in order. */
  results: (CheckResult & { output: string })[];
}

/** How the checks stand with no edit of this batch in the tree. They run once for each tree. */
export async function baseline(commandContext: CommandContext): Promise<CheckResult[]> {
  const { run, commands, notes } = commandContext;
  const { latest } = (await checkBaselinesFile.read(run)) ?? {};
  const isKnown =
    latest !== undefined &&
    isDeepStrictEqual(
      latest.results.map(({ command }) => command),
      await maskForRun(checkCommands(commands), run),
    ) &&
    latest.tree === (await freezeWorkingTree(run.objects));
  const { results } = isKnown ? latest : await measure(commandContext);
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
export async function remember({ run }: CommandContext, latest: ChecksRun): Promise<void> {
  const first = (await checkBaselinesFile.read(run))?.first ?? latest;
  await checkBaselinesFile.write(run, { first, latest });
}

/** Runs every command, whether or not the one before it passed. */
export async function runCheckCommands(commandContext: CommandContext): Promise<ChecksRun> {
  const scripts = await packageScripts(commandContext);
  const checks: ChecksRun = { tree: "", results: [] };
  for (const command of checkCommands(commandContext.commands)) {
    const ran = await runCheckCommand(commandContext, command);
    const checked = readChecks(ran);
    const reach = checkReachOf(command, checked, scripts);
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

async function measure(commandContext: CommandContext): Promise<ChecksRun> {
  emitStep(commandContext.run.invocation, "Running the checks for a baseline");
  const checks = await runCheckCommands(commandContext);
  const unusable = checks.results.find((result) => result.stopped ?? didNotStart(result));
  if (unusable) {
    const { command, stopped, output } = unusable;
    throw new UsageError(
      `commands.check ${stopped ? `did not end: ${command}` : `did not start: ${output || command}`}`,
      "Correct it in .inquest/config.yml: it must run from the repository's root, and end by itself.",
    );
  }
  await remember(commandContext, checks);
  return checks;
}

async function packageScripts({ run }: CommandContext): Promise<PackageScripts> {
  const path = join(run.repository.root, "package.json");
  return parsePackageScripts(await readFile(path, "utf8").catch(() => ""));
}

/** The scripts in the text of a package.json. A text that is none has none. */
function parsePackageScripts(text: string): Record<string, string> {
  return (
    z.object({ scripts: z.record(z.string(), z.string()) }).safeParse(parse(text)).data?.scripts ??
    {}
  );
}
