import type { Side } from "./change.js";

/**
 * Read-only files by path from the repository's root. Text is decoded and has no BOM. A symlink
 * reads as its link text, and a notebook as the code of its cells.
 */
export interface FileSource {
  list(): Promise<string[]>;
  /** One batch. Paths that are missing, binary, secret or over the size limit are left out. */
  read(paths: readonly string[]): Promise<Map<string, string>>;
}

export interface SearchQuery {
  /** Any of these may match. */
  patterns: readonly string[];
  /** `word` and `text` are literal; `regex` is POSIX extended. */
  match: "word" | "text" | "regex";
  ignoreCase?: boolean;
  /** Files, folders or globs to search. A path that exists is always taken literally. */
  paths?: readonly string[];
  /** Narrows the search before any file is read. `line` sees each match as if it were UTF-8. */
  sieve?: { path: (path: string) => boolean; line: (text: string) => boolean };
  /** The search stops after this many hits. */
  limit: number;
}

export interface SearchHit {
  path: string;
  line: number;
  text: string;
}

export interface Tree extends FileSource {
  search(query: SearchQuery): Promise<{ hits: SearchHit[]; truncated: boolean }>;
  /** What `read` leaves out of notebooks. The masked view, which models use, does not have it. */
  readOutputs?(paths: readonly string[]): Promise<Map<string, string>>;
}

export interface PastCommit {
  id: string;
  /** ISO 8601. */
  date: string;
  subject: string;
}

/** The two frozen sides of a change. */
export interface Trees extends Record<Side, Tree> {
  /** Commits up to the base that touched a path, newest first. It never looks past the change. */
  history(path: string, limit: number): Promise<PastCommit[]>;
}
