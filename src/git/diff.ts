// Works out the kind and the changed lines of each file that differs between two trees.
import type { ChangedFile, Edit, FileKind, TreeIds } from "../core/change.js";
import { isSecretFile } from "../secrets/secret-files.js";
import { UsageError } from "../support/errors.js";
import { LIMITS, megabytes } from "../core/limits.js";
import { sumOf } from "../support/lists.js";
import { count, splitLines } from "../support/text.js";
import { blobKey, type BlobRequest, type Content, forEachBlob, requestFor } from "./blobs.js";
import { type Difference, differences, namesOf } from "./differences.js";
import { renumberEdits } from "./notebook-edits.js";
import { gitFailure, numberedTree, type Objects, tryGit, writeObject } from "./objects.js";
import { asLines, MODES, type TreeEntry } from "./parse.js";

/** What a diff needs to know of a blob. Its text is not kept, since a change may be very large. */
type Summary = TextSummary | { kind: Exclude<Content["kind"], "text"> };

interface TextSummary {
  kind: "text";
  lines: number;
  bytes: number;
  /** The id of the blob, or of a UTF-8 copy if the blob has another encoding. */
  utf8Id: string;
  /** For a notebook, the line numbers of its code, since only those lines are compared. */
  numbers?: number[];
}

interface ClassifiedFile {
  difference: Difference;
  kind: FileKind;
  /** The old and new text. A side is absent if it has none, or if this kind of file is not read. */
  before?: TextSummary;
  after?: TextSummary;
}

/** The ids of two blobs whose lines end in a line feed. */
export interface BlobPair {
  old: string;
  new: string;
}

/**
 * Matches only a file that is a Git LFS pointer and nothing else, so that code cannot escape review
 * by starting with a pointer's first line.
 */
const LFS_POINTER =
  /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\n(ext-\S+ \S+\r?\n)*oid sha256:[0-9a-f]+\r?\nsize \d+\s*$/;

const DIFF_WITHOUT_CONTEXT = [
  "diff-tree",
  "--patch",
  "--text",
  "--unified=0",
  "--no-renames",
  "--no-ext-diff",
  "--no-textconv",
  "--no-prefix",
  "--diff-algorithm=myers",
  "--indent-heuristic",
];

/**
 * Matches a file header or a hunk header. Lines of content cannot match, because they start with
 * `+`, `-` or `\`.
 */
const HEADER = /(?:^|\n)(?:diff --git (\d+) |@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@)/g;

const TOO_LARGE_REMEDY =
  "Narrow it with --path <glob> or a smaller scope, or add stray files to .gitignore.";

export async function changedFiles(objects: Objects, trees: TreeIds): Promise<ChangedFile[]> {
  return describeFiles(objects, await differences(objects, trees, { renames: true }));
}

/** Adds a kind and edits to each difference. Throws if the change is over a size limit. */
export async function describeFiles(
  objects: Objects,
  found: readonly Difference[],
): Promise<ChangedFile[]> {
  checkFileCount(found.length);
  const summaries = await summarise(objects, found);
  const classified = found.map((difference) => classify(difference, summaries));
  const oneSided = classified.filter(({ before, after }) => !before || !after);
  const usedBytes = sumOf(oneSided, ({ before, after }) => (before ?? after)?.bytes ?? 0);
  checkDiffSize(usedBytes);

  const pairs = new Map<ClassifiedFile, BlobPair>();
  for (const file of classified) {
    if (file.before && file.after) {
      pairs.set(file, { old: file.before.utf8Id, new: file.after.utf8Id });
    }
  }
  const edits = await editsBetween(objects, [...pairs.values()], usedBytes);
  const editsOf = new Map([...pairs.keys()].map((file, position) => [file, edits[position]]));
  return classified.map((file) =>
    changedFile(file, renumbered(file, editsOf.get(file) ?? wholeFileEdits(file))),
  );
}

/**
 * Reads and summarises the blobs. Added and deleted files count in full towards the diff limit, so
 * this throws as soon as they alone exceed it.
 */
async function summarise(
  objects: Objects,
  found: readonly Difference[],
): Promise<Map<string, Summary>> {
  const toRead = found.filter((difference) => !kindWithoutReading(difference));
  const wholeFiles = new Set(
    toRead
      .filter((file) => !file.old || !file.new)
      .flatMap(blobsOf)
      .map(blobKey),
  );
  const summaries = new Map<string, Summary>();
  let usedBytes = 0;
  await forEachBlob(objects, toRead.flatMap(blobsOf), (request, content) => {
    const summary = summaryOf(objects, request, content);
    summaries.set(blobKey(request), summary);
    if (summary.kind === "text" && wholeFiles.has(blobKey(request))) usedBytes += summary.bytes;
    checkDiffSize(usedBytes);
  });
  return summaries;
}

/** Requests for the old and the new blob. A side that has no blob is `undefined`. */
function sidesOf({ path, oldPath = path, ...entries }: Difference): (BlobRequest | undefined)[] {
  const requestOf = (name: string, entry: TreeEntry | undefined): BlobRequest | undefined =>
    entry && entry.mode !== MODES.submodule ? requestFor(name, entry.id) : undefined;
  return [requestOf(oldPath, entries.old), requestOf(path, entries.new)];
}

function blobsOf(difference: Difference): BlobRequest[] {
  return sidesOf(difference).filter((side) => side !== undefined);
}

function summaryOf(objects: Objects, { id, view }: BlobRequest, content: Content): Summary {
  if (content.kind !== "text") return content;
  const { text, encoding } = content;
  if (LFS_POINTER.test(text)) return { kind: "lfs" };
  const lines = splitLines(text);
  const bytes = Buffer.byteLength(text);
  const copyOf = (compared: string): string => writeObject(objects, "blob", Buffer.from(compared));
  if (view === "file") {
    const utf8Id = encoding === "utf-8" ? id : copyOf(text);
    return { kind: "text", lines: lines.length, bytes, utf8Id };
  }
  const numbers = lines.flatMap((line, index) => (line === "" ? [] : [index + 1]));
  const utf8Id = copyOf(asLines(lines.filter(Boolean)));
  return { kind: "text", lines: numbers.length, bytes, utf8Id, numbers };
}

function kindWithoutReading(difference: Difference): FileKind | undefined {
  const { old: before, new: after, oldPath } = difference;
  if ((after ?? before)?.mode === MODES.submodule) return "submodule";
  const isSameFile = before?.id === after?.id && oldPath === undefined;
  if (isSameFile && isSymlink(before) === isSymlink(after)) return "mode-only";
  return namesOf(difference).some(isSecretFile) ? "secret" : undefined;
}

function classify(difference: Difference, summaries: Map<string, Summary>): ClassifiedFile {
  const unread = kindWithoutReading(difference);
  if (unread) return { difference, kind: unread };
  const [before, after] = sidesOf(difference).map((side) => side && summaries.get(blobKey(side)));
  const isWithheld = before?.kind === "secret" || before?.kind === "too-large";
  const deciding = isWithheld ? before : (after ?? before);
  if (deciding && deciding.kind !== "text") return { difference, kind: deciding.kind };
  return {
    difference,
    kind: isSymlink(difference.new ?? difference.old) ? "symlink" : "text",
    before: before?.kind === "text" ? before : undefined,
    after: after?.kind === "text" ? after : undefined,
  };
}

function isSymlink(entry: TreeEntry | undefined): boolean {
  return entry?.mode === MODES.symlink;
}

function wholeFileEdits({ before, after }: ClassifiedFile): Edit[] {
  const oldLines = before?.lines ?? 0;
  const newLines = after?.lines ?? 0;
  return oldLines + newLines === 0 ? [] : [{ oldStart: 1, oldLines, newStart: 1, newLines }];
}

function renumbered({ before, after }: ClassifiedFile, edits: Edit[]): Edit[] {
  if (!before?.numbers && !after?.numbers) return edits;
  const numbersOf = (side: TextSummary | undefined): number[] =>
    side?.numbers ?? Array.from({ length: side?.lines ?? 0 }, (_, index) => index + 1);
  return renumberEdits(edits, numbersOf(before), numbersOf(after));
}

function changedFile({ difference, kind }: ClassifiedFile, edits: Edit[]): ChangedFile {
  const { path, oldPath } = difference;
  return {
    path,
    ...(oldPath !== undefined && { oldPath }),
    status: statusOf(difference),
    kind,
    added: sumOf(edits, (edit) => edit.newLines),
    removed: sumOf(edits, (edit) => edit.oldLines),
    edits,
  };
}

function statusOf(difference: Difference): ChangedFile["status"] {
  if (!difference.old) return "added";
  if (!difference.new) return "deleted";
  return difference.oldPath === undefined ? "modified" : "renamed";
}

/** Diffs all pairs in one git process. `usedBytes` of the diff limit are already taken. */
export async function editsBetween(
  objects: Objects,
  pairs: readonly BlobPair[],
  usedBytes: number,
): Promise<Edit[][]> {
  if (pairs.length === 0) return [];
  const sideTree = (side: keyof BlobPair): string => {
    const blobs = pairs.map((pair) => pair[side]);
    return numberedTree(objects, blobs);
  };
  const args = [...DIFF_WITHOUT_CONTEXT, sideTree("old"), sideTree("new")];
  const result = await tryGit(objects, args, { maxBytes: LIMITS.diffBytes - usedBytes });
  checkDiffSize(usedBytes + result.stdout.length);
  if (result.code !== 0) throw gitFailure(args, result);

  const edits = pairs.map((): Edit[] => []);
  let current: Edit[] | undefined;
  for (const [, file, ...numbers] of result.stdout.toString("latin1").matchAll(HEADER)) {
    if (file === undefined) current?.push(editOf(numbers));
    else current = edits[Number(file)];
  }
  return edits;
}

/**
 * Converts the numbers of a hunk header. Git omits a count of 1, and starts an empty side at the
 * line before the gap, whereas an `Edit` starts at the line after it.
 */
function editOf([oldAt, oldCount = "1", newAt, newCount = "1"]: (string | undefined)[]): Edit {
  const oldLines = Number(oldCount);
  const newLines = Number(newCount);
  return {
    oldStart: Number(oldAt) + (oldLines === 0 ? 1 : 0),
    oldLines,
    newStart: Number(newAt) + (newLines === 0 ? 1 : 0),
    newLines,
  };
}

export function checkFileCount(files: number): void {
  if (files <= LIMITS.changedFiles) return;
  const limit = count(LIMITS.changedFiles, "file");
  throw new UsageError(
    `The change has ${count(files, "file")}; the limit is ${limit}.`,
    TOO_LARGE_REMEDY,
  );
}

export function checkDiffSize(bytes: number): void {
  if (bytes <= LIMITS.diffBytes) return;
  const limit = megabytes(LIMITS.diffBytes);
  throw new UsageError(`The change's diff is over the limit of ${limit}.`, TOO_LARGE_REMEDY);
}
