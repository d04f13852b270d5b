// Runs one of the project's checks in the working tree, and reports the files that it changed.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { loadUserConfig } from "../../config/user.js";
import { describeCommand, type ProjectCommands, type ShellCommand } from "../../core/commands.js";
import { withoutKeys } from "../../core/environment.js";
import { emitWarning } from "../../core/progress.js";
import { maskForRun } from "../../run/trees/mask.js";
import { maskStrings } from "../../secrets/mask.js";
import type { Run } from "../../store/runs.js";
import { UsageError } from "../../support/errors.js";
import { runProcess } from "../../support/process.js";
import type { Environment } from "../../support/program-path.js";
import { listSome } from "../../support/text.js";
import type { CommandResult } from "../../core/runners.js";
import {
  findSideEffects,
  findSideEffectsAfterAbort,
  captureTree,
  type SideEffect,
} from "./side-effects.js";

/** A run, with the commands as they were read before any model wrote code. */
export interface CommandContext {
  run: Run;
  commands: ProjectCommands;
  /** Collects notes for the report about the commands' side effects. */
  notes: string[];
}

const CHECK_SECONDS = 30 * 60;
const MAX_OUTPUT_BYTES = 32 * 1024 * 1024;
const EXCERPT_END_CHARS = 2500;

/**
 * The checks are the user's own commands, so the files that they write are left in place. `tree` is
 * the id of the working tree afterwards.
 */
export async function runCheckCommand(
  commandContext: CommandContext,
  check: ShellCommand,
): Promise<CommandResult & { tree: string }> {
  const { run } = commandContext;
  const { root } = run.repository;
  const cwd = join(root, check.directory);
  if (!existsSync(cwd)) {
    throw new UsageError(
      `commands.packages names the directory ${check.directory}, which does not exist.`,
      "Correct it in .inquest/config.yml.",
    );
  }
  const before = await captureTree(run);
  try {
    const { code, stdout, stderr, stopped } = await runProcess(check.line, [], {
      cwd,
      env: await environmentOf(run),
      shell: true,
      timeoutMs: CHECK_SECONDS * 1000,
      maxBytes: MAX_OUTPUT_BYTES,
      signal: run.invocation.signal,
    });
    const output = stripVTControlCharacters(`${stdout.toString()}\n${stderr}`)
      .replaceAll(`file://${root}/`, "")
      .replaceAll(`${root}/`, "");
    const { tree, effects } = await findSideEffects(run, before);
    await noteEffects(commandContext, check, effects);
    return { code, output, stopped, tree };
  } catch (error) {
    await noteEffects(commandContext, check, await findSideEffectsAfterAbort(run, before));
    throw error;
  }
}

/** Masks and shortens a command's output, so that a report or a brief may include it. */
export async function excerptOf(output: string, run: Run): Promise<string> {
  const masked = await maskForRun(output.trim(), run);
  if (masked.length <= 2 * EXCERPT_END_CHARS) return masked;
  return `${masked.slice(0, EXCERPT_END_CHARS)}\n…\n${masked.slice(-EXCERPT_END_CHARS)}`;
}

async function noteEffects(
  { run, notes }: CommandContext,
  check: ShellCommand,
  effects: SideEffect[],
): Promise<void> {
  if (effects.length === 0) return;
  const command = `\`${await maskStrings(describeCommand(check))}\``;
  const addNote = (note: string): void => {
    notes.push(note);
    emitWarning(run.invocation, note);
  };
  const created = effects.filter(({ isNew }) => isNew).map(({ path }) => path);
  if (created.length > 0) addNote(`${listSome(created)} appeared while ${command} ran.`);
  for (const { path, savedCopy } of effects.filter(({ isNew }) => !isNew)) {
    const copy = savedCopy ? ` Its earlier content is in ${savedCopy}` : "";
    addNote(`${path} changed while ${command} ran, and was left so.${copy}`);
  }
}

async function environmentOf({ invocation: { env } }: Run): Promise<Environment> {
  return {
    ...withoutKeys(env, await loadUserConfig(env)),
    NO_COLOR: "1",
    // This is set when Inquest itself runs under `node --test`, and would hide the tests' output.
    NODE_TEST_CONTEXT: undefined,
    // Python would reuse cached bytecode after an edit of the same size within the same second.
    PYTHONDONTWRITEBYTECODE: "1",
  };
}
