// Reads Go's imports, and resolves them to packages through `go.mod` and `go.work`.
import { posix } from "node:path";
import { once } from "../../support/memo.js";
import {
  type Import,
  type Links,
  type Locator,
  moduleOf,
  type ModuleSystem,
} from "../resolve/module-system.js";
import type { TreeFiles } from "../resolve/tree-files.js";
import {
  child,
  fieldText,
  lineOf,
  parts,
  path,
  type SyntaxTree,
  unquoted,
} from "../syntax/nodes.js";

const MAJOR_VERSION = /\/v\d+$/;
const BUILTINS =
  "any append cap clear close comparable copy delete error len make max min new panic print println recover";

function linksOf({ root, text }: SyntaxTree): Links {
  const specs = path(
    child("import_declaration"),
    parts,
  )(root).flatMap((node) => (node.field("path") ? [node] : parts(node)));
  const imports = specs.flatMap((spec): Import[] => {
    const source = spec.field("path");
    if (!source) return [];
    const specifier = unquoted(source);
    const local = fieldText(spec, "name") ?? posix.basename(specifier.replace(MAJOR_VERSION, ""));
    return [{ specifier, names: [], local, line: lineOf(spec) }];
  });
  return {
    imports,
    wildcards: imports.filter((each) => each.local === "."),
    forwards: [],
    conditional: /^\/\/(?:go:build| \+build) /m.test(text),
  };
}

function locatorIn(files: TreeFiles): Locator {
  const modules = once(async () => {
    const found = files.named("go.mod").map(async (file) => {
      const text = (await files.read(file)) ?? "";
      return { file, text, name: /^module\s+"?([^\s"]+)/m.exec(text)?.[1] ?? file };
    });
    return (await Promise.all(found)).sort((a, b) => b.name.length - a.name.length);
  });
  const packageIn = (folder: string, from: string): string[] => {
    const seesTests = posix.dirname(from) === folder && from.endsWith("_test.go");
    const sources = files.inFolder(folder).filter((file) => file.endsWith(".go"));
    return sources.filter((file) => seesTests || !file.endsWith("_test.go"));
  };

  return {
    async locate(specifier, from) {
      const all = await modules();
      const [nearest] = files.above(from, "go.mod");
      const own = all.find(({ file }) => file === nearest);
      const holders = all.filter(({ name }) => isWithin(specifier, name));
      const longest = holders.filter(({ name }) => name === holders[0]?.name);
      const holder = longest.find((each) => each === own) ?? longest[0];
      if (!holder) return { state: "missing", doubtful: true };

      const folder = posix.join(holder.file, "..", specifier.slice(holder.name.length), ".");
      const sources = packageIn(folder, from);
      // Another module of the repository is used at its published version unless it is replaced.
      const isLinked =
        holder === own ||
        own?.text.includes(`${holder.name} => .`) ||
        files.above(from, "go.work").length > 0;
      if (sources.length > 0) return moduleOf(sources, !isLinked);
      const isRequired = own?.text
        .split(/\s+/)
        .some((word) => word.length > holder.name.length && isWithin(specifier, word));
      return { state: "missing", doubtful: !isLinked || isRequired };
    },
    home: (file) => moduleOf(packageIn(posix.dirname(file), file)),
  };
}

function isWithin(specifier: string, module: string): boolean {
  return specifier === module || specifier.startsWith(`${module}/`);
}

export const goModuleSystem: ModuleSystem = {
  linksOf,
  locatorIn,
  importWord: (file) => posix.basename(posix.dirname(file)),
  specifiersOn: (line) =>
    /^\s*(?:import\s+)?(?:[\w.]+\s+)?"([^"]+)"\s*(?:\/\/.*)?$/.exec(line)?.slice(1) ?? [],
  // A name is declared after `func` and an optional receiver, after `type`, `var` or `const`, or at
  // the start of a line in a group.
  mayDeclare: (name) =>
    new RegExp(
      String.raw`^(?:func *(?:\(.*?\))? *|(?:type|var|const)\b.*\b|(?:\t| +)(?:\w+, *)*)${name}(?!\w)`,
      "m",
    ),
  builtins: new Set(BUILTINS.split(" ")),
  closedTypes: true,
  methodsInAnyFile: true,
  importsWholePackages: true,
};
