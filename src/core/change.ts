// The types for a scope, the change that it resolves to, and reading that change's two trees.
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

type ScopeKind = Exclude<Scope["kind"], "auto">;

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

/** The lines that an edit removes or adds, given all the lines of that side of the file. */
export function linesOfEdit(lines: readonly string[], edit: Edit, side: Side): string[] {
  const [start, length] =
    side === "old" ? [edit.oldStart, edit.oldLines] : [edit.newStart, edit.newLines];
  return lines.slice(start - 1, start - 1 + length);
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
  /** A description for the user, such as "uncommitted work against HEAD". */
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
  /** A commit of the base branch that was merged in. It and its ancestors are out of scope. */
  mergedBase?: string;
  /** Sorted by path. */
  files: ChangedFile[];
  /** Changed paths that `--path` left out, with both names of a renamed file. */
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
  isTooLarge?: boolean;
}

/** A version of a file that one of a change's commits wrote, and that neither tree has. */
export interface InterimFile {
  commit: string;
  path: string;
  /** Absent where the file is too large. A notebook's text is its code and its outputs. */
  text?: string;
  /** The file's text in the base, the head and a merge's parents, where it exists. */
  knownTexts: string[];
}

export interface NumberedLine {
  line: number;
  text: string;
}

/** Changed lines with their context. Each line starts with a space, `+` or `-`. */
export interface Hunk {
  oldStart: number;
  newStart: number;
  lines: string[];
}

export interface FilePatch {
  path: string;
  hunks: Hunk[];
}

export interface PatchLine {
  mark: " " | "+" | "-";
  text: string;
  /** Absent on an added line. */
  oldLine?: number;
  /** Absent on a removed line. */
  newLine?: number;
}

/** Which changed files are reviewed. This is decided before any model sees the change. */
export interface FileSet {
  reviewed: string[];
  /** `pattern` is the glob, the attribute or the kind that excluded it. */
  excluded: { path: string; reason: string; pattern: string }[];
  /** Source that a person wrote but that is too large to read. */
  skipped: { path: string; reason: string }[];
  total: number;
  patternsSource: string;
  patternCount: number;
  /** Why the exclusion list could not be used, in which case no pattern applied. */
  broken?: string;
}

/** A named declaration and the lines that it spans. */
export interface Span extends LineRange {
  /** The name, qualified by its container, as in `Cart.total`. */
  name: string;
  kind: "function" | "type" | "value";
}

/** The numbers of a first and a last line, both included. */
export interface LineRange {
  start: number;
  end: number;
}

/**
 * Read-only files by path from the repository's root. Text is decoded and has no BOM. A symlink
 * reads as its link text, and a notebook as the code of its cells.
 */
export interface FileSource {
  list(): Promise<string[]>;
  /** Reads in one batch, leaving out paths that are missing, binary, secret or too large. */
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
  prefilter?: { path: (path: string) => boolean; line: (text: string) => boolean };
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

export function patchLines(hunk: Hunk): PatchLine[] {
  let oldLine = hunk.oldStart;
  let newLine = hunk.newStart;
  return hunk.lines.map((line) => {
    const text = line.slice(1);
    if (line.startsWith("+")) return { mark: "+", text, newLine: newLine++ };
    if (line.startsWith("-")) return { mark: "-", text, oldLine: oldLine++ };
    return { mark: " ", text, oldLine: oldLine++, newLine: newLine++ };
  });
}

/** The innermost declaration that holds a line. */
export function enclosingSpan(outline: readonly Span[], line: number): Span | undefined {
  let innermost: Span | undefined;
  for (const span of outline) {
    if (line < span.start || line > span.end) continue;
    if (!innermost || span.end - span.start < innermost.end - innermost.start) innermost = span;
  }
  return innermost;
}
