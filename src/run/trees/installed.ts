// Reads the source of an installed dependency from the disk, as a tree that tools can browse.
import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { basename, dirname, join, sep } from "node:path";
import type { SearchHit, Tree } from "../../core/change.js";
import { selector } from "../../git/selection.js";
import { isSecretFile } from "../../secrets/secret-files.js";
import { decode } from "../../support/encoding.js";
import { splitLines } from "../../support/text.js";
import { type InstallPlace, installPlaces, type InstallSearch } from "./install-places.js";

const MAX_FILES = 5_000;
const MAX_FILE_BYTES = 1024 * 1024;
/** No part may start with a dot, so a name cannot lead out of the folder that it is joined to. */
const PACKAGE_NAME = /^@?\w[\w.~-]*(\/\w[\w.~-]*)*$/;

export async function openInstalled(
  name: string,
  search: InstallSearch,
): Promise<Tree | undefined> {
  if (!PACKAGE_NAME.test(name)) return undefined;
  for await (const place of installPlaces(name, search)) {
    const path = await confined(place);
    if (!path) continue;
    const isFile = (await stat(path)).isFile();
    return isFile ? diskTree(dirname(path), [basename(path)]) : diskTree(path, await walk(path));
  }
  return undefined;
}

/**
 * The real path of a package, if it exists. A change under review can plant links in the working
 * tree, so one is followed only to another installed package, as pnpm's links lead.
 */
async function confined({ base, path, marker }: InstallPlace): Promise<string | undefined> {
  try {
    const [realBase, real] = await Promise.all([realpath(base), realpath(join(base, path))]);
    if (!real.startsWith(realBase + sep) || isSecretFile(basename(real))) return undefined;
    const folders = real.slice(realBase.length + 1).split(sep);
    return marker === undefined || folders.slice(0, -1).includes(marker) ? real : undefined;
  } catch {
    return undefined;
  }
}

/** Lists regular files, nearest the top first, without hidden, secret or nested packages' files. */
async function walk(root: string): Promise<string[]> {
  const files: string[] = [];
  const folders = [""];
  for (const folder of folders) {
    if (files.length >= MAX_FILES) break;
    for (const entry of await readdir(join(root, folder), { withFileTypes: true })) {
      if (/^(\.|node_modules$|__pycache__$)/.test(entry.name)) continue;
      const path = folder + entry.name;
      if (entry.isDirectory()) folders.push(`${path}/`);
      else if (entry.isFile() && !isSecretFile(path)) files.push(path);
    }
  }
  return files.slice(0, MAX_FILES).sort();
}

function diskTree(root: string, files: string[]): Tree {
  async function textOf(path: string): Promise<string | undefined> {
    if (!files.includes(path)) return undefined;
    const file = join(root, path);
    return (await stat(file)).size > MAX_FILE_BYTES
      ? undefined
      : decode(await readFile(file))?.text;
  }

  return {
    list: async () => files,
    async read(paths) {
      const texts = new Map<string, string>();
      for (const path of paths) {
        const text = await textOf(path);
        if (text !== undefined) texts.set(path, text);
      }
      return texts;
    },
    async search({ patterns, match, paths = [], prefilter, limit }) {
      // A regular expression would run in this process, where nothing could stop a slow one.
      if (match === "regex") throw new Error("A package is searched for plain text only.");
      const hits: SearchHit[] = [];
      for (const path of files.filter(selector(paths, files))) {
        for (const [index, text] of splitLines((await textOf(path)) ?? "").entries()) {
          if (!patterns.some((pattern) => text.includes(pattern))) continue;
          if (prefilter && !prefilter.line(text)) continue;
          if (hits.length === limit) return { hits, truncated: true };
          hits.push({ path, line: index + 1, text });
        }
      }
      return { hits, truncated: false };
    },
  };
}
