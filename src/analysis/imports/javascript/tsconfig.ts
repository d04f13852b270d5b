import { posix } from "node:path";
import { foldersAbove } from "../../paths.js";
import { memoised, type TreeFiles } from "../tree-files.js";
import { asObject, type Json, mapped, readJson, stringsIn } from "./manifests.js";

/** The options that bear on resolution, with folders given from the repository's root. */
interface Aliases {
  baseUrl?: string;
  paths?: Json;
  /** The folder of the file that set `paths`. */
  pathsFrom?: string;
}

/** A project is often split into `tsconfig.json`, `tsconfig.app.json` and the like. */
const CONFIG = /(?:^|\/)[tj]sconfig(?:\.[\w-]+)?\.json$/;
const MOST_EXTENDS = 5;

/** Gives the paths, without extensions, that `paths` and `baseUrl` make of a specifier. */
export function aliasResolver(
  files: TreeFiles,
): (specifier: string, from: string) => Promise<{ aliased: string[]; based: string[] }> {
  const aliasesIn = memoised(async (folder) => {
    const configs = files.inFolder(folder).filter((path) => CONFIG.test(path));
    configs.sort((a, b) => a.length - b.length);
    const all = await Promise.all(configs.map((path) => aliasesOf(files, path, MOST_EXTENDS)));
    return all.find((each) => each.paths) ?? all[0];
  });

  return async (specifier, from) => {
    const candidates = await Promise.all(foldersAbove(from).map(aliasesIn));
    const { baseUrl, paths = {}, pathsFrom = "." } = candidates.find(Boolean) ?? {};
    return {
      aliased: mapped(paths, specifier).map((path) => posix.join(baseUrl ?? pathsFrom, path)),
      based: baseUrl === undefined ? [] : [posix.join(baseUrl, specifier)],
    };
  };
}

async function aliasesOf(files: TreeFiles, path: string, depth: number): Promise<Aliases> {
  const config = await readJson(files, path);
  const folder = posix.dirname(path);
  const aliases: Aliases = {};
  for (const parent of depth > 0 ? stringsIn(config.extends).slice(0, MOST_EXTENDS) : []) {
    const file = posix.join(folder, parent.endsWith(".json") ? parent : `${parent}.json`);
    if (file !== path) Object.assign(aliases, await aliasesOf(files, file, depth - 1));
  }
  const { baseUrl, paths } = asObject(config.compilerOptions);
  if (typeof baseUrl === "string") aliases.baseUrl = posix.join(folder, baseUrl);
  if (paths) Object.assign(aliases, { paths: asObject(paths), pathsFrom: folder });
  return aliases;
}
