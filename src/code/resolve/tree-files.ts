// Indexes the paths of one git tree, and reads its files in batches.
import ignore from "ignore";
import { posix } from "node:path";
import type { FileSource } from "../../core/change.js";
import { groupBy } from "../../support/lists.js";
import { memoised } from "../../support/memo.js";
import { foldersAbove, splitLines } from "../../support/text.js";

export type ReadText = (path: string) => Promise<string | undefined>;

/** The paths and texts of one tree, indexed for finding modules. */
export class TreeFiles {
  readonly read: ReadText;
  readonly paths: ReadonlySet<string>;
  #byFolder?: Map<string, string[]>;
  #byName?: Map<string, string[]>;
  #byExtension?: Map<string, string[]>;

  constructor(paths: string[], read: ReadText) {
    this.paths = new Set(paths);
    this.read = read;
  }

  inFolder(folder: string): string[] {
    this.#byFolder ??= groupBy(this.paths, (path) => posix.dirname(path));
    return this.#byFolder.get(folder) ?? [];
  }

  named(name: string): string[] {
    this.#byName ??= groupBy(this.paths, (path) => posix.basename(path));
    return this.#byName.get(name) ?? [];
  }

  withExtension(extension: string): string[] {
    this.#byExtension ??= groupBy(this.paths, (path) => posix.extname(path));
    return this.#byExtension.get(extension) ?? [];
  }

  /** Lists the files of this name in a path's folder and the folders above it, nearest first. */
  above(path: string, name: string): string[] {
    const candidates = foldersAbove(path).map((folder) =>
      folder === "." ? name : `${folder}/${name}`,
    );
    return candidates.filter((candidate) => this.paths.has(candidate));
  }

  /** Whether a `.gitignore` covers a path, which may then be on the disk though not in the tree. */
  async ignores(path: string): Promise<boolean> {
    for (const file of this.above(path, ".gitignore")) {
      const matcher = ignore({ ignoreCase: false, allowRelativePaths: true });
      matcher.add(ignorePatterns((await this.read(file)) ?? ""));
      if (matcher.ignores(posix.relative(posix.dirname(file), path))) return true;
    }
    return false;
  }
}

/**
 * The patterns of a `.gitignore`, widened so that a doubtful path counts as ignored. Negations are
 * left out, and so is a trailing slash, because a path that is not in the tree may be a folder.
 */
function ignorePatterns(text: string): string[] {
  const patterns = splitLines(text).map((line) => line.trim().replace(/\/$/, ""));
  return patterns.filter((pattern) => !pattern.startsWith("!"));
}

/** Reads each path once. Paths that are asked for in one turn of the event loop share a batch. */
export function batchedReader(source: FileSource): ReadText {
  let batch: { paths: string[]; texts: Promise<Map<string, string>> } | undefined;
  return memoised(async (path) => {
    if (!batch) {
      const paths: string[] = [];
      const texts = new Promise((resolve) => setImmediate(resolve)).then(() => {
        batch = undefined;
        return source.read(paths);
      });
      batch = { paths, texts };
    }
    batch.paths.push(path);
    return (await batch.texts).get(path);
  });
}
