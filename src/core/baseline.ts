// What one review passes to the next review of the same branch.
import { z } from "zod";
import type { LineRange } from "./change.js";
import { type Anchor, type Finding, findingSchema } from "./finding.js";
import { reportSchema } from "./report.js";
import { LEVELS } from "./vocabulary.js";

/** An earlier finding that is not reported now, but is kept in case a later review covers it. */
const deferredFindingSchema = findingSchema.extend({
  /** The scope of the review in which it was last open. */
  scope: z.object({ kind: z.string(), baseTree: z.string() }).optional(),
  /** Set once it has been reported as fixed. It is reopened only if the same line comes back. */
  gone: z.boolean().optional(),
});
export type DeferredFinding = z.infer<typeof deferredFindingSchema>;

const findingIdsSchema = z.object({
  /** The highest number that a finding of the branch has had. */
  last: z.number(),
  /** The latest findings, each as a hash of its place and slug, with its id. */
  given: z.array(z.tuple([z.string(), z.string()])),
});
export type FindingIds = z.infer<typeof findingIdsSchema>;

/** The verdicts that a later review takes over instead of asking a model again. */
const reuseSchema = z.object({
  rules: reportSchema.shape.rules,
  leads: z.array(
    reportSchema.shape.leads.element
      .pick({ verdict: true, reason: true })
      .extend({ key: z.string() }),
  ),
});
type Reuse = z.infer<typeof reuseSchema>;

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
  /** The same without line numbers, to compare patches that have different bases. */
  patches: z.array(z.tuple([z.string(), z.string()])).optional(),
  /** A hash of the list of changed files that no model reads, with the size of each change. */
  unreviewed: z.string().optional(),
  /** A hash of what shapes the tasks besides `criteria`: the trees, commits and dismissals. */
  inputs: z.string().optional(),
  /** The dismissals that were in force, each as a hash with the reviewed files that it is about. */
  dismissals: z.array(z.tuple([z.string(), z.array(z.string())])).optional(),
  /** The roles and folders that the change touched. */
  areas: z.array(z.string()),
  /** The ids of the rules that were judged. */
  rules: z.array(z.string()).optional(),
  /** The open findings that came from models. Those of checks are not kept, since checks rerun. */
  findings: z.array(findingSchema),
  /** The blockers of the checks that run only on request, since the next review may not ask. */
  optionalChecks: z
    .array(
      z.object({
        id: z.string(),
        blockers: z.array(findingSchema),
        /** The files of earlier blockers for which this entry decides, even if they were renamed. */
        takenOver: z.array(z.string()).optional(),
      }),
    )
    .optional(),
  /** The deferred findings: earlier ones that this review did not cover, or whose code was gone. */
  aside: z.array(deferredFindingSchema),
  ids: findingIdsSchema.optional(),
  /** The run that vouched for the files that this review did not read. */
  builtOn: z.string().optional(),
  /** Absent if the review cannot stand in for a later one of the same patch. */
  reuse: reuseSchema.optional(),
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

/** What fast mode takes over from the review that it builds on. */
interface Reused extends Pick<Reuse, "leads"> {
  run: string;
  scope: NonNullable<DeferredFinding["scope"]>;
  /** The files whose patch is new, different or gone. */
  changed: string[];
  /** Those, and the files that are read again for another reason. */
  toRead: string[];
  /** The changed files of which only some lines need a new reading, with those lines. */
  parts?: [path: string, lines: LineRange[]][];
  /** Set only if there is nothing to read, so that no rule is selected or judged again. */
  rules?: Reuse["rules"];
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
  reused?: Reused;
  ids?: FindingIds;
  open: Revisited[];
  gone: DeferredFinding[];
  aside: DeferredFinding[];
}
