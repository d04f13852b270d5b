/** What to review. A pull request is resolved to a `range` before git sees it. */
export type Scope =
  | { kind: "auto" | "uncommitted" | "staged" | "unstaged" }
  | { kind: "commit"; revisions: string[] }
  | { kind: "range"; range: string }
  | { kind: "branch"; branch?: string; base?: string }
  | { kind: "since"; ref: string }
  | { kind: "tree"; paths?: string[] }
  | { kind: "patch"; patch: string | Uint8Array }
  | { kind: "pr"; pr: string };

export type ScopeKind = Exclude<Scope["kind"], "auto">;

/** `old` is the base tree and `new` is the head tree. */
export type Side = "old" | "new";

export type TreeIds = Record<Side, string>;

/**
 * One run of changed lines, with no context. Lines count from 1. Where a count is 0, the start is
 * the line that follows the gap.
 */
export interface Edit {
  oldStart: number;
  oldLines: number;
  newStart: number;
  newLines: number;
}

/** Only `text` and `symlink` (its link text) have content and edits. */
export type FileKind =
  | "text"
  | "symlink"
  | "binary"
  | "too-large"
  | "secret"
  | "submodule"
  | "nested-repository"
  | "lfs"
  | "mode-only";

export interface ChangedFile {
  /** The new name, or the old one of a deleted file. */
  path: string;
  /** Set only for a rename. */
  oldPath?: string;
  status: "added" | "modified" | "deleted" | "renamed";
  kind: FileKind;
  added: number;
  removed: number;
  edits: Edit[];
}

/** A scope, frozen into two trees. */
export interface Change {
  kind: ScopeKind;
  /** For people: "uncommitted work against HEAD". */
  description: string;
  /** What the user should know about the choice of scope, and what it left out. */
  notes: string[];
  trees: TreeIds;
  /** Absent where there is no parent: a root commit, no commits yet, an audit. */
  baseCommit?: string;
  /** The reviewed commit, or the one that the uncommitted work or the patch sits on. */
  headCommit?: string;
  /** Whether the head tree holds work that no commit has. */
  uncommitted: boolean;
  branch?: string;
  /** The commits in scope, newest first, at most 100. */
  commits: { id: string; message: string }[];
  /** Sorted by path. */
  files: ChangedFile[];
  /** Changed paths that `--path` left out. */
  leftOut: string[];
}

/** A changed file with its text. A side that does not exist, or has no content, is absent. */
export interface ChangedSource extends ChangedFile {
  before?: string;
  after?: string;
}

/** A changed file of the kind `secret`, with its bytes. They are never stored, sent or shown. */
export interface SecretFile extends Pick<ChangedFile, "path" | "oldPath"> {
  before?: Buffer;
  /** Absent where the file is too large, or git has lost it. */
  after?: Buffer;
}

/** A version of a file that one of a change's commits wrote, and that neither tree has. */
export interface InterimFile {
  commit: string;
  path: string;
  text: string;
  /** The file's text in the base and in the head, where it exists. */
  ends: string[];
}

export interface NumberedLine {
  line: number;
  text: string;
}
