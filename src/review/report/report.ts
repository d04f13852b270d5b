// Assembles the report from the results of a review's stages.
import type { CheckRow, Problem, Report } from "../../core/report.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { Answers } from "../../core/task.js";
import { compareText, sumOf, unique } from "../../support/lists.js";
import type { VerifiedCandidates } from "../candidate.js";
import { overviewIn } from "../overview.js";
import type { StageResults } from "../stage-results.js";
import { fileRows, passRows } from "./coverage.js";
import { cutShortNotes } from "./cut-short.js";
import { debtOf } from "./debt.js";
import { rankFindings } from "./findings.js";
import { applyGate } from "./gate.js";
import { levelReason } from "./level-reason.js";
import { problemsOf } from "./problems.js";
import { leadRows, ruleRows } from "./rules-and-leads.js";
import { untestedNotes } from "./untested.js";
import { testsLine } from "./tests.js";
import { usageOf } from "./usage.js";

export function buildReport(snapshot: Snapshot, results: StageResults, answers: Answers): Report {
  const { settings, rereview } = snapshot;
  const { passes, fixed } = results;
  const files = fileRows(snapshot, passes);
  const rules = ruleRows(snapshot, results);
  const leads = leadRows(snapshot, results);
  const problems = problemsOf(snapshot, results, { files, rules, leads });
  const findings = rankFindings(snapshot, results.kept);
  return applyGate({
    schemaVersion: 1,
    run: snapshot.run,
    date: snapshot.date,
    status: statusOf(snapshot, problems),
    blockers: 0,
    exitCode: 0,
    gate: gateOf(snapshot, answers),
    scope: scopeOf(snapshot),
    level: settings.level,
    levelReason: levelReason(snapshot, passes),
    model: settings.model,
    overview: overviewIn(passes),
    findings,
    ...candidateCounts(results),
    files,
    rules,
    checks: checkRows(snapshot),
    tests: testsLine(snapshot, findings),
    leads,
    passes: passRows(snapshot, results),
    problems,
    notes: [...notesOf(snapshot, results, answers), ...untestedNotes(snapshot)],
    usage: usageOf(answers),
    map: snapshot.map,
    peers: passes.flatMap(({ result }) => result?.peers ?? []),
    predicates: passes.flatMap(({ result }) => result?.predicates ?? []),
    gaps: results.gaps,
    advisor: results.advice.given,
    rereview: rereview && {
      mode: rereview.mode,
      earlierRun: rereview.earlierRun,
      reason: rereview.reason,
      fixed,
    },
    debt: settings.debt ? debtOf(snapshot, findings) : undefined,
  });
}

function statusOf({ fileSet, checks, settings }: Snapshot, problems: Problem[]): Report["status"] {
  if (problems.length > 0) return "incomplete";
  const hasFiles = fileSet.reviewed.length + fileSet.skipped.length > 0;
  if (!hasFiles && checks.every(({ hits }) => hits.length === 0)) return "empty";
  return settings.model ? "complete" : "checks-only";
}

function gateOf({ settings, fileSet }: Snapshot, answers: Answers): Report["gate"] {
  return {
    failOn: settings.failOn,
    allowIncomplete: settings.allowIncomplete,
    exclusionsBroken: fileSet.broken !== undefined,
    tasksAnswered: [...answers.values()].filter(({ status }) => status === "answered").length,
  };
}

function scopeOf({ change }: Snapshot): Report["scope"] {
  const { kind, description, branch, leftOut, trees } = change;
  const head = change.uncommitted ? trees.new : (change.headCommit ?? trees.new);
  return { kind, base: change.baseCommit ?? trees.old, head, description, branch, leftOut };
}

export function candidateCounts({
  kept,
  dropped,
}: VerifiedCandidates): Pick<Report, "candidates" | "merged" | "dropped"> {
  const leaders = [...kept, ...dropped.flatMap(({ candidate }) => candidate ?? [])];
  const merged = sumOf(leaders, (leader) => leader.merged.length);
  const rows = dropped.map(({ candidate: _, ...row }) => row);
  return { candidates: kept.length + merged + dropped.length, merged, dropped: rows };
}

function checkRows({ checks, settings }: Snapshot): CheckRow[] {
  return checks.map(({ id, title, status, detail }) => {
    return { id, title, status: settings.debt && status === "info" ? "warn" : status, detail };
  });
}

function notesOf(
  { notes, settings }: Snapshot,
  { rules }: StageResults,
  answers: Answers,
): string[] {
  const named = [settings.model, ...Object.values(settings.models)];
  const fallbacks = unique([...answers.values()].map(({ model }) => model)).filter(
    (model) => !named.includes(model),
  );
  return [
    ...notes,
    ...rules.notes,
    ...cutShortNotes(answers),
    ...fallbacks
      .sort(compareText)
      .map((model) => `The fallback model ${model} took over some tasks.`),
    ...(settings.singleContext
      ? ["One context answered every task, so verification was not independent."]
      : []),
  ];
}
