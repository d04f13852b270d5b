// Runs one of the project's commands in the working tree, and reports the files that it changed.
import { stripVTControlCharacters } from "node:util";
import { loadUserConfig } from "../../config/user.js";
import type { ProjectConfig } from "../../core/config.js";
import { withoutKeys } from "../../core/environment.js";
import { emitStep, emitWarning } from "../../core/progress.js";
import { maskForRun } from "../../run/trees/mask.js";
import { maskStrings } from "../../secrets/mask.js";
import type { Run } from "../../store/runs.js";
import { type ProcessResult, runProcess } from "../../support/process.js";
import type { Environment } from "../../support/program-path.js";
import { listSome } from "../../support/text.js";
import type { CommandResult } from "../../core/runners.js";
import {
  type TreeBeforeCommand,
  findSideEffects,
  findSideEffectsAfterAbort,
  captureTree,
  revertSideEffects,
  type SideEffect,
} from "./side-effects.js";

export type Commands = ProjectConfig["commands"];

/** A run, with the commands as they were read before any model wrote code. */
export interface CommandContext {
  run: Run;
  commands: Commands;
  /** Collects notes for the report about the commands' side effects. */
  notes: string[];
}

interface WatchedRun {
  result: CommandResult;
  before: TreeBeforeCommand;
  /** The id of the working tree after the command. */
  tree: string;
  effects: SideEffect[];
}

const PROOF_SECONDS = 5 * 60;
const CHECK_SECONDS = 30 * 60;
const MAX_OUTPUT_BYTES = 32 * 1024 * 1024;
const EXCERPT_END_CHARS = 2500;

export function proofSeconds({ manifest }: Run): number {
  return manifest.options.timeout ?? PROOF_SECONDS;
}

/**
 * Runs one proof. `file` has passed `isPlainPath`, so it needs no quoting. The result lists the
 * existing files that changed during the run.
 */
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
      putBack = await revertSideEffects(run, before, effects, (copy) =>
        runIn(run, copy, line, seconds),
      );
    }
  } finally {
    await noteEffects(commandContext, line, effects, putBack);
  }
  return { ...result, disturbed: effects.filter(({ isNew }) => !isNew).map(({ path }) => path) };
}

/** The checks are the user's own commands, so the files that they write are left in place. */
export async function runCheckCommand(
  commandContext: CommandContext,
  line: string,
): Promise<CommandResult & { tree: string }> {
  const { result, tree, effects } = await runWatched(commandContext, line, CHECK_SECONDS);
  await noteEffects(commandContext, line, effects);
  return { ...result, tree };
}

/** Masks and shortens a command's output, so that a report or a brief may include it. */
export async function excerptOf(output: string, run: Run): Promise<string> {
  const masked = await maskForRun(output.trim(), run);
  if (masked.length <= 2 * EXCERPT_END_CHARS) return masked;
  return `${masked.slice(0, EXCERPT_END_CHARS)}\n…\n${masked.slice(-EXCERPT_END_CHARS)}`;
}

async function runWatched(
  commandContext: CommandContext,
  line: string,
  seconds: number,
): Promise<WatchedRun> {
  const { run } = commandContext;
  const { root } = run.repository;
  const before = await captureTree(run);
  try {
    const { code, stdout, stderr, stopped } = await runIn(run, root, line, seconds);
    const output = stripVTControlCharacters(`${stdout.toString()}\n${stderr}`)
      .replaceAll(`file://${root}/`, "")
      .replaceAll(`${root}/`, "");
    return { result: { code, output, stopped }, before, ...(await findSideEffects(run, before)) };
  } catch (error) {
    await noteEffects(commandContext, line, await findSideEffectsAfterAbort(run, before));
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
  const addNote = (note: string): void => {
    notes.push(note);
    emitWarning(run.invocation, note);
  };
  const restored = effects.filter(({ path, isNew }) => !isNew && putBack.includes(path));
  const left = effects.filter(({ path }) => !putBack.includes(path));
  const created = left.filter(({ isNew }) => isNew);
  const named = (some: SideEffect[]): string => listSome(some.map(({ path }) => path));
  if (restored.length > 0) addNote(`${command} changed ${named(restored)}. That was put back.`);
  if (created.length > 0) addNote(`${named(created)} appeared while ${command} ran.`);
  for (const { path, earlier } of left.filter(({ isNew }) => !isNew)) {
    const copy = earlier ? ` Its earlier content is in ${earlier.copy}` : "";
    addNote(`${path} changed while ${command} ran, and was left so.${copy}`);
  }
}

async function environmentOf({ invocation: { env } }: Run): Promise<Environment> {
  return {
    ...withoutKeys(env, await loadUserConfig(env)),
    NO_COLOR: "1",
    // This is set when Inquest itself runs under `node --test`, and would hide the proof's output.
    NODE_TEST_CONTEXT: undefined,
    // Python would reuse cached bytecode after an edit of the same size within the same second.
    PYTHONDONTWRITEBYTECODE: "1",
  };
}
