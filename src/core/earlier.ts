import { z } from "zod";
import { findingSchema } from "./finding.js";
import { LEVELS } from "./vocabulary.js";

/** What a finished review hands to the next one of the same branch, in the store or on a forge. */
export const earlierReviewSchema = z.object({
  run: z.string(),
  headTree: z.string(),
  model: z.string().optional(),
  level: z.enum(LEVELS),
  complete: z.boolean(),
  /** Changes with the rules, the config, the spec, the focus and the prompts. */
  criteria: z.string(),
  /** Each reviewed file with a hash of its patch. */
  files: z.array(z.tuple([z.string(), z.string()])),
  /** The roles and folders that the change touched. */
  areas: z.array(z.string()),
  /** The open findings of models. Checks run again in any case. */
  findings: z.array(findingSchema),
});
export type EarlierReview = z.infer<typeof earlierReviewSchema>;
