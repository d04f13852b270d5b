// The schema of each role's answer. The `describe` texts are part of the prompts.
import { z } from "zod";
import { CATEGORIES, HARMS, SEVERITIES } from "./vocabulary.js";

const quotedPlace = z.object({
  file: z.string(),
  line: z.number(),
  quote: z.string().describe("Code copied exactly from that line"),
  side: z.enum(["old", "new"]).optional().describe("old for a removed line"),
});
export type QuotedPlace = z.infer<typeof quotedPlace>;

export const claimSchema = quotedPlace.extend({
  summary: z.string().describe("The fault, in one line"),
  why: z.string().describe("The mechanism"),
  impact: z.string().describe("A concrete trigger and its wrong result"),
  fix: z.string(),
  intent: z.string().describe("What rules out a deliberate choice, or intent-unverified"),
  severity: z.enum(SEVERITIES),
  category: z.enum(CATEGORIES),
  slug: z.string().describe("The pattern in kebab-case, such as off-by-one"),
  confidence: z.number().min(1).max(10),
  also: z.array(quotedPlace).optional().describe("Other places that the fault involves"),
  rule: z.string().optional().describe("The id of the rule that it violates"),
  lead: z.string().optional().describe("The id of the lead that it confirms"),
  section: z.string().optional().describe("The requirement of the spec"),
  suggestion: z.string().optional().describe("Lines that replace the quoted lines"),
  safe: z.boolean().optional().describe("The fix changes no logic"),
  taintSource: z.string().optional().describe("Security: where the untrusted input enters"),
  invariant: z.enum(["method", "event", "guard", "stored-field", "other"]).optional(),
  parts: z.array(z.string()).optional(),
  cascade: z
    .enum(["stranded-state", "duplicate-processing", "contradictory-predicates"])
    .optional(),
});
export type Claim = z.infer<typeof claimSchema>;

export const peerRowSchema = z.object({
  file: z.string(),
  peer: z.string(),
  member: z.string(),
  status: z.enum(["mirrored", "missing", "diverged", "absent-on-purpose"]),
  citation: z.string().optional(),
  reason: z.string().optional().describe("Why a gap needs no finding"),
});

export const predicateRowSchema = z.object({
  type: z.string(),
  site: z.string(),
  accepts: z.array(z.string()),
});

const reason = z.string().optional();

export const finderAnswerSchema = z.object({
  fileCoverage: z.array(
    z.object({ path: z.string(), verdict: z.enum(["reviewed", "skipped"]), reason }),
  ),
  ruleCoverage: z.array(
    z.object({
      id: z.string(),
      verdict: z.enum(["pass", "violated", "not-applicable", "skipped"]),
      reason,
    }),
  ),
  leads: z.array(z.object({ id: z.string(), verdict: z.enum(["confirmed", "dismissed"]), reason })),
  findings: z.array(claimSchema),
  peers: z.array(peerRowSchema).optional(),
  predicates: z.array(predicateRowSchema).optional(),
  reply: z.string().optional().describe("Only when the brief asks a question"),
  overview: z.string().optional().describe("Only when the brief asks for it"),
});
export type FinderAnswer = z.infer<typeof finderAnswerSchema>;

export const verifierAnswerSchema = z.object({
  verdicts: z.array(
    z.object({
      id: z.string(),
      reason: z.string(),
      evidence: quotedPlace.describe("The line that decides it"),
      verdict: z.enum(["confirmed", "plausible", "refuted"]),
      harm: z.enum(HARMS).optional().describe("Give it unless the claim is refuted"),
      narrowed: z.string().optional().describe("A new one-line summary, if the fault is smaller"),
      sameAs: z.string().optional().describe("The id of a candidate with the same root cause"),
      test: z
        .object({ file: z.string(), content: z.string() })
        .optional()
        .describe("Only when the brief asks: a new test file that fails because of the fault"),
    }),
  ),
});
export type VerifierAnswer = z.infer<typeof verifierAnswerSchema>;

export const matcherAnswerSchema = z.object({
  decisions: z.array(
    z.object({
      id: z.string(),
      matches: z.boolean(),
      file: z.string().optional().describe("For a match: the changed file that shows it"),
    }),
  ),
});
export type MatcherAnswer = z.infer<typeof matcherAnswerSchema>;

export const advisorAnswerSchema = z.object({ opinion: z.string() });
export type AdvisorAnswer = z.infer<typeof advisorAnswerSchema>;

export const arbiterAnswerSchema = z.object({
  rulings: z.array(
    z.object({
      id: z.string(),
      ruling: z.enum(["fix", "decline"]),
      opinion: z.string(),
      keepProof: z.boolean().optional().describe("Leave the fix's test in the project"),
    }),
  ),
  revisit: z
    .array(
      z.object({ id: z.string(), ruling: z.enum(["shrink", "back-out"]), opinion: z.string() }),
    )
    .optional()
    .describe("Only for fixes that the brief lists as made"),
  wholePass: z.boolean().optional().describe("Only when the brief offers one"),
});
export type ArbiterAnswer = z.infer<typeof arbiterAnswerSchema>;

export const editSchema = z.object({
  file: z.string(),
  find: z.string().describe("Text that stands exactly once in the file; empty to create the file"),
  replace: z.string(),
  delete: z.boolean().optional().describe("Delete the file; find and replace are then empty"),
});
export type FileEdit = z.infer<typeof editSchema>;

export const fixerAnswerSchema = z.object({
  outcome: z.enum(["edit", "no-change-needed", "cannot"]),
  reason: z.string().describe("What the edit does, or why there is none, in a sentence"),
  edits: z.array(editSchema).optional(),
  proof: z
    .object({ file: z.string(), content: z.string() })
    .optional()
    .describe("A new test file that fails before the edits and passes after them"),
});
export type FixerAnswer = z.infer<typeof fixerAnswerSchema>;
