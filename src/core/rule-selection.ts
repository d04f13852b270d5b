import type { Rule } from "./rulebook.js";
import type { Angle } from "./vocabulary.js";

export interface SelectedRule extends Rule {
  /** The cause of its loading, with the file that called for it. */
  because: string;
  hardBlocker: boolean;
  owner: Angle;
  /** The changed files that it governs. Absent when it governs them all. */
  files?: string[];
}

export interface RuleSelection {
  selected: SelectedRule[];
  /** Paths and sections whose English triggers no model was there to decide. */
  undecided: { id: string; source: string; because: string }[];
  total: number;
  tokens: { selected: number; all: number };
  /** For the report, such as that the matcher failed and everything was loaded. */
  notes: string[];
}
