// What shows that a tool wrote a file, where its name is one that people give to their own code too.
import { posix } from "node:path";
import { mentionsGenerator } from "./generated-header.js";

export interface Surroundings {
  /** The file's text at the base, or at the head if it is new. */
  text: string;
  /** A folder's files, by name, with their content ids. The root is `.`. */
  filesIn(folder: string): ReadonlyMap<string, string>;
}

export type Evidence = (path: string, surroundings: Surroundings) => boolean;

/** The files of a tree, by path. */
export type FileIds = ReadonlyMap<string, { id: string }>;

const VENDOR_FOLDER = /^(vendor|third[-_]party)$/;
/** What Go and Composer leave at the top of a folder that they fill. */
const VENDOR_LISTS = ["modules.txt", "vendor.json", "autoload.php"];
/** What a copied library brings with it: its licence, or a record of where it came from. */
const LIBRARY_FILE =
  /^((UN)?LICEN[CS]E|COPYING|MIT-LICENSE)([.-](md|txt|rst|[A-Z][\w.-]*))?$|^(\.cargo-checksum\.json|README\.(chromium|google))$/;
/** What a bundler writes. It writes no TypeScript but declarations, and no other language. */
const WEB_OUTPUT = /\.([cm]?js|d\.[cm]?ts|css|html|json|map|svg|txt)$/;

/**
 * Lists a folder as the base has it, so that a change cannot make old code look copied by adding a
 * licence. Only a folder that the change creates is listed from the head.
 */
export function folderLister(base: FileIds, head: FileIds): Surroundings["filesIn"] {
  let folders: Map<string, Map<string, string>> | undefined;
  return (folder) => {
    folders ??= new Map([...byFolder(head), ...byFolder(base)]);
    return folders.get(folder) ?? new Map();
  };
}

export const hasGeneratorComment: Evidence = (_path, { text }) => mentionsGenerator(text);

export const isVendored: Evidence = (path, surroundings) =>
  foldersNamed(VENDOR_FOLDER, path).some(
    (vendor) =>
      VENDOR_LISTS.some((name) => surroundings.filesIn(vendor).has(name)) ||
      path.startsWith(`${vendor}/bundle/ruby/`) ||
      foldersOf(path).some(
        (folder) => folder.startsWith(`${vendor}/`) && isLibrary(folder, surroundings),
      ),
  );

/** Some projects keep their own modules in `src/node_modules`, to import them by a short name. */
export const isInstalled: Evidence = (path, surroundings) =>
  path.startsWith("node_modules/") ||
  besideOneOf("node_modules", "package.json")(path, surroundings);

/** The folder of this name stands next to a manifest of the tool that fills it. */
export function besideOneOf(folderName: string, ...manifests: string[]): Evidence {
  const name = new RegExp(`^${folderName}$`);
  return (path, surroundings) =>
    foldersNamed(name, path).some((folder) =>
      manifests.some((manifest) => surroundings.filesIn(posix.dirname(folder)).has(manifest)),
    );
}

export function isBundledInto(folderName: string): Evidence {
  const isInPackage = besideOneOf(folderName, "package.json");
  return (path, surroundings) => WEB_OUTPUT.test(path) && isInPackage(path, surroundings);
}

/** A copy of the project's own licence marks one of its own packages. */
function isLibrary(folder: string, surroundings: Surroundings): boolean {
  const own = new Set(surroundings.filesIn(".").values());
  const files = [...surroundings.filesIn(folder)];
  return files.some(([name, id]) => LIBRARY_FILE.test(name) && !own.has(id));
}

function foldersNamed(name: RegExp, path: string): string[] {
  return foldersOf(path).filter((folder) => name.test(posix.basename(folder)));
}

/** `a/b/c` gives `a` and `a/b`. */
function foldersOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map((slash) => path.slice(0, slash.index));
}

/** A folder that holds only other folders is listed too, with no files. */
function byFolder(files: FileIds): Map<string, Map<string, string>> {
  const folders = new Map<string, Map<string, string>>();
  for (const [path, { id }] of files) {
    const parent = posix.dirname(path);
    for (let folder = parent; !folders.has(folder); folder = posix.dirname(folder)) {
      folders.set(folder, new Map());
    }
    folders.get(parent)?.set(posix.basename(path), id);
  }
  return folders;
}
