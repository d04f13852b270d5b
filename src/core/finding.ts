// The schema of a finding, with its location, triage decision and proof.
import { z } from "zod";
import { unique } from "../support/lists.js";
import { editSchema, fixerAnswerSchema } from "./answers.js";
import { CATEGORIES, HARMS, SEVERITIES } from "./vocabulary.js";

export const placeSchema = z.object({
  file: z.string(),
  line: z.number(),
  quote: z.string().describe("The whole quoted lines, as the tree has them, secrets masked"),
  side: z.literal("old").optional().describe("The line is a removed one, numbered as in the base"),
});
export type Place = z.infer<typeof placeSchema>;

/**
 * Whether a place is in a real file. A check can also point at `(spec)`, at `(commit 1a2b3c4)`, or
 * at itself, as in `(APP-01)`.
 */
export function isInFile({ file }: Pick<Place, "file">): boolean {
  return !/^\([^/]*\)$/.test(file);
}

const excerptSchema = z.object({ start: z.number(), lines: z.array(z.string()) });
export type Excerpt = z.infer<typeof excerptSchema>;

/** A place that has been located in a tree, with the hashes that identify it in other trees. */
export interface Anchor extends Place {
  endLine: number;
  /** The file's line numbers, for a notebook that stores several lines of code on one line. */
  inFile?: { line: number; endLine: number };
  symbol?: string;
  /** A hash of the path, the enclosing symbol, the normalised line and which occurrence it is. */
  fingerprint: string;
  /** Changes when the surrounding code does, but not when it only moves. */
  codeHash: string;
  /** The code that a verifier needs. */
  excerpt: Excerpt;
}

const OUTCOMES = ["fixed", "no-change-needed", "skipped", "routed", "parked"] as const;
export type FindingOutcome = (typeof OUTCOMES)[number];

export const DECISIONS = ["dismiss", "skip", "fixed", "queue", "route-code", "route-spec"] as const;

const triageSchema = z.object({
  decision: z.enum(DECISIONS),
  reason: z.string().optional(),
  date: z.string(),
});
export type Triage = z.infer<typeof triageSchema>;

const proofSchema = z.object({
  reproduced: z.boolean(),
  base: z
    .enum(["passes", "absent", "fails"])
    .optional()
    .describe("What the test does without the change; absent if the code that it tests is new"),
  test: z.string().describe("The text of the test; empty for one that the project has"),
  testFile: z.string().optional(),
  output: z.string(),
  patch: z.string(),
  edits: z.array(editSchema).optional().describe("The patch, as `inquest fix` applies it"),
  reason: z.string().optional().describe("Why it was not reproduced"),
});
export type Proof = z.infer<typeof proofSchema>;

const parkedFixSchema = z.object({
  patch: z.string(),
  reason: z.string().describe("What the patch does"),
  edits: z.array(editSchema).describe("The patch, as `inquest fix --widen` applies it"),
  proof: fixerAnswerSchema.shape.proof,
});

export const findingSchema = placeSchema.extend({
  id: z.string(),
  fingerprint: z.string().describe("Follows the place across runs; two findings can share one"),
  codeHash: z.string().describe("Changes when the surrounding code does"),
  endLine: z.number(),
  symbol: z.string().optional(),
  frame: excerptSchema.describe("The quoted lines with a little context"),
  summary: z.string(),
  why: z.string(),
  impact: z.string(),
  fix: z.string(),
  intent: z.string().optional(),
  severity: z.enum(SEVERITIES),
  category: z.enum(CATEGORIES),
  slug: z.string(),
  confidence: z.number().optional(),
  verdict: z.enum(["confirmed", "plausible", "unverified"]),
  harm: z
    .enum(HARMS)
    .optional()
    .describe(
      "The verifier's view: a maintainer would hold the merge, ask for a fix, or let it go",
    ),
  verification: z.string().optional().describe("The verifier's reason, or why there is none"),
  evidence: placeSchema.optional(),
  confirmedBefore: z
    .literal(true)
    .optional()
    .describe("An earlier review confirmed it, and no verifier has seen its changed code"),
  earlierDismissal: z
    .string()
    .optional()
    .describe("The reason of a dismissal that it has come back from"),
  source: z.string().describe("The id of a check, or the name of a finder"),
  alsoFoundBy: z.array(z.string()),
  blocking: z.boolean(),
  held: z.boolean().describe("Not shown in full: beyond the display cap, or judged to be minor"),
  minor: z.boolean().optional().describe("Below medium and not blocking; if held, only counted"),
  also: z.array(placeSchema),
  sameCode: z.array(placeSchema).optional().describe("Unjudged copies of the faulty code"),
  notes: z.array(z.string()).describe("Each move of its severity, and where it was carried from"),
  rule: z
    .object({ id: z.string(), source: z.string(), text: z.string(), hardBlocker: z.boolean() })
    .optional(),
  lead: z.string().optional(),
  section: z.string().optional().describe("The requirement of the spec"),
  suggestion: z.string().optional().describe("Lines that replace line to endLine"),
  safe: z.boolean().optional().describe("The fix changes no logic"),
  inFix: z.boolean().optional().describe("It is about code that one of this run's fixes wrote"),
  outcome: z.enum(OUTCOMES).optional(),
  outcomeReason: z.string().optional(),
  options: z.array(z.string()).optional().describe("The user's choices; the first is recommended"),
  parkedFix: parkedFixSchema.optional().describe("The fix that was written, but not applied"),
  triage: triageSchema.optional(),
  proof: proofSchema.optional(),
});
export type Finding = z.infer<typeof findingSchema>;

/** The other files that a finding involves, if it has any. */
export function otherFilesOf({ file, also }: Finding): string[] | undefined {
  const files = unique(also.map((place) => place.file)).filter((other) => other !== file);
  return files.length > 0 ? files : undefined;
}

/** A candidate that did not become a finding. `by` names the step that dropped it. */
export const droppedSchema = z.object({
  file: z.string(),
  line: z.number(),
  summary: z.string(),
  source: z.string(),
  by: z.enum(["quote", "scope", "verifier", "confidence", "contract", "cap", "memory"]),
  reason: z.string(),
});
export type Dropped = z.infer<typeof droppedSchema>;
