import type { FileRole } from "./map.js";
import type { Angle } from "./vocabulary.js";

/** One thing that a project asks of a change. A prose file counts as one rule. */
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

/** Holds for a changed file that meets every part that is set, so `{}` holds for any file. */
export interface Condition {
  roles?: FileRole[];
  paths?: string[];
  /** Any of these, in any letter case, within an added line. */
  added?: string[];
}

/** What calls for some rules. Any one condition or sentence is enough. */
export interface Trigger {
  conditions: Condition[];
  /** In English, so only the matcher can decide them. */
  sentences: string[];
}

export interface ProseRule {
  file: string;
  /** Files of one folder with the same text share the rule of the first. */
  rule: WrittenRule;
  /** It governs only files below this prefix (`packages/api/`), which its globs leave out. */
  folder: string;
  trigger: Trigger;
  importedBy?: string;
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
  /** The ids of the sections that it stands in for. */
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
  /** Every file that was read, whole. A personal one is in no tree, so its name is in brackets. */
  files: { name: string; text: string }[];
  /** Where a file may not mean what its author thinks. None of them costs a rule. */
  warnings: SettingProblem[];
}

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

/** Hyphens that word processors put in place of the plain one. */
export const FANCY_HYPHEN = /[\u2010-\u2013]/g;

export const NUMBERED_ID = /^[a-z][a-z\d-]*-\d+[a-z]?$/i;

/** Numbered ids are upper case, however they were written. Any other id is left as it is. */
export function tidyRuleId(written: string): string {
  const id = written.replace(FANCY_HYPHEN, "-");
  return NUMBERED_ID.test(id) ? id.toUpperCase() : id;
}
