// Reads the old and new text of changed files, and of the files that an answer cites.
import { posix } from "node:path";
import { outlineOf } from "../../code/syntax/outline.js";
import type { ChangedFile, ChangedSource, Side, Trees } from "../../core/change.js";
import { fileLinesOf } from "../../core/notebook/view.js";
import type { Source } from "../../review/anchor.js";
import type { SourceLookup } from "../../review/answers/quote.js";
import { unique } from "../../support/lists.js";
import { splitLines } from "../../support/text.js";

type Renames = readonly [string, string][];

const MAX_FOLDERS = 50;

export async function readChanged(
  trees: Trees,
  files: readonly ChangedFile[],
): Promise<ChangedSource[]> {
  const readable = files.filter(({ kind }) => kind === "text" || kind === "symlink");
  const inBase = readable.filter(({ status }) => status !== "added");
  const inHead = readable.filter(({ status }) => status !== "deleted");
  const [before, after] = await Promise.all([
    trees.old.read(inBase.map((file) => file.oldPath ?? file.path)),
    trees.new.read(inHead.map((file) => file.path)),
  ]);
  return files.map((file) => ({
    ...file,
    before: file.status === "added" ? undefined : before.get(file.oldPath ?? file.path),
    after: after.get(file.path),
  }));
}

/** Reads both sides of the cited files, so that places in them can be looked up with no I/O. */
export async function loadSources(
  trees: Trees,
  renames: Renames,
  cited: readonly string[],
  outline = outlineOf,
): Promise<SourceLookup> {
  const newNames = new Map(renames);
  const oldNames = new Map(renames.map(([old, now]) => [now, old]));
  const namesOf = (file: string): string[] =>
    spellingsOf(file).flatMap((name) => [name, newNames.get(name) ?? name]);
  const paths = unique(cited.flatMap(namesOf));
  const [before, after] = await Promise.all([
    trees.old.read(paths.map((path) => oldNames.get(path) ?? path)),
    trees.new.read(paths),
  ]);

  const found = new Map<string, Partial<Record<Side, Source>>>();
  for (const path of paths) {
    // A renamed file is listed only under its new name, so that its findings are reported there.
    if (newNames.has(path) && !after.has(path)) continue;
    const oldText = before.get(oldNames.get(path) ?? path);
    const now = await sourceOf(path, "new", after.get(path), outline);
    // An unchanged file has no removed lines, so a citation of its old side means the new side.
    const old = oldText === after.get(path) ? now : await sourceOf(path, "old", oldText, outline);
    if (old ?? now) found.set(path, { old, new: now });
  }
  return (file, side) =>
    namesOf(file)
      .map((name) => found.get(name))
      .find(Boolean)?.[side];
}

async function sourceOf(
  file: string,
  side: Side,
  text: string | undefined,
  outline: typeof outlineOf,
): Promise<Source | undefined> {
  if (text === undefined) return undefined;
  const fileLines = fileLinesOf(file, text);
  return { file, side, lines: splitLines(text), outline: await outline(file, text), fileLines };
}

/**
 * The paths that a model may have meant: as given, without a diff's `a/` or `b/`, or, for an
 * absolute path, without its leading folders.
 */
function spellingsOf(file: string): string[] {
  const path = posix.normalize(file.replaceAll("\\", "/"));
  if (!/^(\/|[A-Za-z]:\/)/.test(path)) return [file, path, path.replace(/^[ab]\//, "")];
  const parts = path.split("/").slice(-MAX_FOLDERS);
  return parts.map((_, index) => parts.slice(index + 1).join("/")).filter(Boolean);
}
