// What shows that a tool wrote a file, where its name is one that people give to their own code too.
import { posix } from "node:path";

const HEADER_CHARACTERS = 2000;
const HEADER_LINES = 30;

/** The opening of a comment, in the common languages. */
const COMMENT = /^\s*(\/\/+|\/\*+!?|\*|#+|--|;+|<!--|"""|%+)\s*/;

/** What generators write at the start of a comment. Prose about generated code does not match. */
const MARKERS = [
  /^@generated\b/,
  /^<auto-?generated\b/i,
  /^((this )?(file|code) (is|was|has been) |code )?(auto-?|automatically )?generated\b.*\bdo not (edit|modify)\b/i,
  /^this (file|code) (is|was|has been) (auto-?|automatically |@)+generated\b/i,
  /^(auto-?|automatically )generated (by|file|from)\b/i,
  /^do not (edit|modify)\b.*\b(auto-?)?generated\b/i,
];

const GENERATOR_WORDS =
  /@generated|auto-?generated|(automatically|code) generated|generated (by|with|using|from|file|code)\b|do not (edit|modify)/i;

/** A starting point that a tool wrote once, and that people have owned since. */
const INVITATION = /\b(can|may|free to|safe to) (safely )?(be )?(edit|modif|customi)/i;

/** Whether the comments before a file's first line of code say that a tool wrote it. */
export function hasGeneratedHeader(text: string): boolean {
  const comments = openingComments(text);
  const isMarked = comments.some((comment) => MARKERS.some((marker) => marker.test(comment)));
  return isMarked && !comments.some((comment) => INVITATION.test(comment));
}

/** A looser test, for a file whose name already says that it is generated. */
function mentionsGenerator(text: string): boolean {
  const comments = openingComments(text);
  const isMarked = comments.some((comment) => GENERATOR_WORDS.test(comment));
  return isMarked && !comments.some((comment) => INVITATION.test(comment));
}

function openingComments(text: string): string[] {
  const lines = text.slice(0, HEADER_CHARACTERS).split("\n", HEADER_LINES);
  const written = lines.filter((line) => line.trim() !== "" && !line.startsWith("<?"));
  const code = written.findIndex((line) => !COMMENT.test(line));
  return written.slice(0, code === -1 ? undefined : code).map((line) => line.replace(COMMENT, ""));
}

interface Surroundings {
  /** The file's text at the base, or at the head if it is new. */
  text: string;
  /** A folder's files, by name, with their content ids. The root is `.`. */
  filesIn(folder: string): ReadonlyMap<string, string>;
}

export type ExclusionEvidence = (path: string, surroundings: Surroundings) => boolean;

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

export const hasGeneratorComment: ExclusionEvidence = (_path, { text }) => mentionsGenerator(text);

export const isVendored: ExclusionEvidence = (path, surroundings) =>
  foldersNamed(VENDOR_FOLDER, path).some(
    (vendor) =>
      VENDOR_LISTS.some((name) => surroundings.filesIn(vendor).has(name)) ||
      path.startsWith(`${vendor}/bundle/ruby/`) ||
      foldersOf(path).some(
        (folder) => folder.startsWith(`${vendor}/`) && isLibrary(folder, surroundings),
      ),
  );

/** Some projects keep their own modules in `src/node_modules`, to import them by a short name. */
export const isInstalled: ExclusionEvidence = (path, surroundings) =>
  path.startsWith("node_modules/") ||
  besideOneOf("node_modules", "package.json")(path, surroundings);

/** The folder of this name stands next to a manifest of the tool that fills it. */
export function besideOneOf(folderName: string, ...manifests: string[]): ExclusionEvidence {
  const name = new RegExp(`^${folderName}$`);
  return (path, surroundings) =>
    foldersNamed(name, path).some((folder) =>
      manifests.some((manifest) => surroundings.filesIn(posix.dirname(folder)).has(manifest)),
    );
}

export function isBundledInto(folderName: string): ExclusionEvidence {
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
