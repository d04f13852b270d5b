import type { FileKind } from "../../core/change.js";
import type { FileSet } from "../../core/file-set.js";
import { globMatcher } from "../../core/glob.js";
import { LIMITS, megabytes } from "../../core/limits.js";
import { isSourceFile } from "../../core/source-files.js";
import { type FileIds, folderLister } from "./evidence.js";
import { hasGeneratedHeader } from "./generated-header.js";
import type { ExclusionList } from "./list.js";

export interface Candidate {
  path: string;
  oldPath?: string;
  kind: FileKind;
}

/** What the base revision says of its files. The change itself has no say. */
export interface BaseFacts {
  attributes: ReadonlyMap<string, Partial<Record<string, boolean>>>;
  /** By a file's name in the base. */
  texts: ReadonlyMap<string, string>;
  files: FileIds;
}

/** What only the head can say. It counts as evidence for a built-in pattern, and never alone. */
export interface HeadFacts {
  /** Of the files that the base lacks. */
  texts: ReadonlyMap<string, string>;
  files: FileIds;
}

type Exclusion = Omit<FileSet["excluded"][number], "path">;

const GENERATED = "linguist-generated";
export const EXCLUDING_ATTRIBUTES = [GENERATED, "linguist-vendored"];

/** Kinds with nothing to read, whatever the file is called. */
const EMPTY_KINDS: Partial<Record<FileKind, string>> = {
  secret: "A secret file, whose content no model is shown",
  submodule: "A submodule, whose code is in another repository",
  "nested-repository": "A nested repository, with a history of its own",
  lfs: "A Git LFS pointer, whose content is stored elsewhere",
  "mode-only": "Only the file's mode changed",
};

/** Kinds that leave a gap in the review when the file is source. */
const UNREADABLE_KINDS: Partial<Record<FileKind, string>> = {
  binary: "Binary or missing content, which cannot be read as text",
  "too-large": `Over the size limit of ${megabytes(LIMITS.fileBytes)} a file`,
};

/** Puts each file in exactly one of reviewed, excluded and skipped. */
export function sortFiles(
  files: readonly Candidate[],
  list: ExclusionList,
  base: BaseFacts,
  head: HeadFacts,
): FileSet {
  const { fault } = list;
  const fileSet: FileSet = {
    reviewed: [],
    excluded: [],
    skipped: [],
    total: files.length,
    patternsSource: list.source,
    patternCount: list.patterns.length,
    ...(fault && { broken: `${fault.file}:${fault.line} cannot be used: ${fault.message}` }),
  };
  const notByAPerson = authorshipTest(list, base, head);
  for (const file of files) {
    const { path, kind } = file;
    const empty = EMPTY_KINDS[kind];
    const exclusion = empty ? { reason: empty, pattern: kind } : notByAPerson(file);
    const reason = UNREADABLE_KINDS[kind];
    if (exclusion) fileSet.excluded.push({ path, ...exclusion });
    else if (!reason) fileSet.reviewed.push(path);
    else if (isSourceFile(path)) fileSet.skipped.push({ path, reason });
    else fileSet.excluded.push({ path, reason, pattern: kind });
  }
  return fileSet;
}

function authorshipTest(
  list: ExclusionList,
  base: BaseFacts,
  head: HeadFacts,
): (file: Candidate) => Exclusion | undefined {
  if (list.fault) return () => undefined;
  const isIncluded = globMatcher(list.include);
  const patterns = list.patterns.map((each) => ({ ...each, matches: globMatcher([each.glob]) }));
  const filesIn = folderLister(base.files, head.files);
  const byName = (path: string, text: string): Exclusion | undefined => {
    const pattern = patterns.find(
      ({ matches, evidence }) => matches(path) && (evidence?.(path, { text, filesIn }) ?? true),
    );
    if (pattern) return { reason: pattern.reason, pattern: pattern.glob };
    const attribute = EXCLUDING_ATTRIBUTES.find((name) => base.attributes.get(path)?.[name]);
    if (!attribute) return undefined;
    return { reason: `Marked ${attribute} in .gitattributes`, pattern: attribute };
  };
  return ({ path, oldPath = path }) => {
    if (isIncluded(path) || isIncluded(oldPath)) return undefined;
    const text = base.texts.get(oldPath) ?? head.texts.get(path) ?? "";
    // Moving a person's file into an excluded folder must not hide it.
    const named = oldPath === path || byName(oldPath, text) ? byName(path, text) : undefined;
    return named ?? byHeader(base, oldPath);
  };
}

function byHeader(base: BaseFacts, path: string): Exclusion | undefined {
  const isDenied = base.attributes.get(path)?.[GENERATED] === false;
  if (isDenied || !hasGeneratedHeader(base.texts.get(path) ?? "")) return undefined;
  return { reason: "Its header says that a tool wrote it", pattern: "generated-header" };
}
