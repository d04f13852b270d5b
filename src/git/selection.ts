import { isAbsolute, relative, resolve, sep } from "node:path";
import { globMatcher } from "../support/glob.js";
import type { Repository } from "./repository.js";

type PathTest = (path: string) => boolean;

/**
 * Selects by files, folders and globs from the root; `!` in front of one leaves it out. A name
 * that is one of `known`, or a folder of one, is literal: `app/[id]` never means `app/i`.
 */
export function selector(names: readonly string[], known: readonly string[]): PathTest {
  if (names.length === 0) return () => true;
  const existing = new Set(known.flatMap(withFolders));
  const isNegated = (name: string): boolean => name.startsWith("!") && !existing.has(tidy(name));
  const wanted = names.filter((name) => !isNegated(name));
  const unwanted = names.filter(isNegated).map((name) => name.slice(1));
  const isWanted = wanted.length > 0 ? anyOf(wanted, existing) : () => true;
  const isUnwanted = anyOf(unwanted, existing);
  return (path) => isWanted(path) && !isUnwanted(path);
}

/** A path as typed in the current folder, as a path from the root. */
export function fromRoot(repository: Repository, typed: string): string {
  if (typed.startsWith("!")) return `!${fromRoot(repository, typed.slice(1))}`;
  return relative(repository.root, resolve(repository.cwd, typed)).replaceAll(sep, "/");
}

/** A glob starts at the root, unless it is absolute or starts with `./` or `../`. */
export function globFromRoot(repository: Repository, glob: string): string {
  const isAnchored = isAbsolute(glob) || /^!?\.\.?(\/|$)/.test(glob);
  return isAnchored ? fromRoot(repository, glob) : glob;
}

function anyOf(names: readonly string[], existing: ReadonlySet<string>): PathTest {
  const tidied = names.map(tidy);
  if (tidied.includes("")) return () => true;
  const literal = new Set(tidied.filter((name) => existing.has(name)));
  const matches = globMatcher(tidied.filter((name) => !literal.has(name)).map(atAnyDepth));
  return (path) => withFolders(path).some((name) => literal.has(name) || matches(name));
}

/** As in git, `*.ts` is not only about the root's own files. */
function atAnyDepth(glob: string): string {
  return glob.includes("*") && !glob.includes("/") ? `**/${glob}` : glob;
}

/** Drops a leading `./` and a trailing slash. The root becomes the empty name. */
function tidy(name: string): string {
  return name.replace(/^\.(\/|$)/, "").replace(/\/$/, "");
}

/** `a/b/c` gives `a`, `a/b` and `a/b/c`. */
function withFolders(path: string): string[] {
  const folders = [...path.matchAll(/\//g)].map((slash) => path.slice(0, slash.index));
  return [...folders, path];
}
