import type { Finding } from "./finding.js";
import type { Category } from "./vocabulary.js";

/** A person's "not this one". It holds while the code around the place is unchanged. */
export interface Dismissal {
  fingerprint: string;
  codeHash: string;
  category: Category;
  reason: string;
}

/** A confirmed finding from another head, for the history angle to check again. */
export interface PastFinding extends Pick<Finding, "file" | "line" | "summary" | "slug"> {
  date: string;
  /** A commit that claims to fix it. Set only if that commit is an ancestor of the head. */
  fixedBy?: string;
}

/** What earlier runs and people's decisions say about this change. */
export interface Memory {
  dismissals: Dismissal[];
  past: PastFinding[];
  /** Notes from `docs/solutions/` that bear on the change. */
  solutions: { path: string; text: string }[];
}
