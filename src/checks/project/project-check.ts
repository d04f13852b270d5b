// The types for a pattern check that a project defines.
import type { Severity } from "../../core/vocabulary.js";

/** What a match becomes: a finding of that severity, a lead, or only a count for `info`. */
export type Weight = Severity | "lead";

export interface Example {
  code: string;
  /** Its line in the check's file. */
  line: number;
}

/** An ast-grep rule from a `checks/` folder. */
export interface PatternCheck {
  id: string;
  /** The file that defines it, and the line of its `rule` there. */
  source: string;
  line: number;
  languages: string[];
  /** Globs for the files to scan. One that starts with `!` excludes files. */
  paths: string[];
  message: string;
  note?: string;
  weight: Weight;
  /** `rule`, and any of `constraints`, `utils` and `transform`, as ast-grep takes them. */
  matcher: Record<string, unknown>;
  examples: { valid: Example[]; invalid: Example[] };
}
