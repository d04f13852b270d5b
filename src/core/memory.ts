// The types for what is remembered between runs: the log, dismissals and proposed rules.
import { z } from "zod";
import type { IgnoreEntry } from "./config.js";
import { DECISIONS, type Finding } from "./finding.js";
import type { Identity } from "./identity.js";
import { repeats } from "./similarity.js";
import { CATEGORIES } from "./vocabulary.js";

/** The format version of a log line. Later versions must still read this one. */
export const LOG_FORMAT = 1;

const objectId = z.string().regex(/^[0-9a-f]{7,64}$/);

/** One line of the log: a review found something, or something was decided about it. */
export const logEntrySchema = z.object({
  format: z.literal(LOG_FORMAT),
  file: z.string(),
  fingerprint: z.string(),
  date: z.union([z.iso.datetime({ offset: true }), z.iso.date()]),
  event: z.enum(["found", ...DECISIONS]),
  slug: z.string(),
  line: z.number(),
  summary: z.string(),
  reason: z.string().optional(),
  category: z.enum(CATEGORIES),
  quote: z.string().optional(),
  fix: z.string().optional(),
  suggestion: z.string().optional(),
  /** The id of the check that found it, or of the rule that it breaks. */
  check: z.string().optional(),
  rule: z.string().optional(),
  codeHash: z.string(),
  /** The fingerprint that it had before its line was edited. */
  was: z.string().optional(),
  /** The slugs of the other findings on its line. */
  besides: z.array(z.string()).optional(),
  /** The other files that the finding involves. */
  alsoIn: z.array(z.string()).optional(),
  run: z.string(),
  /** The tree that the run reviewed. */
  head: z.string(),
  /** For `fixed`, the commit that claims the fix. */
  commit: objectId.optional(),
});
export type LogEntry = z.infer<typeof logEntrySchema>;

/** A user's rejection of a finding. It applies as long as the surrounding code is unchanged. */
export interface Dismissal extends Identity {
  slug: string;
  codeHash: string;
  reason: string;
  /** What was dismissed. Older snapshots lack it, and a pull request stores no line. */
  claim?: { file: string; line?: number; summary: string; alsoIn?: string[] };
  /** Its file, if the head no longer has it. The code may live on under another name. */
  goneFile?: string;
}

/** Whether a dismissal is clearly about this claim, judged by wording and not by location. */
export function isDismissalOf(
  { slug, claim }: Dismissal,
  other: Pick<Finding, "slug" | "summary">,
): boolean {
  return claim ? repeats(other, { slug, summary: claim.summary }) : slug === other.slug;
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
  /** The team's log, as the trusted revision has it. */
  shared: LogEntry[];
}

export interface NewFile {
  path: string;
  text: string;
}

interface ProposalEvidence {
  slug: string;
  /** The findings, or the dismissals, that it comes from. */
  places: { file: string; line: number; date: string; text: string }[];
}

export type Proposal =
  | (ProposalEvidence & { kind: "rule"; rule: NewFile; check?: NewFile })
  | (ProposalEvidence & { kind: "ignore"; entry: IgnoreEntry });

/** The result of `inquest learn`. */
export interface Lessons {
  /** How many distinct findings the logs hold. */
  findings: number;
  proposals: Proposal[];
  nearDuplicates: { slug: string; like: string }[];
  /** The paths that were written. */
  written: string[];
  notes: string[];
}
