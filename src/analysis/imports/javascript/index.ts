import { posix } from "node:path";
import { unique } from "../../../core/lists.js";
import { stemOf } from "../../paths.js";
import { type Locator, type ModuleSystem, moduleOf } from "../module-system.js";
import { type TreeFiles } from "../tree-files.js";
import { linksOf } from "./links.js";
import { aliasResolver } from "./tsconfig.js";
import { packageResolver } from "./workspaces.js";

const TYPED = [".ts", ".tsx", ".mts", ".cts", ".d.ts"];
const UNTYPED = [".js", ".jsx", ".mjs", ".cjs"];
/** What a bundler may supply for a name with no extension. */
const OTHERS = [".json", ".vue", ".svelte", ".mdx", ".coffee", ".res", ".node"];
const PLATFORMS = ["web", "native", "ios", "android", "browser", "node"].flatMap((platform) =>
  [".ts", ".tsx", ".js", ".jsx"].map((extension) => `.${platform}${extension}`),
);
const SPECIFIER = /(?:\bfrom|\bimport|\brequire)\s*\(?\s*["']([^"']+)["']/g;

/** The files that a path may name, as an import can leave out or misstate the extension. */
function* spellingsOf(path: string, from: string): Generator<string> {
  const isTyped = /\.[cm]?tsx?$/.test(from);
  const extensions = isTyped ? [...TYPED, ...UNTYPED] : [...UNTYPED, ...TYPED];
  const bare = path.replace(/\.[cm]?jsx?$|\/$/, "");
  if (isTyped && bare !== path) yield* TYPED.map((extension) => bare + extension);
  yield path;
  for (const extension of [...extensions, ...OTHERS, ...PLATFORMS]) {
    if (!path.endsWith("/")) yield bare + extension;
    yield posix.join(bare, `index${extension}`);
  }
}

function fileAt(files: TreeFiles, path: string, from: string): string | undefined {
  for (const spelling of spellingsOf(path, from)) {
    if (files.paths.has(spelling)) return spelling;
  }
  return undefined;
}

function locatorIn(files: TreeFiles): Locator {
  const aliasesOf = aliasResolver(files);
  const packageOf = packageResolver(files);
  const firstOf = (paths: string[], from: string): string[] =>
    paths.flatMap((path) => fileAt(files, path, from) ?? []).slice(0, 1);

  return {
    async locate(specifier, from) {
      // A query or a loader changes what the file offers.
      if (/[?!]/.test(specifier)) return { state: "missing", doubtful: true };
      if (specifier.startsWith(".")) {
        const isFolder = /(?:^|\/)\.\.?$/.test(specifier);
        const path = posix.join(posix.dirname(from), specifier, isFolder ? "/" : "");
        const found = firstOf([path], from);
        if (found.length > 0) return moduleOf(found);
        return { state: "missing", doubtful: files.paths.has(posix.join(path, "package.json")) };
      }

      const { aliased, based } = await aliasesOf(specifier, from);
      const local = firstOf([...aliased, ...based], from);
      if (local.length > 0) return moduleOf(local);

      const entry = await packageOf(specifier, from);
      const entries = unique(entry?.groups.flatMap((group) => firstOf(group, from)) ?? []);
      if (entries.length > 0) return moduleOf(entries, !entry?.linked);
      const isAlias = aliased.length > 0 && !aliased.some((path) => path.endsWith(specifier));
      return { state: "missing", doubtful: !isAlias };
    },
  };
}

export const javascriptModules: ModuleSystem = {
  linksOf,
  locatorIn,
  importWord: (path) =>
    stemOf(path) === "index" ? posix.basename(posix.dirname(path)) : stemOf(path),
  specifiersOn: (line) => [...line.matchAll(SPECIFIER)].map((match) => match[1] ?? ""),
  explicitExports: true,
  mayForward: /\bexport\s*(?:type\s*)?[*=]|\bexports\b/,
};
