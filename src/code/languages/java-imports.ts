// Reads Java's imports, and resolves packages and classes to files in the repository.
import { posix } from "node:path";
import { groupBy } from "../../support/lists.js";
import { memoised, once } from "../../support/memo.js";
import { stemOf } from "../../support/text.js";
import type { Import, Links, Locator, Module, ModuleSystem } from "../resolve/module-system.js";
import type { TreeFiles } from "../resolve/tree-files.js";
import { child, lineOf, type SgNode, type SyntaxTree } from "../syntax/nodes.js";

const PACKAGE = /^\s*package\s+([\w.]+)/m;
/** Java code can import a class that is written in any of these languages. */
const EXTENSIONS = ["java", "kt", "groovy", "scala"];
/** The members of every object or enum, and the `java.lang` names that projects often reuse. */
const BUILTINS = `clone compareTo equals finalize getClass hashCode name notify notifyAll ordinal
  toString valueOf values wait Error Exception Module Package Process Record Runtime System Thread`;

/** Splits a dotted name. By convention, the package ends before the first capitalised part. */
function split(dotted: string): Pick<Import, "specifier" | "names"> {
  const parts = dotted.split(".");
  const firstType = parts.findIndex((part) => /^[A-Z]/.test(part));
  const end = firstType < 0 ? parts.length : firstType;
  return { specifier: parts.slice(0, end).join("."), names: parts.slice(end) };
}

function importOf(node: SgNode): Import {
  const found = split(child("scoped_identifier", "identifier")(node)[0]?.text() ?? "");
  const isWildcard = child("asterisk")(node).length > 0;
  return { ...found, local: isWildcard ? undefined : found.names.at(-1), line: lineOf(node) };
}

function linksOf({ root, text }: SyntaxTree): Links {
  const imports = child("import_declaration")(root).map(importOf);
  return {
    imports,
    wildcards: imports.filter((each) => each.local === undefined),
    forwards: [],
    home: PACKAGE.exec(text)?.[1] ?? "",
    // Lombok generates members that are not in the source. Its annotations also work unimported.
    open: imports.some((each) => each.specifier.startsWith("lombok")) || text.includes("@lombok."),
  };
}

function locatorIn(files: TreeFiles): Locator {
  async function filesOf(name: string, home: string, from: string): Promise<string[]> {
    const named = EXTENSIONS.flatMap((extension) => files.named(`${name}.${extension}`));
    const texts = await Promise.all(named.map(files.read));
    const found = named.filter((_, at) => (PACKAGE.exec(texts[at] ?? "")?.[1] ?? "") === home);
    const project = from.replace(/(^|\/)src\/.*/, "$1src/");
    const nearest = found.filter((file) => file.startsWith(project));
    return nearest.length > 0 ? nearest : found;
  }
  /** A class that is not public, or is written in Kotlin, may be in a file of another name. */
  const packageOf = (home: string, from: string, others: string[]): Module => ({
    state: "module",
    async files(name) {
      if (!/^[A-Z]/.test(name)) return [];
      const found = await filesOf(name, home, from);
      return found.length > 0 ? found : others;
    },
  });
  const inJava = packageFiles(files, ".java");
  const kotlinIn = packageFiles(files, ".kt");

  return {
    // A package that is no longer in the repository may have moved to a library.
    locate: (home, from) =>
      Promise.resolve({
        ...packageOf(home, from, kotlinIn(home)),
        doubtful: inJava(home).length === 0,
      }),
    home(path, { home = "" }) {
      const siblings = files.inFolder(posix.dirname(path)).filter((file) => file.endsWith(".java"));
      return packageOf(home, path, [...siblings, ...kotlinIn(home)]);
    },
  };
}

/** Returns a function that lists the files with this extension whose folder matches a package. */
function packageFiles(files: TreeFiles, extension: string): (home: string) => string[] {
  const lastFolderOf = (file: string): string => file.split("/").at(-2) ?? "";
  const byLastFolder = once(() => groupBy(files.withExtension(extension), lastFolderOf));
  return memoised((home) => {
    const names = home.split(".");
    const ending = `/${names.join("/")}`;
    const likely = byLastFolder().get(names.at(-1) ?? "") ?? [];
    return likely.filter((file) => `/${posix.dirname(file)}`.endsWith(ending));
  });
}

/**
 * Whether a package is the project's own. A library's package starts with its maker's domain, so
 * one that has no domain, or has the importer's, is taken to be the project's.
 */
function isOwn(specifier: string, _files: TreeFiles, from: string): boolean {
  const domain = specifier.split(".").slice(0, 2);
  return domain.length < 2 || `/${from}`.includes(`/${domain.join("/")}/`);
}

export const javaModuleSystem: ModuleSystem = {
  linksOf,
  locatorIn,
  isOwn,
  importWord: stemOf,
  specifiersOn(line) {
    const dotted = /^import\s+(?:static\s+)?([\w.]+)/.exec(line)?.[1];
    return dotted ? [split(dotted).specifier] : [];
  },
  mayDeclare: (name) =>
    new RegExp(
      String.raw`\b(?:class|interface|enum|record|object|trait|typealias)\s+${name}(?!\w)`,
    ),
  builtins: new Set(BUILTINS.split(/\s+/)),
  closedTypes: true,
};
