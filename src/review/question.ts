// Answers a question about a finished review with one finder, and verifies its findings.
import type { Dropped, Finding } from "../core/finding.js";
import { isRestatement } from "../core/identity.js";
import type { Report } from "../core/report.js";
import type { Shard, Snapshot } from "../core/snapshot.js";
import type { Answers, Ask, Task } from "../core/task.js";
import { sumOf } from "../support/lists.js";
import { paragraphs } from "../support/text.js";
import { shardPrefix } from "./briefs/context.js";
import { finderInstructions } from "./briefs/finder.js";
import { fence, prompt } from "./briefs/text.js";
import { type Candidate, type DropReason, partitionCandidates } from "./candidate.js";
import { filterCandidates } from "./find/filter.js";
import { withFirstAttempt } from "./find/pass.js";
import { followUp } from "./plan/assignment.js";
import { pathsOf } from "./plan/shard-facts.js";
import { appendFindings } from "./report/amend.js";
import { rankFindings } from "./report/findings.js";
import { applyGate } from "./report/gate.js";
import { unplacedBlockers } from "./report/problems.js";
import { candidateCounts } from "./report/report.js";
import { createTaskQueue } from "./task-queue.js";
import { applyDismissals } from "./verify/dismissals.js";
import { verify } from "./verify/verify.js";

const PASS_NAME = "ask";
const MAX_FINDINGS = 4;

export interface Question {
  text: string;
  /** The findings that it is about, in words that a model or the repository wrote. */
  subject?: string;
  date: string;
}

/** What a question adds to a report. */
export interface FollowUp {
  question: Question;
  reply: string;
  findings: Finding[];
  dropped: Dropped[];
  candidates: number;
  merged: number;
}

type QuestionResult = { followUp: FollowUp } | { failure: string };

/** Like `advance`, this replays from the start over the answers so far. */
export function advanceQuestion(
  reviewed: Snapshot,
  report: Report,
  question: Question,
  answers: Answers,
): { tasks: Task[] } | QuestionResult {
  // Level `inline` has no verifier, but the findings from a question are always verified.
  const { level } = reviewed.settings;
  const settings = { ...reviewed.settings, level: level === "inline" ? "low" : level };
  const snapshot = { ...reviewed, settings };
  const queue = createTaskQueue(snapshot, answers);
  return runQuestion(snapshot, queue.ask, report, question) ?? { tasks: queue.runnable() };
}

/** New findings take the next ids, and the earlier ones keep theirs. */
export function withFollowUp(
  { rereview }: Snapshot,
  report: Report,
  { question, reply, ...added }: FollowUp,
): Report {
  const { report: extended, appended } = appendFindings(report, added, rereview?.ids?.last);
  const ids = appended.map(({ id }) => id);
  const row = { date: question.date, question: question.text, reply, findings: ids };
  const blockersFirst = (a: Finding, b: Finding): number => Number(b.blocking) - Number(a.blocking);
  return applyGate({
    ...extended,
    findings: extended.findings.toSorted(blockersFirst),
    followUps: [...(report.followUps ?? []), row],
  });
}

function runQuestion(
  snapshot: Snapshot,
  ask: Ask,
  report: Report,
  question: Question,
): QuestionResult | undefined {
  const shard = nearestShard(snapshot, report, `${question.subject ?? ""}\n${question.text}`);
  const assignment = followUp(PASS_NAME, shard, jobOf(snapshot, report, question), MAX_FINDINGS);
  // A reply is not a review of the files, so the finder need not account for any.
  const settled = ask({
    role: "finder",
    name: PASS_NAME,
    prefix: shardPrefix(snapshot, shard),
    instructions: finderInstructions(snapshot, assignment),
    expected: {},
    browses: true,
  });
  if (!settled) return undefined;
  if (!settled.ok) return { failure: settled.reason };

  const pass = {
    ...assignment,
    result: withFirstAttempt(settled.result, settled.beforeCorrection),
  };
  const filtered = filterCandidates(snapshot, [pass]);
  const fresh = partitionCandidates(filtered.kept, (candidate) =>
    alreadyReported(candidate, report),
  );
  const dropped = [...filtered.dropped, ...fresh.dropped];
  const problems = unplacedBlockers(snapshot, pass);
  const verified = verify(snapshot, ask, fresh.kept, { kept: [], dropped, problems });
  const checked = verified && applyDismissals(snapshot, ask, verified);
  if (!checked) return undefined;
  const [problem] = checked.problems;
  if (problem) return { failure: `its findings could not be verified: ${problem.message}` };

  const reply = settled.result.reply?.trim() || "The model gave no reply in words.";
  const findings = rankFindings(snapshot, checked.kept);
  return { followUp: { question, reply, findings, ...candidateCounts(checked) } };
}

function jobOf(
  snapshot: Snapshot,
  { findings, followUps = [] }: Report,
  { text, subject }: Question,
): string {
  const known = findings.map(({ id, file, line, summary, impact }) => {
    return `${id} ${file}:${line} ${summary}. ${impact}`;
  });
  const earlier = followUps.map(({ question, reply }) => `Q: ${question}\nA: ${reply}`);
  return paragraphs(
    prompt(snapshot, "passes/question"),
    fence("the review's findings", known.join("\n") || "None."),
    earlier.length > 0 && fence("earlier questions", earlier.join("\n")),
    subject && fence("the findings that the question is about", subject),
    `The question: ${text}`,
  );
}

/**
 * The shard that has most of the files that the question names, directly or through a finding's id.
 */
function nearestShard({ shards }: Snapshot, { findings }: Report, question: string): Shard {
  const ids = new Set(question.toUpperCase().match(/\bF\d+\b/g));
  const cited = findings.filter(({ id }) => ids.has(id)).map(({ file }) => file);
  const weightOf = (path: string): number =>
    Number(cited.includes(path) || question.includes(path)) * 2 +
    Number(question.includes(path.slice(path.lastIndexOf("/") + 1)));
  const scoreOf = (shard: Shard): number => sumOf(pathsOf(shard), weightOf);
  return shards.toSorted((a, b) => scoreOf(b) - scoreOf(a))[0] ?? [];
}

function alreadyReported(candidate: Candidate, { findings }: Report): DropReason | undefined {
  const known = findings.find((finding) => isRestatement(candidate, finding));
  return known && { by: "scope", reason: `The review has it already, as ${known.id}` };
}
