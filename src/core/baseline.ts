// What one review passes to the next review of the same branch.
import { z } from "zod";
import { type Anchor, type Finding, findingSchema } from "./finding.js";
import { LEVELS } from "./vocabulary.js";

/** An earlier finding that is not reported now, but is kept in case a later review covers it. */
const deferredFindingSchema = findingSchema.extend({
  /** The scope of the review in which it was last open. */
  scope: z.object({ kind: z.string(), baseTree: z.string() }).optional(),
  /** Set once it has been reported as fixed. It is reopened only if the same line comes back. */
  gone: z.boolean().optional(),
});
export type DeferredFinding = z.infer<typeof deferredFindingSchema>;

/** What a finished review saves for the next one of the branch, in the store or on a forge. */
export const reviewBaselineSchema = z.object({
  run: z.string(),
  kind: z.string(),
  baseTree: z.string(),
  headTree: z.string(),
  model: z.string().optional(),
  level: z.enum(LEVELS),
  complete: z.boolean(),
  /** A hash of the rules, the config, the spec, the focus and the prompts. */
  criteria: z.string(),
  /** Each reviewed file with a hash of its patch. */
  files: z.array(z.tuple([z.string(), z.string()])),
  /** The roles and folders that the change touched. */
  areas: z.array(z.string()),
  /** The ids of the rules that were judged. */
  rules: z.array(z.string()).optional(),
  /** The open findings that came from models. Those of checks are not kept, since checks rerun. */
  findings: z.array(findingSchema),
  /** The deferred findings: earlier ones that this review did not cover, or whose code was gone. */
  aside: z.array(deferredFindingSchema),
});
export type ReviewBaseline = z.infer<typeof reviewBaselineSchema>;

/** An earlier finding, located in the current tree. */
export interface Revisited {
  finding: Finding;
  anchor: Anchor;
  also: Anchor[];
  /** Whether its code or its surroundings differ, so that a verifier must look again. */
  changed: boolean;
}

/** What the earlier review means for this one. */
export interface Rereview {
  earlierRun: string;
  mode: "full" | "fast";
  reason: string;
  /** In fast mode, the files that are not read again. */
  carriedFiles: string[];
  /** In fast mode, the rules that were judged on those files. */
  carriedRules?: string[];
  open: Revisited[];
  gone: DeferredFinding[];
  aside: DeferredFinding[];
}
