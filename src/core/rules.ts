// The types for a project's rules, the triggers that select them, and the selection.
import type { FileRole } from "./map.js";
import type { Angle } from "./vocabulary.js";

/** One thing that a project asks of a change. A prose file is one rule, or several if it is long. */
export interface Rule {
  id: string;
  /** The file that it comes from. */
  source: string;
  text: string;
}

export interface WrittenRule extends Rule {
  line: number;
  tokens: number;
  owner: Angle;
}

/** Matches a changed file that meets every field that is set, so `{}` matches any file. */
export interface Condition {
  roles?: FileRole[];
  paths?: string[];
  /** Matches if an added line contains any of these strings, ignoring case. */
  added?: string[];
}

/** When a group of rules applies. Any one condition or sentence is enough. */
export interface Trigger {
  conditions: Condition[];
  /** Conditions in natural language, which only the matcher can decide. */
  sentences: string[];
}

export interface ProseRule {
  file: string;
  /** Files in one folder that have the same text share the first file's rule. */
  rule: WrittenRule;
  /**
   * The rule applies only below this prefix (`packages/api/`), and its globs are relative to it.
   */
  folder: string;
  trigger: Trigger;
  importedBy?: string;
  /** Whether the file's set-up and process text was left out. */
  shortened?: boolean;
}

export interface Section {
  /** Unique in the rulebook. */
  id: string;
  name: string;
  source: string;
  hardBlockers: boolean;
  /** Absent where the checklist does not say, which leaves it to the matcher. */
  trigger?: Trigger;
  rules: WrittenRule[];
}

/** The rules for one kind of change. */
export interface CriticalPath {
  /** Unique in the rulebook. */
  id: string;
  source: string;
  primary: Trigger;
  secondary: Trigger;
  exclude: Trigger;
  rules: WrittenRule[];
  /** The ids of the sections that it replaces. */
  covers: string[];
}

/** Something wrong in a settings or rule file. */
export interface SettingProblem {
  file: string;
  line: number;
  message: string;
}

/** All the rules of a repository, before selection. */
export interface Rulebook {
  /** Outer folders first. A file that two others import is here twice. */
  prose: ProseRule[];
  sections: Section[];
  paths: CriticalPath[];
  /** The full text of each file that was read. A personal file has its name in brackets. */
  files: { name: string; text: string }[];
  /** Places where a file may not mean what its author intended. Its rules are still loaded. */
  warnings: SettingProblem[];
}

export interface SelectedRule extends Rule {
  /** Why it was selected, including the file that triggered it. */
  because: string;
  hardBlocker: boolean;
  owner: Angle;
  /** The changed files that it governs. Absent when it governs them all. */
  files?: string[];
}

export interface RuleSelection {
  selected: SelectedRule[];
  /** Paths and sections whose natural-language triggers were not decided, for lack of a model. */
  undecided: { id: string; source: string; because: string }[];
  total: number;
  tokens: { selected: number; all: number };
  /** For the report, such as that the matcher failed and everything was loaded. */
  notes: string[];
}

/** Hyphens that word processors put in place of the plain one. */
const FANCY_HYPHEN = /[\u2010-\u2013]/g;

export const NUMBERED_ID = /^[a-z][a-z\d-]*-\d+[a-z]?$/i;

/** Numbered ids are upper case, however they were written. Any other id is left as it is. */
export function normaliseRuleId(written: string): string {
  const id = written.replace(FANCY_HYPHEN, "-");
  return NUMBERED_ID.test(id) ? id.toUpperCase() : id;
}
