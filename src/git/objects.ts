// Runs git against a private object directory, so a review never writes to the repository.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync } from "node:fs";
import { mkdir, readFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { constants, deflateSync } from "node:zlib";
import { GitError } from "../support/errors.js";
import { writeAtomically, writeAtomicallySync } from "../support/files.js";
import type { ProcessOptions, ProcessResult } from "../support/process.js";
import type { Repository } from "./repository.js";
import { gitErrorText, spawnGit } from "./spawn.js";
import { type Environment } from "../support/program-path.js";

/** A repository seen through a private object directory: git reads from both, and writes here. */
export interface Objects {
  repository: Repository;
  directory: string;
}

type Memo<T> = (objects: Objects, key: string, compute: () => T) => T;

export interface GitOptions
  extends Pick<ProcessOptions, "input" | "talk" | "maxBytes" | "timeoutMs"> {
  /** More variables, such as `GIT_INDEX_FILE`. */
  env?: Environment;
  /** More `name=value` settings. */
  settings?: readonly string[];
}

const PRIVATE_FOLDER_MODE = 0o700;

export async function openObjects(repository: Repository, directory: string): Promise<Objects> {
  const absolute = resolve(directory);
  await mkdir(join(absolute, "info"), { recursive: true, mode: PRIVATE_FOLDER_MODE });
  await mkdir(join(absolute, "pack"), { recursive: true, mode: PRIVATE_FOLDER_MODE });
  // We write an alternates file because GIT_ALTERNATE_OBJECT_DIRECTORIES splits its value at
  // colons, which a path may contain.
  const alternates = `${join(repository.commonDir, "objects")}\n`;
  const link = join(absolute, "info", "alternates");
  // Skip the write if possible, so that a stored run can be opened even when the disk is full.
  const isLinked = existsSync(link) && (await readFile(link, "utf8")) === alternates;
  if (!isLinked) await writeAtomically(link, alternates);
  return { repository, directory: absolute };
}

/** Writes a loose object and returns its id. Doing it here saves a git process per object. */
export function writeObject(objects: Objects, type: "blob" | "tree", body: Uint8Array): string {
  const object = Buffer.concat([Buffer.from(`${type} ${body.length}\0`), body]);
  const id = createHash(objects.repository.objectFormat).update(object).digest("hex");
  const path = loosePath(objects, id);
  if (!existsSync(path)) {
    mkdirSync(dirname(path), { recursive: true });
    // A tree is mostly ids, which do not compress.
    const compressed = deflateSync(object, {
      level: type === "tree" ? constants.Z_NO_COMPRESSION : constants.Z_BEST_SPEED,
    });
    writeAtomicallySync(path, compressed);
  }
  return id;
}

/** Where the private directory keeps an object that is not in a pack. */
export function loosePath(objects: Objects, id: string): string {
  return join(objects.directory, id.slice(0, 2), id.slice(2));
}

export function emptyTree(objects: Objects): string {
  return writeObject(objects, "tree", new Uint8Array());
}

/**
 * Writes a flat tree whose files are named by their index in `blobs`. Git can then diff or search
 * exactly those blobs, and we need not pass pathspecs or unquote file names.
 */
export function numberedTree(objects: Objects, blobs: readonly string[]): string {
  const width = String(blobs.length).length;
  const ids = Buffer.from(blobs.join(""), "hex").toString("latin1");
  const idBytes = ids.length / blobs.length;
  const entries = blobs.map((_, position) => {
    const name = String(position).padStart(width, "0");
    return `100644 ${name}\0${ids.slice(position * idBytes, (position + 1) * idBytes)}`;
  });
  const body = Buffer.from(entries.join(""), "latin1");
  return writeObject(objects, "tree", body);
}

/**
 * Creates a cache that lives as long as each `Objects` does. Nothing is ever invalidated, so a key
 * must identify content that cannot change.
 */
export function createMemo<T>(): Memo<T> {
  const byObjects = new WeakMap<Objects, Map<string, T>>();
  return (objects, key, compute) => {
    const values = byObjects.get(objects) ?? new Map<string, T>();
    const value = values.get(key) ?? compute();
    byObjects.set(objects, values.set(key, value));
    return value;
  };
}

/** Runs git in the repository's root and gives its output. Rejects unless it exits with 0. */
export async function git(
  where: Repository | Objects,
  args: readonly string[],
  options: GitOptions = {},
): Promise<Buffer> {
  const result = await tryGit(where, args, options);
  if (result.code !== 0 || result.stopped) throw gitFailure(args, result);
  return result.stdout;
}

/** Like `git`, but returns trimmed text. It suits a command that prints an id or the like. */
export async function gitLine(
  where: Repository | Objects,
  args: readonly string[],
  options: GitOptions = {},
): Promise<string> {
  return (await git(where, args, options)).toString().trim();
}

/** Like `git`, but leaves the caller to interpret a non-zero exit code or truncated output. */
export function tryGit(
  where: Repository | Objects,
  args: readonly string[],
  { env, settings = [], ...options }: GitOptions = {},
): Promise<ProcessResult> {
  const repository = "repository" in where ? where.repository : where;
  return spawnGit(repository.git, args, {
    ...options,
    cwd: repository.root,
    signal: repository.signal,
    settings: [...repository.filters.flatMap(settingsToDisable), ...settings],
    variables: {
      GIT_DIR: repository.gitDir,
      GIT_WORK_TREE: repository.root,
      GIT_INDEX_FILE: repository.indexFile,
      ...("directory" in where && { GIT_OBJECT_DIRECTORY: where.directory }),
      ...env,
    },
  });
}

export function gitFailure(args: readonly string[], result: ProcessResult): Error {
  return new GitError(`git ${args[0]} failed: ${gitErrorText(result)}`);
}

function settingsToDisable(filter: string): string[] {
  const settings = ["clean=", "smudge=", "process=", "required=false"];
  return settings.map((setting) => `filter.${filter}.${setting}`);
}
