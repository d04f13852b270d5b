// Tells the versions of an `exec:` command apart, by the files and variables that it names.
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { hash } from "../../support/hash.js";
import { findOnPath } from "../../support/program-path.js";
import type { BackendOptions } from "../backend.js";

/**
 * A command may name a huge file, such as a runtime or model weights, so only its size and its
 * start are hashed.
 */
const MAX_HASHED_BYTES = 4 * 1024 * 1024;
const VARIABLE = /\$\{(\w+)\}|\$(\w+)|%(\w+)%/g;
/**
 * Matches a file that the command writes, such as a log. It is left out because it differs on every
 * run.
 */
const OUTPUT_FILE = /(?:>+|\btee(?: -a)? )\s*(?:"[^"]*"|'[^']*'|[^\s;&|]+)/g;
const WORD = /(?:"[^"]*"|'[^']*'|\\ |[^\s;&|<>()='"])+/g;

/**
 * A hash that changes when the command's variables or files do. It does not cover what those files
 * load.
 */
export async function execVersion({
  id,
  env,
  cwd,
}: Pick<BackendOptions, "id" | "env" | "cwd">): Promise<string> {
  const line = id
    .replace(OUTPUT_FILE, "")
    .replace(VARIABLE, (variable) => env[variable.replace(/\W/g, "")] ?? variable);
  const words = wordsOf(line).map((word) => word.replace(/^~(?=\/)/, () => env.HOME ?? homedir()));
  const parts = [line];
  let folder = cwd;
  for (const [index, word] of words.entries()) {
    if (words[index - 1] === "cd") folder = resolve(folder, word);
    for (const path of [resolve(folder, word), findOnPath(word, env)]) {
      // Most words are not file names, and those add nothing to the hash.
      if (path) parts.push(await fileVersion(path).catch(() => ""));
    }
  }
  return hash(...parts);
}

/** A quoted word may be a path with spaces or a command line of its own, so it is given both ways. */
function wordsOf(line: string): string[] {
  return (line.match(WORD) ?? []).flatMap((written) => {
    const word = written.replace(/"([^"]*)"|'([^']*)'/g, "$1$2").replaceAll("\\ ", " ");
    return word !== written && /\s/.test(word) ? [word, ...wordsOf(word)] : [word];
  });
}

async function fileVersion(path: string): Promise<string> {
  const stats = await stat(path);
  if (!stats.isFile()) return "";
  const start = await buffer(createReadStream(path, { end: MAX_HASHED_BYTES - 1 }));
  return hash(stats.size, start.toString("latin1"));
}
