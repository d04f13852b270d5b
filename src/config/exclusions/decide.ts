// Loads the exclusion list, and decides which changed files are reviewed, excluded or skipped.
import { findNodeAtLocation, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { z } from "zod";
import type { FileKind, FileSet, FileSource } from "../../core/change.js";
import type { SettingProblem } from "../../core/rules.js";
import { isSourceFile } from "../../core/source-files.js";
import { globMatcher } from "../../support/glob.js";
import { lineNumberAt } from "../../support/text.js";
import { LIMITS, megabytes } from "../../core/limits.js";
import { tidyGlob } from "../fields.js";
import { BUILT_IN_PATTERNS, type ExclusionPattern } from "./built-in.js";
import { type FileIds, folderLister, hasGeneratedHeader } from "./evidence.js";

interface FileToClassify {
  path: string;
  oldPath?: string;
  kind: FileKind;
}

/**
 * Facts from the base revision. They are read there so that a change cannot exclude its own files.
 */
interface BaseFacts {
  attributes: ReadonlyMap<string, Partial<Record<string, boolean>>>;
  /** The text of each file, by its path in the base. */
  texts: ReadonlyMap<string, string>;
  files: FileIds;
}

/**
 * Facts that only the head revision has. They can confirm a built-in pattern, but never exclude a
 * file alone.
 */
interface HeadFacts {
  /** The text of each file that is new in the head. */
  texts: ReadonlyMap<string, string>;
  files: FileIds;
}

type Exclusion = Omit<FileSet["excluded"][number], "path">;

const GENERATED = "linguist-generated";
export const EXCLUDING_ATTRIBUTES = [GENERATED, "linguist-vendored"];

/**
 * Kinds of file that have no content to review, whatever their name, each with the reason shown.
 */
const EMPTY_KINDS: Partial<Record<FileKind, string>> = {
  secret: "A secret file, whose content no model is shown",
  submodule: "A submodule, whose code is in another repository",
  "nested-repository": "A nested repository, with a history of its own",
  lfs: "A Git LFS pointer, whose content is stored elsewhere",
  "mode-only": "Only the file's mode changed",
};

/**
 * Kinds of file that cannot be read. A source file of such a kind is reported as skipped, because
 * it leaves a gap in the review.
 */
const UNREADABLE_KINDS: Partial<Record<FileKind, string>> = {
  binary: "Binary or missing content, which cannot be read as text",
  "too-large": `Over the size limit of ${megabytes(LIMITS.fileBytes)} a file`,
};

interface ExclusionList {
  patterns: readonly ExclusionPattern[];
  /** Globs of files that are reviewed whatever else would exclude them. */
  include: readonly string[];
  /** Where the patterns came from. */
  source: string;
  /** Why the project's file cannot be used, in which case the list is empty. */
  problem?: SettingProblem;
}

const FILE = ".inquest/exclusions.json";

const nonEmptyText = z.string("is missing, or is not text").trim().min(1, "is empty");

const globSchema = nonEmptyText
  // Alone, a negated glob would match every other file of the repository.
  .refine((glob) => !glob.startsWith("!"), 'cannot start with "!": list the files under "include"')
  .transform(tidyGlob);

/** Accepts a single value too, because people leave the brackets off a list of one. */
function listOf<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.preprocess((value) => [value ?? []].flat(), z.array(item));
}

const patternSchema = z.object(
  { glob: globSchema, reason: nonEmptyText },
  'must be {"glob", "reason"}',
);

const fileSchema = z.strictObject({
  $schema: z.string().optional(),
  patterns: listOf(patternSchema).default([]),
  include: listOf(globSchema).default([]),
});

/** The built-in list, with what the project adds to it. */
export async function loadExclusions(files: FileSource): Promise<ExclusionList> {
  const text = (await files.read([FILE])).get(FILE);
  if (text !== undefined && Buffer.byteLength(text) <= LIMITS.configBytes) return parseList(text);
  if (text === undefined && !(await files.list()).includes(FILE)) {
    return { patterns: BUILT_IN_PATTERNS, include: [], source: "built-in" };
  }
  return broken(`it is not text within the limit of ${megabytes(LIMITS.configBytes)}`);
}

export async function lintExclusions(files: FileSource): Promise<SettingProblem[]> {
  const { problem } = await loadExclusions(files);
  return problem ? [problem] : [];
}

function parseList(text: string): ExclusionList {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { disallowComments: true });
  if (errors[0]) {
    const code = printParseErrorCode(errors[0].error).replace(/\B(?=[A-Z])/g, " ");
    return broken(
      `it is not valid JSON: ${code.toLowerCase()}`,
      lineNumberAt(text, errors[0].offset),
    );
  }
  const parsed = fileSchema.safeParse(JSON.parse(text));
  if (!parsed.success) {
    const { issues } = parsed.error;
    const [first] = issues;
    const path = first?.code === "unrecognized_keys" ? first.keys.slice(0, 1) : first?.path;
    const entry = path?.slice(0, 2).filter((step) => typeof step !== "symbol") ?? [];
    // A single value in place of a list has no node for its index.
    const node =
      tree && (findNodeAtLocation(tree, entry) ?? findNodeAtLocation(tree, entry.slice(0, 1)));
    return broken(issues.map(describeIssue).join("; "), lineNumberAt(text, node?.offset ?? 0));
  }
  const { patterns, include } = parsed.data;
  return { patterns: [...patterns, ...BUILT_IN_PATTERNS], include, source: `built-in + ${FILE}` };
}

function describeIssue(issue: z.core.$ZodIssue): string {
  if (issue.path.length > 0) return `${z.core.toDotPath(issue.path)} ${issue.message}`;
  return `it must be an object with "patterns" and "include" (${issue.message})`;
}

function broken(message: string, line = 1): ExclusionList {
  return { patterns: [], include: [], source: "none", problem: { file: FILE, line, message } };
}

/** Puts each file in exactly one of reviewed, excluded and skipped. */
export function classifyFiles(
  files: readonly FileToClassify[],
  list: ExclusionList,
  base: BaseFacts,
  head: HeadFacts,
): FileSet {
  const { problem } = list;
  const fileSet: FileSet = {
    reviewed: [],
    excluded: [],
    skipped: [],
    total: files.length,
    patternsSource: list.source,
    patternCount: list.patterns.length,
    ...(problem && {
      broken: `${problem.file}:${problem.line} cannot be used: ${problem.message}`,
    }),
  };
  const exclusionOf = exclusionFinder(list, base, head);
  for (const file of files) {
    const { path, kind } = file;
    const empty = EMPTY_KINDS[kind];
    const exclusion = empty ? { reason: empty, pattern: kind } : exclusionOf(file);
    const reason = UNREADABLE_KINDS[kind];
    if (exclusion) fileSet.excluded.push({ path, ...exclusion });
    else if (!reason) fileSet.reviewed.push(path);
    else if (isSourceFile(path)) fileSet.skipped.push({ path, reason });
    else fileSet.excluded.push({ path, reason, pattern: kind });
  }
  return fileSet;
}

/** Returns a function that says why a file is excluded, or `undefined` if it should be reviewed. */
function exclusionFinder(
  list: ExclusionList,
  base: BaseFacts,
  head: HeadFacts,
): (file: FileToClassify) => Exclusion | undefined {
  if (list.problem) return () => undefined;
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
    // A renamed file is excluded only if both paths are, so that moving it into an excluded folder
    // cannot hide it.
    const named = oldPath === path || byName(oldPath, text) ? byName(path, text) : undefined;
    return named ?? byHeader(base, oldPath);
  };
}

function byHeader(base: BaseFacts, path: string): Exclusion | undefined {
  const isDenied = base.attributes.get(path)?.[GENERATED] === false;
  if (isDenied || !hasGeneratedHeader(base.texts.get(path) ?? "")) return undefined;
  return { reason: "Its header says that a tool wrote it", pattern: "generated-header" };
}
