// Finds earlier commits on the changed lines, and the files that usually change together.
import type { Change, ChangedFile, Edit, PastCommit } from "../core/change.js";
import {
  cap,
  type CoChange,
  type History,
  type HistoryFacts,
  type Precedent,
} from "../core/map.js";
import { isNotebookPath, isProsePath, isTestPath } from "../core/path-kinds.js";
import { messageOf } from "../support/errors.js";
import { compareText, groupBy, unique, uniqueBy } from "../support/lists.js";
import { readBlobs } from "./blobs.js";
import { type BlobPair, editsBetween } from "./diff.js";
import { gitFailure, type Objects, tryGit, writeObject } from "./objects.js";
import { isShallow } from "./revisions.js";

/** What one commit did to one file. */
interface FileRevision {
  path: string;
  commit: PastCommit;
  edits: Edit[];
  blobs: Partial<BlobPair>;
  /** All the commit's files. */
  files: readonly { path: string }[];
}

/** A file that a commit changed. A side has a blob id only if it is a regular file. */
interface TouchedFile extends Partial<BlobPair> {
  commit: string;
  path: string;
  /** In a merge, the file as each parent has it. */
  merged: string[];
}

/** From `start` up to, but not including, `end`. */
interface HalfOpenRange {
  start: number;
  end: number;
}

const MAX_FILES = 40;
const MAX_PRECEDENTS = 20;
const MAX_CO_CHANGES = 20;

/** How many commits are searched, and how many file revisions from them are diffed. */
const MAX_COMMITS = 1_000;
const MAX_REVISIONS = 150;
const MAX_OUTPUT_BYTES = 16 * 1024 * 1024;

/** Lists the commits that changed given paths, each with all its files. */
const LOG = [
  "log",
  "--first-parent",
  "-m",
  "--root",
  "--full-diff",
  "--raw",
  "--no-abbrev",
  "--no-renames",
  "-z",
  "--format=%H%n%ct%n%s%n%b",
  `--max-count=${MAX_REVISIONS}`,
  // The history may be shorter than the part that is searched.
  "--ignore-missing",
];
/** The modes and then the ids, each with the parents' first. A merge has a colon for each parent. */
const RAW_ENTRY = /^\n?:+((?:\d{6} )+)(.+) \w+$/;
/** How the mode of a regular file starts. */
const FILE_MODE = "10";

/** A commit with more files is a bulk edit, which does not show which files belong together. */
const MAX_COMMIT_FILES = 30;
const MIN_COMMITS_TOGETHER = 5;
const MIN_SHARE_TOGETHER = 0.8;

/** Lines within this distance of an edit count as part of it. */
const MARGIN_LINES = 2;
const MAX_EDITS = 40;
const MAX_PRECEDENTS_PER_EDIT = 5;
const FIX_WINDOW_MS = 30 * 24 * 60 * 60 * 1000;
const FIX_SUBJECT = /\b((bug|hot)?fix(e[sd])?|revert(s|ed)?|regression)\b/i;
const COSMETIC_SUBJECT = /\b(typos?|spelling|lint(ing|er)?|format(ting)?|style|docs?|comments?)\b/i;

/**
 * Reads the history, up to the base commit, of the changed files among `paths`. History is only
 * background for a review, so a failure to read it gives a note instead of an error.
 */
export async function readHistory(
  objects: Objects,
  change: Change,
  paths: string[],
): Promise<History> {
  const skipReason = reasonToSkip(objects, change);
  if (skipReason) return { note: `History was not read, as ${skipReason}.` };

  const wanted = new Set(paths);
  const existing = change.files
    .filter(({ path, status, kind }) => wanted.has(path) && status !== "added" && kind === "text")
    .toSorted((a, b) => b.added + b.removed - (a.added + a.removed));
  const files = existing.slice(0, MAX_FILES);
  if (change.baseCommit === undefined || files.length === 0) {
    return { facts: factsOf([], [], change) };
  }
  try {
    const revisions = await readRevisions(objects, change.baseCommit, files.map(pathAtBase));
    const note = `History was read for the ${MAX_FILES} most changed of ${existing.length} files.`;
    const facts = factsOf(files, revisions, change);
    return {
      facts,
      fixes: await readFixes(objects, files, revisions, facts.precedents.items),
      ...(existing.length > MAX_FILES && { note }),
    };
  } catch (error) {
    objects.repository.signal?.throwIfAborted();
    return { note: `History could not be read: ${messageOf(error)}` };
  }
}

function reasonToSkip(objects: Objects, change: Change): string | undefined {
  if (change.kind === "tree") return "an audit has no change to trace";
  if (isShallow(objects)) return "this is a shallow clone";
  if (objects.repository.promisor) return "this is a partial clone, which would have to fetch it";
  return undefined;
}

function pathAtBase(file: ChangedFile): string {
  return file.oldPath ?? file.path;
}

function factsOf(files: ChangedFile[], revisions: FileRevision[], change: Change): HistoryFacts {
  const byPath = groupBy(revisions, ({ path }) => path);
  const own = (file: ChangedFile): FileRevision[] => byPath.get(pathAtBase(file)) ?? [];
  const precedents = files
    .filter(({ status }) => status !== "deleted")
    .flatMap((file) => precedentsOf(file, own(file)));

  const changed = new Set(change.files.map(pathAtBase));
  const unchangedPartnersFirst = (a: CoChange, b: CoChange): number =>
    Number(changed.has(a.partner)) - Number(changed.has(b.partner)) ||
    b.together - a.together ||
    compareText(a.partner, b.partner);
  const coChanges = files.flatMap((file) => partnersOf(file.path, own(file)));
  return {
    precedents: cap(precedents.toSorted(byImportance), MAX_PRECEDENTS),
    coChanges: cap(coChanges.toSorted(unchangedPartnersFirst), MAX_CO_CHANGES),
  };
}

/**
 * The recent revisions of some files, newest first. Only first parents are followed, so that each
 * revision builds on the previous one, and a merge represents its whole branch.
 */
async function readRevisions(
  objects: Objects,
  base: string,
  paths: string[],
): Promise<FileRevision[]> {
  const args = [...LOG, base, `^${base}~${MAX_COMMITS}`, "--", ...paths];
  const settings = ["log.diffMerges=separate"];
  const result = await tryGit(objects, args, { settings, maxBytes: MAX_OUTPUT_BYTES });
  // Output that passes the limit is cut short, which loses only the oldest commits.
  if (result.code !== 0 && !result.stopped) throw gitFailure(args, result);
  const found = parseRaw(result.stdout.toString());
  const touches = found.filter(({ path }) => paths.includes(path)).slice(0, MAX_REVISIONS);
  if (touches.length === 0) return [];

  const empty = writeObject(objects, "blob", new Uint8Array());
  const pairs = touches.map((touch) => ({ old: touch.old ?? empty, new: touch.new ?? empty }));
  const edits = await editsBetween(objects, pairs, 0);
  const filesOf = groupBy(found, ({ commit }) => commit);
  return touches.map(({ path, commit, ...blobs }, index) => ({
    path,
    commit: pastCommitOf(commit),
    blobs,
    edits: edits[index] ?? [],
    files: filesOf.get(commit) ?? [],
  }));
}

function pastCommitOf(header: string): PastCommit {
  const [id = "", seconds, subject = "", bodyStart] = header.split("\n");
  return {
    id,
    date: new Date(Number(seconds) * 1000).toISOString(),
    // A forge puts the title of a pull request in the body of its merge.
    subject: (/^Merge (pull request|branch) /.test(subject) && bodyStart) || subject,
  };
}

/** Reads both sides of each file that a precedent fixed. Tests and prose have no fix to undo. */
async function readFixes(
  objects: Objects,
  files: ChangedFile[],
  revisions: FileRevision[],
  precedents: Precedent[],
): Promise<History["fixes"]> {
  const fixes = files
    .filter(({ path }) => ![isTestPath, isProsePath, isNotebookPath].some((is) => is(path)))
    .flatMap((file) =>
      revisions
        .filter(({ path, commit }) => path === pathAtBase(file) && isFix(commit))
        .filter(({ commit }) => precedents.some((each) => each.commit === commit.id))
        .map((revision) => ({ ...revision, file })),
    );
  if (fixes.length === 0) return [];
  const ids = fixes.flatMap(({ blobs }) => [blobs.old ?? [], blobs.new ?? []].flat());
  const contents = await readBlobs(
    objects,
    unique(ids).map((id) => ({ id, view: "file" })),
  );
  return fixes.flatMap(({ file, commit, edits, blobs }) => {
    const [before, after] = [contents.get(blobs.old ?? ""), contents.get(blobs.new ?? "")];
    if (before?.kind !== "text" || after?.kind !== "text") return [];
    return [{ commit, source: { ...file, edits, before: before.text, after: after.text } }];
  });
}

/** Parses raw output: a commit's id or header, then an entry and a path for each of its files. */
export function parseRaw(output: string): TouchedFile[] {
  const touches: TouchedFile[] = [];
  let commit = "";
  let entry: RegExpExecArray | null = null;
  for (const field of output.split("\0").slice(0, -1)) {
    if (entry) {
      const [modes = [], ids = []] = entry.slice(1).map((words) => words.split(" "));
      const blobs = ids.map((id, index) => (modes[index]?.startsWith(FILE_MODE) ? id : undefined));
      const parents = blobs.slice(0, -1);
      const merged = parents.length > 1 ? parents.filter((id) => id !== undefined) : [];
      touches.push({ commit, path: field, old: parents[0], new: blobs.at(-1), merged });
      entry = null;
    } else {
      entry = RAW_ENTRY.exec(field);
      if (!entry) commit = field;
    }
  }
  return touches;
}

/** The files that were in nearly all of the commits that changed this one. */
function partnersOf(file: string, revisions: FileRevision[]): CoChange[] {
  const commits = revisions.flatMap(({ path: own, files }) => {
    if (files.length > MAX_COMMIT_FILES) return [];
    return [files.map(({ path }) => path).filter((path) => path !== own)];
  });
  const of = commits.length;
  return [...groupBy(commits.flat(), (partner) => partner)]
    .map(([partner, { length }]) => ({ file, partner, together: length, of }))
    .filter(
      ({ together }) => together >= MIN_COMMITS_TOGETHER && together >= of * MIN_SHARE_TOGETHER,
    );
}

/** The earlier commits on the lines that a change edits. `revisions` are the file's, newest first. */
function precedentsOf(file: ChangedFile, revisions: FileRevision[]): Precedent[] {
  const all = file.edits.slice(0, MAX_EDITS).flatMap((edit) => {
    const earlier = revisionsOn(edit, revisions);
    return earlier.map(({ commit }, index): Precedent => {
      const fix = earlier.slice(0, index).findLast((later) => isFixOf(later.commit, commit));
      return {
        file: file.path,
        start: edit.newStart,
        end: edit.newStart + Math.max(0, edit.newLines - 1),
        commit: commit.id,
        date: commit.date,
        subject: commit.subject,
        ...(fix && { fixedBy: fix.commit.id }),
      };
    });
  });
  return uniqueBy(all.toSorted(byImportance), ({ commit }) => commit);
}

/** Sorts commits that later needed a fix first, and then by date, newest first. */
function byImportance(a: Precedent, b: Precedent): number {
  return Number(!a.fixedBy) - Number(!b.fixedBy) || compareText(b.date, a.date);
}

/** Follows the edited lines back through each revision, until they were first written. */
function revisionsOn(edit: Edit, revisions: FileRevision[]): FileRevision[] {
  let lines = {
    start: Math.max(1, edit.oldStart - MARGIN_LINES),
    end: edit.oldStart + edit.oldLines + MARGIN_LINES,
  };
  const found: FileRevision[] = [];
  for (const revision of revisions) {
    const { edits } = revision;
    if (lines.start >= lines.end || found.length === MAX_PRECEDENTS_PER_EDIT) break;
    if (edits.some((each) => overlaps(each, lines))) found.push(revision);
    lines = {
      start: lineBefore(lines.start, edits).start,
      end: lineBefore(lines.end - 1, edits).end,
    };
  }
  return found;
}

function overlaps({ newStart, newLines }: Edit, { start, end }: HalfOpenRange): boolean {
  return newStart < end && newStart + newLines > start;
}

/**
 * Maps a line to where it was before the edits. An untouched line only shifts, and an edited line
 * maps to the whole range that its edit replaced.
 */
function lineBefore(line: number, edits: Edit[]): HalfOpenRange {
  const edit = edits.findLast(({ newStart }) => newStart <= line);
  if (!edit) return { start: line, end: line + 1 };
  const oldEnd = edit.oldStart + edit.oldLines;
  const past = line - (edit.newStart + edit.newLines);
  if (past < 0) return { start: edit.oldStart, end: oldEnd };
  return { start: oldEnd + past, end: oldEnd + past + 1 };
}

function isFixOf(later: FileRevision["commit"], earlier: FileRevision["commit"]): boolean {
  const delay = Date.parse(later.date) - Date.parse(earlier.date);
  return isFix(later) && delay >= 0 && delay <= FIX_WINDOW_MS;
}

function isFix({ subject }: PastCommit): boolean {
  return FIX_SUBJECT.test(subject) && !COSMETIC_SUBJECT.test(subject);
}
