// Tests that confirm a file is generated or vendored, when its path alone could be anyone's code.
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

/**
 * Matches a header that invites edits. Such a file was generated once, and people have maintained
 * it since.
 */
const INVITES_EDITS = /\b(can|may|free to|safe to) (safely )?(be )?(edit|modif|customi)/i;

interface EvidenceContext {
  /** The file's text at the base, or at the head if it is new. */
  text: string;
  /** A folder's files, by name, with their content ids. The root is `.`. */
  filesIn(folder: string): ReadonlyMap<string, string>;
}

export type ExclusionEvidence = (path: string, context: EvidenceContext) => boolean;

/** The files of a tree, by path. */
export type FileIds = ReadonlyMap<string, { id: string }>;

const VENDOR_FOLDER = /^(vendor|third[-_]party)$/;
/** The files that Go and Composer write at the top of a vendor folder. */
const VENDOR_LISTS = ["modules.txt", "vendor.json", "autoload.php"];
/** What a copied library brings with it: its licence, or a record of where it came from. */
const LIBRARY_FILE =
  /^((UN)?LICEN[CS]E|COPYING|MIT-LICENSE)([.-](md|txt|rst|[A-Z][\w.-]*))?$|^(\.cargo-checksum\.json|README\.(chromium|google))$/;
/** The extensions that a bundler writes. The only TypeScript among them is declaration files. */
const WEB_OUTPUT = /\.([cm]?js|d\.[cm]?ts|css|html|json|map|svg|txt)$/;

/** Whether the comments before a file's first line of code say that a tool wrote it. */
export function hasGeneratedHeader(text: string): boolean {
  const comments = openingComments(text);
  const isMarked = comments.some((comment) => MARKERS.some((marker) => marker.test(comment)));
  return isMarked && !comments.some((comment) => INVITES_EDITS.test(comment));
}

/** A looser test, for a file whose name already says that it is generated. */
function mentionsGenerator(text: string): boolean {
  const comments = openingComments(text);
  const isMarked = comments.some((comment) => GENERATOR_WORDS.test(comment));
  return isMarked && !comments.some((comment) => INVITES_EDITS.test(comment));
}

function openingComments(text: string): string[] {
  const lines = text.slice(0, HEADER_CHARACTERS).split("\n", HEADER_LINES);
  const written = lines.filter((line) => line.trim() !== "" && !line.startsWith("<?"));
  const code = written.findIndex((line) => !COMMENT.test(line));
  return written.slice(0, code === -1 ? undefined : code).map((line) => line.replace(COMMENT, ""));
}

/**
 * Lists a folder as the base has it, so that a change cannot make old code look copied by adding a
 * licence. Only a folder that the change creates is listed from the head.
 */
export function folderLister(base: FileIds, head: FileIds): EvidenceContext["filesIn"] {
  let folders: Map<string, Map<string, string>> | undefined;
  return (folder) => {
    folders ??= new Map([...byFolder(head), ...byFolder(base)]);
    return folders.get(folder) ?? new Map();
  };
}

export const hasGeneratorComment: ExclusionEvidence = (_path, { text }) => mentionsGenerator(text);

export const isVendored: ExclusionEvidence = (path, context) =>
  foldersNamed(VENDOR_FOLDER, path).some(
    (vendor) =>
      VENDOR_LISTS.some((name) => context.filesIn(vendor).has(name)) ||
      path.startsWith(`${vendor}/bundle/ruby/`) ||
      foldersOf(path).some(
        (folder) => folder.startsWith(`${vendor}/`) && isLibrary(folder, context),
      ),
  );

/** Some projects keep their own modules in `src/node_modules`, to import them by a short name. */
export const isInstalled: ExclusionEvidence = (path, context) =>
  path.startsWith("node_modules/") || besideOneOf("node_modules", "package.json")(path, context);

/** Tests that the folder of this name is next to a manifest of the tool that writes it. */
export function besideOneOf(folderName: string, ...manifests: string[]): ExclusionEvidence {
  const name = new RegExp(`^${folderName}$`);
  return (path, context) =>
    foldersNamed(name, path).some((folder) =>
      manifests.some((manifest) => context.filesIn(posix.dirname(folder)).has(manifest)),
    );
}

export function isBundledInto(folderName: string): ExclusionEvidence {
  const isInPackage = besideOneOf(folderName, "package.json");
  return (path, context) => WEB_OUTPUT.test(path) && isInPackage(path, context);
}

/**
 * Whether a folder holds a third-party library. A copy of the project's own licence does not count,
 * because it marks one of the project's own packages.
 */
function isLibrary(folder: string, context: EvidenceContext): boolean {
  const own = new Set(context.filesIn(".").values());
  const files = [...context.filesIn(folder)];
  return files.some(([name, id]) => LIBRARY_FILE.test(name) && !own.has(id));
}

function foldersNamed(name: RegExp, path: string): string[] {
  return foldersOf(path).filter((folder) => name.test(posix.basename(folder)));
}

/** `a/b/c` gives `a` and `a/b`. */
function foldersOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map((slash) => path.slice(0, slash.index));
}

/** Groups files by folder. A folder that holds only other folders is listed too, with no files. */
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
