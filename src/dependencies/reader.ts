// Recognises manifests and lockfiles by path, and reads them from either tree with a cache.
import { posix } from "node:path";
import type { Side, Trees } from "../core/change.js";
import { messageOf } from "../support/errors.js";
import { ECOSYSTEMS } from "./ecosystems/index.js";
import type { Ecosystem, Lockfile, LockFormat, Manifest, ManifestFormat } from "./model.js";

/** Folders whose manifests are test input or belong to another project, and are never installed. */
export const FOREIGN_FOLDER =
  /(^|\/)(_*(test[-_]?)?fixtures?_*|test[-_]?data|node_modules|vendor|third[-_]party)\//i;

interface Kind<Format> {
  ecosystem: Ecosystem;
  format: Format;
}

const MANIFEST_KINDS = ECOSYSTEMS.flatMap((ecosystem) =>
  ecosystem.manifests.map((format) => ({ ecosystem, format })),
);
const LOCK_KINDS = ECOSYSTEMS.flatMap((ecosystem) =>
  ecosystem.lockfiles.map((format) => ({ ecosystem, format })),
);

export function manifestKind(path: string): Kind<ManifestFormat> | undefined {
  return MANIFEST_KINDS.find(({ format }) => format.files.test(path) && !FOREIGN_FOLDER.test(path));
}

export function lockKind(path: string): Kind<LockFormat> | undefined {
  const file = posix.basename(path);
  return LOCK_KINDS.find(({ format }) => format.file === file && !FOREIGN_FOLDER.test(path));
}

/** A file's text, with either its parsed value or the parser's error message. */
interface ParsedDependencyFile<T> {
  text: string;
  value?: T;
  error?: string;
}

/** Reads the files of one kind from either tree, and parses each text once. */
export class DependencyFileReader<T> {
  readonly #trees: Trees;
  readonly #kindOf: (path: string) => Kind<{ parse(text: string): T | Promise<T> }> | undefined;
  readonly #parsed = new Map<string, Map<string, Promise<ParsedDependencyFile<T>>>>();

  constructor(
    trees: Trees,
    kindOf: (path: string) => Kind<{ parse(text: string): T | Promise<T> }> | undefined,
  ) {
    this.#trees = trees;
    this.#kindOf = kindOf;
  }

  /** Paths that the tree lacks, or that are too large, are left out. */
  async read(side: Side, paths: readonly string[]): Promise<Map<string, ParsedDependencyFile<T>>> {
    const files = new Map<string, ParsedDependencyFile<T>>();
    if (paths.length === 0) return files;
    for (const [path, text] of await this.#trees[side].read(paths)) {
      files.set(path, await this.parse(path, text));
    }
    return files;
  }

  parse(path: string, text: string): Promise<ParsedDependencyFile<T>> {
    const byText = this.#parsed.get(path) ?? new Map<string, Promise<ParsedDependencyFile<T>>>();
    const parsed = byText.get(text) ?? this.#tryParse(path, text);
    this.#parsed.set(path, byText.set(text, parsed));
    return parsed;
  }

  async #tryParse(path: string, text: string): Promise<ParsedDependencyFile<T>> {
    try {
      return { text, value: await this.#kindOf(path)?.format.parse(text) };
    } catch (error) {
      // The rest of a parser's message quotes the file, which may hold a secret, so it is cut.
      return { text, error: messageOf(error).replace(/(\n|, [."]).*/s, "") };
    }
  }
}

export interface Readers {
  manifests: DependencyFileReader<Manifest>;
  lockfiles: DependencyFileReader<Lockfile>;
}

export function createReaders(trees: Trees): Readers {
  return {
    manifests: new DependencyFileReader(trees, manifestKind),
    lockfiles: new DependencyFileReader(trees, lockKind),
  };
}
