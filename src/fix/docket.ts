import type { Finding, FindingOutcome } from "../core/finding.js";
import { unique } from "../core/lists.js";
import type { Problem, Report } from "../core/report.js";
import { blocks } from "../review/report/gate.js";
import type { Success } from "./attempt.js";

/** What the user asked for. */
export interface Order {
  mode: "prove" | "fix" | "loop";
  /** Only these findings. The user's choice stands in for the arbiter's. */
  ids?: string[];
  /** With no model, only stored patches apply. */
  hasModel: boolean;
  /** Without `commands.testFile`, no fix that needs a proof can land. */
  hasTestRunner: boolean;
  /** Without the project's checks, only a fix that has a proof can be judged. */
  hasChecks: boolean;
}

/** Where the work on a run's findings stands. A script changes its own copy. */
export interface Docket {
  report: Report;
  /** The tree that the change is measured from. */
  base: string;
  /** The working tree, as last seen. */
  tree: string;
  /** The working tree, as last reviewed. */
  reviewedTree: string;
  /** The changed files, and those that fixes have added. */
  scope: string[];
  /** The fixes that stand in the working tree. */
  landed: Success[];
  /** The findings that a failed task or a missing setting left undone. The next sitting takes them up. */
  unfinished: string[];
  /** The findings that have been put to the user. */
  questions: string[];
  /** Those of the report's problems that arose in fixing. */
  faults: Problem[];
  rounds: number;
}

export const CHOICES = {
  byHand: (id: string) => `Fix it by hand, then \`inquest triage ${id} --fixed\``,
  leave: (id: string) => `Leave it: \`inquest triage ${id} --skip <reason>\``,
};

/** Why a finding is skipped for want of one of the project's commands, and the remedy. */
export function lacking(command: "testFile" | "check", id: string): string {
  const need =
    command === "testFile" ? "Its fix needs a proof" : "Only the checks can judge its fix";
  return `${need}, and commands.${command} is unset. Set it (\`inquest init\` detects it), then run \`inquest fix ${id}\``;
}

export function findingOf({ report }: Docket, id: string): Finding {
  const finding = report.findings.find((candidate) => candidate.id === id);
  if (!finding) throw new Error(`The run has no finding ${id}`);
  return finding;
}

export function amend(docket: Docket, id: string, fields: Partial<Finding>): void {
  const findings = docket.report.findings.map((finding) =>
    finding.id === id ? { ...finding, ...fields } : finding,
  );
  docket.report = { ...docket.report, findings };
}

export function settle(docket: Docket, id: string, outcome: FindingOutcome, reason: string): void {
  amend(docket, id, { outcome, outcomeReason: reason, options: undefined });
}

/** Hands a finding to the user. The first of the options is the recommended one. */
export function park(docket: Docket, id: string, reason: string, options?: string[]): void {
  const choices = options ?? [CHOICES.byHand(id), CHOICES.leave(id)];
  amend(docket, id, { outcome: "parked", outcomeReason: reason, options: choices });
  docket.questions = unique([...docket.questions, id]);
}

export function reopen(docket: Docket, id: string): void {
  amend(docket, id, { outcome: undefined, outcomeReason: undefined, options: undefined });
}

/** A model's failure is no verdict on a finding: the run is incomplete until it is tried again. */
export function leaveUnfinished(docket: Docket, ids: string[], fault: Required<Problem>): void {
  docket.unfinished = unique([...docket.unfinished, ...ids]);
  docket.faults.push(fault);
}

export function note(docket: Docket, notes: string[]): void {
  docket.report = { ...docket.report, notes: unique([...docket.report.notes, ...notes]) };
}

export function isBlocker({ report }: Docket, finding: Finding): boolean {
  return blocks(finding, report.gate.failOn);
}
