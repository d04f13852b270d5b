import { z } from "zod";
import { messageOf } from "../../core/errors.js";
import { LIMITS, megabytes } from "../../core/limits.js";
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
  broken?: string;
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

function parseList(text: string): ExclusionList {
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch (error) {
    return broken(`it is not valid JSON (${messageOf(error).replace(/\s+/g, " ")})`);
  }
  const parsed = fileSchema.safeParse(data);
  if (!parsed.success) return broken(parsed.error.issues.map(describeIssue).join("; "));
  const { patterns, include } = parsed.data;
  return { patterns: [...patterns, ...BUILT_IN_PATTERNS], include, source: `built-in + ${FILE}` };
}

function describeIssue(issue: z.core.$ZodIssue): string {
  if (issue.path.length > 0) return `${z.core.toDotPath(issue.path)} ${issue.message}`;
  return `it must be an object with "patterns" and "include" (${issue.message})`;
}

function broken(cause: string): ExclusionList {
  return { patterns: [], include: [], source: "none", broken: `${FILE} cannot be used: ${cause}` };
}
