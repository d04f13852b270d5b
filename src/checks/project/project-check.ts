import type { Severity } from "../../core/vocabulary.js";

/** What a match gives: a finding of that severity, a lead, or with `info` only a count. */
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
  /** Globs, of which those with `!` take paths out. */
  paths: string[];
  message: string;
  note?: string;
  weight: Weight;
  /** `rule`, and any of `constraints`, `utils` and `transform`, as ast-grep takes them. */
  matcher: Record<string, unknown>;
  examples: { valid: Example[]; invalid: Example[] };
}
