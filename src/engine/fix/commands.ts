// The project's own commands, run in the working tree.
import { stripVTControlCharacters } from "node:util";
import type { ProjectConfig } from "../../core/config.js";
import type { Environment } from "../../core/options.js";
import { isSecretFile } from "../../core/secret-files.js";
import { listSome } from "../../core/text.js";
import type { CommandResult } from "../../fix/runners.js";
import { readBlobs } from "../../git/blobs.js";
import { type Difference, differences } from "../../git/differences.js";
import { type Entry, MODES } from "../../git/entry.js";
import { git } from "../../git/run.js";
import { freezeWorkingTree } from "../../git/working-tree.js";
import { loadUserConfig } from "../../project/config/user-config.js";
import { withoutKeys } from "../../system/environment.js";
import { runProcess } from "../../system/process.js";
import { maskStrings } from "../mask.js";
import type { Run } from "../store/runs.js";
import { rescue } from "./rescue.js";
import { warn } from "./site.js";

export type Commands = ProjectConfig["commands"];

/** A run, with the commands that were settled before any model wrote code. */
export interface Shop {
  run: Run;
  commands: Commands;
  /** What the report should say of the commands' side effects. */
  notes: string[];
}

export interface Ran extends CommandResult {
  /** The files that existed, and were changed or deleted while it ran. */
  disturbed: string[];
}

const PROOF_SECONDS = 5 * 60;
const CHECK_SECONDS = 30 * 60;
const MOST_OUTPUT_BYTES = 32 * 1024 * 1024;
const SHOWN_CHARS = 2500;

export function proofSeconds({ manifest }: Run): number {
  return manifest.options.timeout ?? PROOF_SECONDS;
}

/** `file` is a plain path, so it needs no quoting in any shell. */
export function runProof(shop: Shop, file: string): Promise<Ran> {
  const line = (shop.commands.testFile ?? "").replaceAll("{file}", file);
  return runWatched(shop, line, proofSeconds(shop.run));
}

export function runCheckCommand(shop: Shop, line: string): Promise<Ran> {
  return runWatched(shop, line, CHECK_SECONDS);
}

/** Output as a report or a brief may hold it: masked and short. */
export async function excerptOf(output: string): Promise<string> {
  const masked = await maskStrings(output.trim());
  if (masked.length <= 2 * SHOWN_CHARS) return masked;
  return `${masked.slice(0, SHOWN_CHARS)}\n…\n${masked.slice(-SHOWN_CHARS)}`;
}

/**
 * Nothing tells a file that the command wrote from one that the user saved meanwhile. So neither
 * is written over, and what it held before is kept.
 */
async function runWatched({ run, notes }: Shop, line: string, seconds: number): Promise<Ran> {
  const { root } = run.repository;
  const before = await freezeWorkingTree(run.objects);
  const { code, stdout, stderr, stopped } = await runProcess(line, [], {
    cwd: root,
    env: await environmentOf(run),
    shell: true,
    timeoutMs: seconds * 1000,
    maxBytes: MOST_OUTPUT_BYTES,
    signal: run.invocation.signal,
  });
  const trees = { old: before, new: await freezeWorkingTree(run.objects) };
  const changed = await differences(run.objects, trees, { renames: false });
  for (const note of await accountFor(run, changed, await maskStrings(line))) {
    notes.push(note);
    warn(run, note);
  }
  const output = stripVTControlCharacters(`${stdout.toString()}\n${stderr}`)
    .replaceAll(`file://${root}/`, "")
    .replaceAll(`${root}/`, "");
  const disturbed = changed.filter(({ old }) => old).map(({ path }) => path);
  return { code, output, stopped, disturbed };
}

async function accountFor(run: Run, changed: Difference[], line: string): Promise<string[]> {
  const created = changed.filter(({ old }) => !old).map(({ path }) => path);
  const notes = created.length > 0 ? [`${listSome(created)} appeared while \`${line}\` ran.`] : [];
  for (const { path, old } of changed) {
    if (!old) continue;
    const left = `${path} changed while \`${line}\` ran, and was left so.`;
    const copy = await keepCopy(run, path, old);
    notes.push(copy ? `${left} Its earlier content is in ${copy}` : left);
  }
  return notes;
}

/** A frozen tree holds only a placeholder for a secret or a huge file. */
async function keepCopy(run: Run, path: string, { id, mode }: Entry): Promise<string | undefined> {
  if (mode === MODES.submodule || isSecretFile(path)) return undefined;
  const kind = (await readBlobs(run.objects, [id])).get(id)?.kind;
  if (kind !== "text" && kind !== "binary") return undefined;
  return rescue(run, path, await git(run.objects, ["cat-file", "blob", id]));
}

async function environmentOf({ invocation: { env } }: Run): Promise<Environment> {
  const { endpoints } = await loadUserConfig(env);
  const keyVariables = Object.values(endpoints).flatMap(({ keyVariable }) => keyVariable ?? []);
  return {
    ...withoutKeys(env, keyVariables),
    NO_COLOR: "1",
    // Set where Inquest itself runs under `node --test`, it would make the proof report to no one.
    NODE_TEST_CONTEXT: undefined,
    // Python would take its cached bytecode for an edit of the same size in the same second.
    PYTHONDONTWRITEBYTECODE: "1",
  };
}
