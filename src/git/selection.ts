// Matches paths against the files, folders and globs given to `--path` and `--tree`.
import { isAbsolute, relative, resolve, sep } from "node:path";
import { globMatcher } from "../support/glob.js";
import type { Repository } from "./repository.js";

type PathTest = (path: string) => boolean;

/**
 * Builds a filter from files, folders and globs relative to the root. A leading `!` excludes. A
 * name that is a path in `known`, or a folder of one, is taken literally, so that `app/[id]` does
 * not match `app/i`.
 */
export function selector(names: readonly string[], known: readonly string[]): PathTest {
  if (names.length === 0) return () => true;
  const existing = new Set(known.flatMap(withFolders));
  const isNegated = (name: string): boolean =>
    name.startsWith("!") && !existing.has(normalise(name));
  const wanted = names.filter((name) => !isNegated(name));
  const unwanted = names.filter(isNegated).map((name) => name.slice(1));
  const isWanted = wanted.length > 0 ? anyOf(wanted, existing) : () => true;
  const isUnwanted = anyOf(unwanted, existing);
  return (path) => isWanted(path) && !isUnwanted(path);
}

/** Converts a path that is relative to the current folder into one relative to the root. */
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
  const normalised = names.map(normalise);
  if (normalised.includes("")) return () => true;
  const literal = new Set(normalised.filter((name) => existing.has(name)));
  const matches = globMatcher(normalised.filter((name) => !literal.has(name)).map(atAnyDepth));
  return (path) => withFolders(path).some((name) => literal.has(name) || matches(name));
}

/** As in git, a glob without a slash, such as `*.ts`, matches at any depth. */
function atAnyDepth(glob: string): string {
  return glob.includes("*") && !glob.includes("/") ? `**/${glob}` : glob;
}

/** Drops a leading `./` and a trailing slash. The root becomes the empty name. */
function normalise(name: string): string {
  return name.replace(/^\.(\/|$)/, "").replace(/\/$/, "");
}

/** `a/b/c` gives `a`, `a/b` and `a/b/c`. */
function withFolders(path: string): string[] {
  const folders = [...path.matchAll(/\//g)].map((slash) => path.slice(0, slash.index));
  return [...folders, path];
}
