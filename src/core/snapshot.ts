// The snapshot: the frozen input of a review, which is stored with its run.
import type { Rereview } from "./baseline.js";
import type { Change, FilePatch, FileSet } from "./change.js";
import type { CheckRun, FindingHit, LeadHit } from "./check.js";
import type { ProjectConfig } from "./config.js";
import type { Anchor } from "./finding.js";
import type { ChangeMap } from "./map.js";
import type { Memory } from "./memory.js";
import type { Rulebook } from "./rules.js";
import type { ModelIdentities } from "./task.js";
import type { FailOn, Level } from "./vocabulary.js";

export interface RunSettings {
  level: Level;
  /** The level was chosen by `auto`, which also adds the passes that the change calls for. */
  auto?: true;
  failOn: FailOn;
  allowIncomplete: boolean;
  debt: boolean;
  /** Absent in a run of the checks alone. */
  model?: string;
  /** Other models, by role, angle or finder. */
  models: Record<string, string>;
  /** Lets a fast re-review notice that a model's name now means another server or script. */
  identities?: ModelIdentities;
  /** A host answers every task in one context, so verification is not independent. */
  singleContext: boolean;
  focus?: string;
  /** Models may have tests run: commands are allowed, one of them fits, and the sandbox starts. */
  runsTests?: true;
}

export interface Testing {
  /** What the existing tests showed, or why none ran. Absent if only models run tests. */
  summary?: string;
  /** For each changed file, an existing test that a new one can follow. */
  examples?: [file: string, test: string][];
}

/** A group of related patches that is small enough for a model to read carefully. */
export type Shard = FilePatch[];

/** The lines of a function that new code calls, from the line of its definition in the map. */
export interface CalleeBody {
  file: string;
  line: number;
  lines: string[];
}

/** The part of an earlier fix that the change may undo. */
export interface EarlierFix extends FilePatch {
  date: string;
  subject: string;
}

type AnchoredHit = (Omit<FindingHit, "also"> | Omit<LeadHit, "also">) & {
  anchor: Anchor;
  also: Anchor[];
  /** Set if an earlier review found it, and its check has not run since. */
  earlier?: "same-code" | "other-code";
};

/** A check that runs only on request: the existing tests, advisories or a project's command. */
export interface OptionalCheck {
  id: string;
  ran: boolean;
  /** The ids under which its results are reported. A command can have many. */
  sources: string[];
  /** The files on which it reached no result although it ran, such as a test that timed out. */
  unfinished?: string[];
  /** Set if it has blockers of an earlier review, which it did not check again. */
  carried?: boolean;
  /** The files of the earlier blockers that it has checked again or carried. */
  takenOver?: string[];
}

export interface AnchoredCheck extends Omit<CheckRun, "hits"> {
  hits: AnchoredHit[];
}

/** Everything that a review needs, as plain data. With the answers, it determines the report. */
export interface Snapshot {
  run: string;
  date: string;
  settings: RunSettings;
  config: ProjectConfig;
  change: Change;
  fileSet: FileSet;
  shards: Shard[];
  map: ChangeMap;
  callees?: CalleeBody[];
  earlierFixes?: EarlierFix[];
  checks: AnchoredCheck[];
  optionalChecks?: OptionalCheck[];
  testing?: Testing;
  rulebook: Rulebook;
  memory: Memory;
  rereview?: Rereview;
  /** In a review of fixes: a line for each finding that is not to be raised again. */
  settled?: string[];
  spec?: { source: string; text: string };
  /**
   * The files of prompts/, by path without the extension. They are stored so that upgrading Inquest
   * does not change the task keys of a run.
   */
  prompts: Record<string, string>;
  notes: string[];
}
