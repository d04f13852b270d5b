// The project's own commands, run in the working tree.
import { stripVTControlCharacters } from "node:util";
import type { ProjectConfig } from "../../core/config.js";
import type { Environment } from "../../core/options.js";
import { listSome } from "../../core/text.js";
import type { CommandResult } from "../../fix/runners.js";
import { loadUserConfig } from "../../project/config/user-config.js";
import { withoutKeys } from "../../system/environment.js";
import { type ProcessResult, runProcess } from "../../system/process.js";
import { maskStrings } from "../trees/mask.js";
import type { Run } from "../store/runs.js";
import {
  type Before,
  lookAfter,
  lookAfterAbort,
  lookBefore,
  putBackOwn,
  type SideEffect,
} from "./side-effects.js";
import { announce, warn } from "./site.js";

export type Commands = ProjectConfig["commands"];

/** A run, with the commands that were settled before any model wrote code. */
export interface Shop {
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
const MOST_OUTPUT_BYTES = 32 * 1024 * 1024;
const SHOWN_CHARS = 2500;

export function proofSeconds({ manifest }: Run): number {
  return manifest.options.timeout ?? PROOF_SECONDS;
}

/** `file` is a plain path, so it needs no quoting. `disturbed` are the files that changed meanwhile. */
export async function runProof(
  shop: Shop,
  file: string,
): Promise<CommandResult & { disturbed: string[] }> {
  const { run, commands } = shop;
  const line = (commands.testFile ?? "").replaceAll("{file}", file);
  const seconds = proofSeconds(run);
  const { result, before, effects } = await runWatched(shop, line, seconds);
  let putBack: string[] = [];
  try {
    if (effects.length > 0) {
      announce(run, "Files changed, so running it in a copy to see if that was its doing");
      putBack = await putBackOwn(run, before, effects, (copy) => runIn(run, copy, line, seconds));
    }
  } finally {
    await noteEffects(shop, line, effects, putBack);
  }
  return { ...result, disturbed: effects.filter(({ isNew }) => !isNew).map(({ path }) => path) };
}

/** The checks are the user's own, so what they write stays. `tree` is the working tree afterwards. */
export async function runCheckCommand(
  shop: Shop,
  line: string,
): Promise<CommandResult & { tree: string }> {
  const { result, tree, effects } = await runWatched(shop, line, CHECK_SECONDS);
  await noteEffects(shop, line, effects);
  return { ...result, tree };
}

/** Output as a report or a brief may hold it: masked and short. */
export async function excerptOf(output: string, run: Run): Promise<string> {
  const masked = await maskStrings(output.trim(), run);
  if (masked.length <= 2 * SHOWN_CHARS) return masked;
  return `${masked.slice(0, SHOWN_CHARS)}\n…\n${masked.slice(-SHOWN_CHARS)}`;
}

async function runWatched(shop: Shop, line: string, seconds: number): Promise<Watched> {
  const { run } = shop;
  const { root } = run.repository;
  const before = await lookBefore(run);
  try {
    const { code, stdout, stderr, stopped } = await runIn(run, root, line, seconds);
    const output = stripVTControlCharacters(`${stdout.toString()}\n${stderr}`)
      .replaceAll(`file://${root}/`, "")
      .replaceAll(`${root}/`, "");
    return { result: { code, output, stopped }, before, ...(await lookAfter(run, before)) };
  } catch (error) {
    await noteEffects(shop, line, await lookAfterAbort(run, before));
    throw error;
  }
}

async function runIn(run: Run, cwd: string, line: string, seconds: number): Promise<ProcessResult> {
  return runProcess(line, [], {
    cwd,
    env: await environmentOf(run),
    shell: true,
    timeoutMs: seconds * 1000,
    maxBytes: MOST_OUTPUT_BYTES,
    signal: run.invocation.signal,
  });
}

async function noteEffects(
  { run, notes }: Shop,
  line: string,
  effects: SideEffect[],
  putBack: string[] = [],
): Promise<void> {
  if (effects.length === 0) return;
  const command = `\`${await maskStrings(line)}\``;
  const say = (note: string): void => {
    notes.push(note);
    warn(run, note);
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
