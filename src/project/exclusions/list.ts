import { findNodeAtLocation, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { z } from "zod";
import { LIMITS, megabytes } from "../../core/limits.js";
import type { SettingFault } from "../../core/rulebook.js";
import type { FileSource } from "../../core/trees.js";
import { tidyGlob } from "../settings/globs.js";
import { BUILT_IN_PATTERNS, type Pattern } from "./built-in.js";

export interface ExclusionList {
  patterns: readonly Pattern[];
  /** Globs of files that are reviewed whatever else would exclude them. */
  include: readonly string[];
  /** Where the patterns came from. */
  source: string;
  /** Why the project's file cannot be used, in which case the list is empty. */
  fault?: SettingFault;
}

const FILE = ".inquest/exclusions.json";

const filled = z.string("is missing, or is not text").trim().min(1, "is empty");

const globSchema = filled
  // Alone, a negated glob would match every other file of the repository.
  .refine((glob) => !glob.startsWith("!"), 'cannot start with "!": list the files under "include"')
  .transform(tidyGlob);

/** People leave the brackets off a list of one. */
function listOf<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.preprocess((value) => [value ?? []].flat(), z.array(item));
}

const patternSchema = z.object({ glob: globSchema, reason: filled }, 'must be {"glob", "reason"}');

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

export async function lintExclusions(files: FileSource): Promise<SettingFault[]> {
  const { fault } = await loadExclusions(files);
  return fault ? [fault] : [];
}

function parseList(text: string): ExclusionList {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { disallowComments: true });
  const lineAt = (offset = 0): number => text.slice(0, offset).split("\n").length;
  if (errors[0]) {
    const code = printParseErrorCode(errors[0].error).replace(/\B(?=[A-Z])/g, " ");
    return broken(`it is not valid JSON: ${code.toLowerCase()}`, lineAt(errors[0].offset));
  }
  const parsed = fileSchema.safeParse(JSON.parse(text));
  if (!parsed.success) {
    const { issues } = parsed.error;
    const entry = issues[0]?.path.slice(0, 2).filter((step) => typeof step !== "symbol") ?? [];
    const line = lineAt(tree && findNodeAtLocation(tree, entry)?.offset);
    return broken(issues.map(describeIssue).join("; "), line);
  }
  const { patterns, include } = parsed.data;
  return { patterns: [...patterns, ...BUILT_IN_PATTERNS], include, source: `built-in + ${FILE}` };
}

function describeIssue(issue: z.core.$ZodIssue): string {
  if (issue.path.length > 0) return `${z.core.toDotPath(issue.path)} ${issue.message}`;
  return `it must be an object with "patterns" and "include" (${issue.message})`;
}

function broken(message: string, line = 1): ExclusionList {
  return { patterns: [], include: [], source: "none", fault: { file: FILE, line, message } };
}
