import type { SyntaxTree } from "../syntax/nodes.js";
import type { TreeFiles } from "./tree-files.js";

export interface Import {
  specifier: string;
  /** The names that it takes from the module, one inside the other. None for the whole module. */
  names: string[];
  /** What the file calls it. Absent where it only loads or passes on. */
  local?: string;
  line: number;
  /** The code expects that it may fail. */
  guarded?: boolean;
}

/** What stands behind an exported name: a name of the file, an import, or a bare expression. */
export interface Export {
  line: number;
  local?: string;
  from?: Import;
}

/** What a file takes from other modules and what it offers them. */
export interface Links {
  imports: Import[];
  /** Imports all of whose names the file can use. */
  wildcards: Import[];
  /** Imports all of whose names the file offers as its own. */
  forwards: Import[];
  /** By the exported name. */
  exports?: Map<string, Export>;
  /** It may offer names that cannot be listed. */
  open?: boolean;
  /** Its own package, where the file states one. */
  home?: string;
  /** An ordinary build may leave the file out. */
  conditional?: boolean;
}

export interface Module {
  state: "module";
  /** Its files, or those that could offer a name. */
  files(name: string): Promise<string[]>;
  submodule?(name: string): Module | undefined;
  /** The importer may be using a published copy and not this one. */
  doubtful?: boolean;
}

export interface Missing {
  state: "missing";
  /** Something that the repository does not hold may supply it. */
  doubtful?: boolean;
}

/** Finds modules in one tree. */
export interface Locator {
  locate(specifier: string, from: string): Promise<Module | Missing>;
  /** The package whose names a file can use without importing them. */
  home?(path: string, links: Links): Module;
}

/** How one family of languages links its files. */
export interface ModuleSystem {
  linksOf(parsed: SyntaxTree, path: string): Links;
  locatorIn(files: TreeFiles): Locator;
  /** Whether a module that has left the tree could come only from a dependency that is new. */
  isOwn?(specifier: string, files: TreeFiles, from: string): boolean | Promise<boolean>;
  /** The word that an import of this file would hold. */
  importWord(path: string): string;
  /** The specifiers by which a line, read as plain text, may import something called `word`. */
  specifiersOn(line: string, word: string): string[];
  /** Matches every file that may offer a name that its text lacks. Others need no parsing. */
  mayForward?: RegExp;
  /** Matches every file that may declare a name, where that is fewer than all that mention it. */
  mayDeclare?(escapedName: string): RegExp;
  /** A file offers only its `exports`, and not whatever else it declares. */
  explicitExports?: boolean;
  /** Names that need no declaration. */
  builtins?: ReadonlySet<string>;
  /** A type's members all stand in the source, so one that is not found does not exist. */
  closedTypes?: boolean;
  /** A type's methods may be declared in any file of its package. */
  scatteredMethods?: boolean;
  /** An import names a whole package, so it does not show which of its files are used. */
  importsWholePackages?: boolean;
  /** Whether the names that this file imports can be imported from it, without being meant to. */
  reexportsIncidentally?(path: string): boolean;
}

export function moduleOf(paths: string[], doubtful?: boolean): Module {
  return { state: "module", files: () => Promise.resolve(paths), doubtful };
}
