// The interface that a language implements so that its imports can be followed.
import type { SyntaxTree } from "../syntax/nodes.js";
import type { TreeFiles } from "./tree-files.js";

export interface Import {
  specifier: string;
  /**
   * The path to the imported name, such as `["Outer", "Inner"]`. It is empty for a whole module.
   */
  names: string[];
  /** The local name. It is absent if the file only loads the module or re-exports from it. */
  local?: string;
  line: number;
  /** The code expects that the import may fail. */
  guarded?: boolean;
}

/** An exported name. It refers to a local name, an import, or, if neither is set, an expression. */
export interface Export {
  line: number;
  local?: string;
  from?: Import;
}

/** A file's imports and exports. */
export interface Links {
  imports: Import[];
  /** The imports that bring all of a module's names into scope. */
  wildcards: Import[];
  /** The imports whose names are all re-exported, as by `export * from`. */
  forwards: Import[];
  /** The keys are the exported names. */
  exports?: Map<string, Export>;
  /** The file may export further names that cannot be listed. */
  open?: boolean;
  /** The file's own package, if it declares one. */
  home?: string;
  /** An ordinary build may skip the file, because of a Go build tag or `@ts-nocheck`. */
  conditional?: boolean;
}

export interface Module {
  state: "module";
  /** Lists the module's files, or only those that could export this name. */
  files(name: string): Promise<string[]>;
  submodule?(name: string): Module | undefined;
  /** The importer may use a published copy of the module instead of this one. */
  doubtful?: boolean;
}

export interface Missing {
  state: "missing";
  /** Something outside the repository may supply the module. */
  doubtful?: boolean;
}

/** Finds modules in one tree. */
export interface Locator {
  locate(specifier: string, from: string): Promise<Module | Missing>;
  /** Returns the file's own package, whose names it can use without importing them. */
  home?(path: string, links: Links): Module;
}

/** The import rules of one family of languages. */
export interface ModuleSystem {
  linksOf(parsed: SyntaxTree, path: string): Links;
  locatorIn(files: TreeFiles): Locator;
  /**
   * Whether a module that was removed is the project's own, so that only a new dependency could
   * still supply it.
   */
  isOwn?(specifier: string, files: TreeFiles, from: string): boolean | Promise<boolean>;
  /** Returns a word that an import of this file would contain, to search for. */
  importWord(path: string): string;
  /**
   * Returns the specifiers by which a line, read as plain text, may import something named `word`.
   */
  specifiersOn(line: string, word: string): string[];
  /**
   * Matches the text of a file that may export a name without mentioning it. Any other file that
   * lacks the name need not be parsed.
   */
  mayForward?: RegExp;
  /** Builds a pattern for the files that may declare a name, to skip those that only mention it. */
  mayDeclare?(escapedName: string): RegExp;
  /** Other files can use only a file's `exports`, and not its other declarations. */
  explicitExports?: boolean;
  /** The names that exist without a declaration. */
  builtins?: ReadonlySet<string>;
  /** Members cannot be added at run time, so one that is not in the source does not exist. */
  closedTypes?: boolean;
  /** A type's methods may be declared in any file of its package. */
  methodsInAnyFile?: boolean;
  /** An import names a whole package, so it does not show which of its files are used. */
  importsWholePackages?: boolean;
  /** Whether the names that this file imports can be imported from it, without being meant to. */
  reexportsIncidentally?(path: string): boolean;
}

export function moduleOf(paths: string[], doubtful?: boolean): Module {
  return { state: "module", files: () => Promise.resolve(paths), doubtful };
}
