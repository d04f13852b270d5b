// The state of a fix session, the helpers that update it, and the types of a batch of fixes.
import type { FileEdit, FixerAnswer } from "../../core/answers.js";
import type { Finding, FindingOutcome, Proof } from "../../core/finding.js";
import { isProsePath } from "../../core/path-kinds.js";
import type { Problem, Report } from "../../core/report.js";
import { blocks } from "../../review/report/gate.js";
import { unique } from "../../support/lists.js";

/** What the user asked for. */
export interface FixRequest {
  mode: "prove" | "fix" | "loop";
  /**
   * Limits the request to these findings. The user has chosen them, so the arbiter is not asked.
   */
  ids?: string[];
  /** Without a model, only stored patches can be applied. */
  hasModel: boolean;
  /** Without `commands.testFile`, no fix that needs a proof can be applied. */
  hasTestRunner: boolean;
  /** Without the project's checks, only a fix that has a proof can be judged. */
  hasChecks: boolean;
  /** Keeps the proof of every fix as a test, whatever the arbiter says. */
  keepTests?: boolean;
  /** The user has seen the parked patches of `ids`, and wants them applied. */
  widen?: boolean;
}

/** The progress of fixing a run's findings. It is stored, and the workflow mutates its own copy. */
export interface FixState {
  report: Report;
  /** The highest number that earlier reviews of the branch have given to a finding. */
  lastId?: number;
  /** The tree that the change is measured from. */
  base: string;
  /** The working tree, as last seen. */
  tree: string;
  /** The working tree, as last reviewed. */
  reviewedTree: string;
  /** The changed files, and those that fixes have added. */
  scope: string[];
  /** The fixes that are currently applied to the working tree. */
  landed: AppliedFix[];
  /**
   * The findings left undone by a failed task or a missing setting. The next session tries them
   * again.
   */
  unfinished: string[];
  /** The findings that the user has been asked to decide on. */
  questions: string[];
  /** The problems, such as failed tasks, that arose during fixing. */
  faults: Problem[];
  rounds: number;
}

/** A fix that has been proposed, but not yet tried. */
export interface ProposedFix {
  finding: Finding;
  edits: FileEdit[];
  proof?: FixerAnswer["proof"];
  keepProof: boolean;
  /** The proof is the test that reproduced the finding. If it is empty, the project has it. */
  reusesTest?: boolean;
  /** The user has allowed these edits to cross the boundary. */
  widened?: boolean;
}

/** A set of changes that is made to the working tree completely or not at all. */
export type Batch = { tree: string; scope: string[] } & (
  | { purpose: "fix" | "prove"; attempts: ProposedFix[] }
  | { purpose: "back-out"; id: string }
);

/** The fixer may do better once it is told what went wrong. */
export const RETRYABLE = "mendable";
/** An earlier fix of the batch changed the same code. */
export const CONFLICTED = "overtaken";

/** Why a fix was not applied. These values are stored in a session's log. */
export type FixFailureKind =
  /** The fix edits outside the change or weakens a check, so the user must decide. */
  | "out-of-bounds"
  /** Another try would not help. */
  | "refused"
  /** A command is unset or does not start. The next session tries again. */
  | "no-command"
  | "broke-checks"
  | typeof RETRYABLE
  | typeof CONFLICTED;

export interface FixRejection {
  failure: FixFailureKind;
  reason: string;
  /** The edits as a diff, if they fit their files and the user may still want them. */
  patch?: string;
}

export interface AppliedFix {
  id: string;
  files: string[];
  patch: string;
  proof?: Proof;
  /** The fixes that made its proof pass, so that it needed no edit of its own. */
  curedBy?: string[];
}

export interface FailedFix extends FixRejection {
  id: string;
  /** What the proof or the checks printed. */
  output?: string;
}

export interface BatchResult {
  /** The id of the working tree after the batch. */
  tree: string;
  passed: AppliedFix[];
  failed: FailedFix[];
  notes: string[];
}

/** The fields of a finding that no fix has been tried for. */
export const NO_OUTCOME = {
  outcome: undefined,
  outcomeReason: undefined,
  options: undefined,
  parkedFix: undefined,
};

export const CHOICES = {
  byHand: (id: string) => `Fix it by hand, then \`inquest triage ${id} --fixed\``,
  leave: (id: string) => `Leave it: \`inquest triage ${id} --skip <reason>\``,
};

/** The reason and the remedy for a finding that is skipped because a project command is unset. */
export function missingCommandReason(command: "testFile" | "check", id: string): string {
  const effect =
    command === "testFile" ? "Its fix needs a proof" : "Only the checks can judge its fix";
  return `${effect}, and commands.${command} is unset for its files. Set it (\`inquest init\` detects it), then run \`inquest fix ${id}\``;
}

export function findingOf({ report }: FixState, id: string): Finding {
  const finding = report.findings.find((candidate) => candidate.id === id);
  if (!finding) throw new Error(`The run has no finding ${id}`);
  return finding;
}

export function updateFinding(state: FixState, id: string, fields: Partial<Finding>): void {
  const findings = state.report.findings.map((finding) =>
    finding.id === id ? { ...finding, ...fields } : finding,
  );
  state.report = { ...state.report, findings };
}

export function setOutcome(
  state: FixState,
  id: string,
  outcome: FindingOutcome,
  reason: string,
): void {
  updateFinding(state, id, { ...NO_OUTCOME, outcome, outcomeReason: reason });
}

/** Hands a finding to the user. The first of the options is the recommended one. */
export function park(state: FixState, id: string, reason: string, options?: string[]): void {
  const choices = options ?? [CHOICES.byHand(id), CHOICES.leave(id)];
  setOutcome(state, id, "parked", reason);
  updateFinding(state, id, { options: choices });
  state.questions = unique([...state.questions, id]);
}

export function reopen(state: FixState, id: string): void {
  updateFinding(state, id, NO_OUTCOME);
}

/**
 * A failed model task says nothing about a finding, so the run is incomplete until it is retried.
 */
export function leaveUnfinished(state: FixState, ids: string[], problem: Required<Problem>): void {
  state.unfinished = unique([...state.unfinished, ...ids]);
  state.faults.push(problem);
}

export function addNotes(state: FixState, notes: string[]): void {
  state.report = { ...state.report, notes: unique([...state.report.notes, ...notes]) };
}

export function isBlocker({ report }: FixState, finding: Finding): boolean {
  return blocks(finding, report.gate.failOn);
}

/** Whether a finding says that running code is wrong, so that a test can show it. */
export function isProvable({ category, file }: Pick<Finding, "category" | "file">): boolean {
  return ["correctness", "security", "spec"].includes(category) && !isProsePath(file);
}

/** The test that reproduced a finding during the review, which its fix must make pass. */
export function reproducingTest({ proof }: Finding): FixerAnswer["proof"] {
  const isFromReview = proof?.reproduced && proof.edits === undefined;
  return isFromReview && proof.testFile ? { file: proof.testFile, content: proof.test } : undefined;
}
