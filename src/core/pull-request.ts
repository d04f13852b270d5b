// The types for a pull request, and for the findings that were published on it.
import { z } from "zod";
import { CATEGORIES } from "./vocabulary.js";

export type ForgeKind = "github" | "gitlab" | "gitea";

/** Names a pull request and the commits that were reviewed. It holds no token. */
export interface PullRequest {
  forge: ForgeKind;
  /** The forge's web address, with no final slash. */
  server: string;
  /** `owner/name`, or GitLab's longer path. */
  repository: string;
  number: number;
  baseCommit: string;
  headCommit: string;
  /** Whether the head comes from another repository. */
  fork: boolean;
}

/** What a pull request remembers of a finding that was published on it. */
export const postedSchema = z.object({
  /** Its name in `inquest dismiss`. Unlike an id such as `F1`, it is the same on every machine. */
  handle: z.string(),
  fingerprint: z.string(),
  codeHash: z.string(),
  /** A hash of the first quoted line, to tell whether the file still has that line. */
  lineHash: z.string(),
  removedLine: z.boolean(),
  file: z.string(),
  /** Its line and its verdict when it was last reported. Version 0.1.0 stored neither. */
  line: z.number().optional(),
  confirmed: z.boolean().optional(),
  /** The other files that the finding involves. */
  alsoIn: z.array(z.string()).optional(),
  summary: z.string(),
  category: z.enum(CATEGORIES),
  slug: z.string(),
  /** The check that raised it with no model's help. */
  check: z.string().optional(),
  /** The commit at which it was first found to be gone. */
  fixedAt: z.string().optional(),
  /** The comments that dismissed it before its code changed. They no longer count. */
  lapsed: z.array(z.string()),
});
export type Posted = z.infer<typeof postedSchema>;
