// What the finders of installed dependencies share: their input, their result and path rewriting.
import { type Dirent, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { posix } from "node:path";
import { unique } from "../../support/lists.js";
import type { Environment } from "../../support/program-path.js";
import { foldersOf, type Layout, type LayoutEntry } from "../layout.js";

export interface DependencySearch {
  /** The working tree, in which the dependencies are installed. */
  root: string;
  /** The scratch copy that is to use them. */
  copy: string;
  /** The files of the frozen tree. */
  paths: string[];
  /** The files that the checked-out branch put in the working tree, whichever tree is run. */
  checkedOut: ReadonlySet<string>;
  env: Environment;
  /** Where the copy is to have the active virtualenv, if that lies outside the working tree. */
  outsideVirtualenv: string;
}

export interface InstalledDependencies {
  /** What makes them appear in the copy. */
  layout: Layout;
  /** The folders outside the copy that its links lead to. */
  readable: string[];
}

/** A larger file in a folder of programs is a binary, which is never rewritten. */
const MAX_SCRIPT_BYTES = 256 * 1024;

/** The root and each folder that holds a matching file, as paths from the root. */
export function foldersWith(manifest: RegExp, paths: string[]): string[] {
  const manifests = paths.filter((path) => manifest.test(path.slice(path.lastIndexOf("/") + 1)));
  return unique([".", ...manifests.map((path) => posix.dirname(path))]);
}

/** Whether a path leads through a link that the branch committed, and so to a folder of its choice. */
export function isThroughCommittedLink(path: string, { checkedOut }: DependencySearch): boolean {
  return [path, ...foldersOf([path])].some((each) => checkedOut.has(each));
}

export function folderEntries(folder: string): Dirent[] {
  const isFolder = existsSync(folder) && statSync(folder).isDirectory();
  return isFolder ? readdirSync(folder, { withFileTypes: true }) : [];
}

/**
 * Installers write absolute paths into scripts and import hooks. This copies such a file with each
 * folder of `moves` replaced by its new place, and links any other file.
 */
export function relocated(file: string, moves: [from: string, to: string][]): LayoutEntry {
  const { size, mode } = statSync(file);
  const bytes = size <= MAX_SCRIPT_BYTES ? readFileSync(file) : undefined;
  if (!bytes || bytes.includes(0)) return { kind: "link", target: file };
  const content = replaceFolders(bytes.toString(), moves);
  return { kind: "file", content, executable: (mode & 0o100) !== 0 };
}

/** The first move that fits wins, and text that one move wrote is not replaced again. */
export function replaceFolders(text: string, moves: [from: string, to: string][]): string {
  const folders = moves.map(([from]) => from.replace(/[^\w/]/g, "\\$&")).join("|");
  const places = new Map(moves);
  const whole = new RegExp(`(?<![\\w.-])(?:${folders})(?![\\w.-])`, "g");
  return text.replace(whole, (from) => places.get(from) ?? from);
}
