// A question about a finished review: one finder answers it, and what it finds is verified.
import type { Dropped, Finding } from "../core/finding.js";
import type { Report } from "../core/report.js";
import { isWordedAlike } from "../core/similarity.js";
import type { Shard, Snapshot } from "../core/snapshot.js";
import type { Answers, Ask, Task } from "../core/task.js";
import { sumOf } from "../support/lists.js";
import { paragraphs } from "../support/text.js";
import { shardPrefix } from "./briefs/context.js";
import { finderInstructions } from "./briefs/finder.js";
import { fence, prompt } from "./briefs/text.js";
import { type Candidate, type DropReason, partitionCandidates } from "./candidate.js";
import { withFirstAttempt } from "./find/pass.js";
import { filterCandidates } from "./find/screen.js";
import { followUp } from "./plan/assignment.js";
import { pathsOf } from "./plan/shard-facts.js";
import { appendFindings } from "./report/amend.js";
import { rankFindings } from "./report/findings.js";
import { applyGate } from "./report/gate.js";
import { funnelOf } from "./report/report.js";
import { unplacedBlockers } from "./report/rows.js";
import { createTaskQueue } from "./task-queue.js";
import { applyDismissals } from "./verify/dismissals.js";
import { verify } from "./verify/verify.js";

const NAME = "ask";
const CAP = 4;

export interface Question {
  text: string;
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

type End = { followUp: FollowUp } | { failure: string };

/** Like `advance`: run from the top over the answers so far. */
export function advanceQuestion(
  reviewed: Snapshot,
  report: Report,
  question: Question,
  answers: Answers,
): { tasks: Task[] } | End {
  // Level `inline` has no verifier, and a question's findings always get one.
  const { level } = reviewed.settings;
  const settings = { ...reviewed.settings, level: level === "inline" ? "low" : level };
  const snapshot = { ...reviewed, settings };
  const queue = createTaskQueue(snapshot, answers);
  return conduct(snapshot, queue.ask, report, question) ?? { tasks: queue.runnable() };
}

/** New findings take the next ids, and the earlier ones keep theirs. */
export function withFollowUp(report: Report, { question, reply, ...added }: FollowUp): Report {
  const { report: extended, appended } = appendFindings(report, added);
  const ids = appended.map(({ id }) => id);
  const row = { date: question.date, question: question.text, reply, findings: ids };
  const blockersFirst = (a: Finding, b: Finding): number => Number(b.blocking) - Number(a.blocking);
  return applyGate({
    ...extended,
    findings: extended.findings.toSorted(blockersFirst),
    followUps: [...(report.followUps ?? []), row],
  });
}

function conduct(
  snapshot: Snapshot,
  ask: Ask,
  report: Report,
  question: Question,
): End | undefined {
  const shard = nearestShard(snapshot, report, question.text);
  const assignment = followUp(NAME, shard, jobOf(snapshot, report, question), CAP);
  // A reply is not a reading of the files, so it accounts for none.
  const settled = ask({
    role: "finder",
    name: NAME,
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
  const screened = filterCandidates(snapshot, [pass]);
  const fresh = partitionCandidates(screened.kept, (candidate) => repetition(candidate, report));
  const dropped = [...screened.dropped, ...fresh.dropped];
  const problems = unplacedBlockers(snapshot, pass);
  const verified = verify(snapshot, ask, fresh.kept, { standing: [], dropped, problems });
  const docket = verified && applyDismissals(snapshot, ask, verified);
  if (!docket) return undefined;
  const [problem] = docket.problems;
  if (problem) return { failure: `its findings could not be verified: ${problem.message}` };

  const reply = settled.result.reply?.trim() || "The model gave no reply in words.";
  const findings = rankFindings(snapshot, docket.standing);
  return { followUp: { question, reply, findings, ...funnelOf(docket) } };
}

function jobOf(
  snapshot: Snapshot,
  { findings, followUps = [] }: Report,
  { text }: Question,
): string {
  const known = findings.map(({ id, file, line, summary, impact }) => {
    return `${id} ${file}:${line} ${summary}. ${impact}`;
  });
  const earlier = followUps.map(({ question, reply }) => `Q: ${question}\nA: ${reply}`);
  return paragraphs(
    prompt(snapshot, "passes/question"),
    fence("the review's findings", known.join("\n") || "None."),
    earlier.length > 0 && fence("earlier questions", earlier.join("\n")),
    `The question: ${text}`,
  );
}

/** The shard with most of the files that the question names, itself or through a finding's id. */
function nearestShard({ shards }: Snapshot, { findings }: Report, question: string): Shard {
  const ids = new Set(question.toUpperCase().match(/\bF\d+\b/g));
  const cited = findings.filter(({ id }) => ids.has(id)).map(({ file }) => file);
  const weightOf = (path: string): number =>
    Number(cited.includes(path) || question.includes(path)) * 2 +
    Number(question.includes(path.slice(path.lastIndexOf("/") + 1)));
  const scoreOf = (shard: Shard): number => sumOf(pathsOf(shard), weightOf);
  return shards.toSorted((a, b) => scoreOf(b) - scoreOf(a))[0] ?? [];
}

function repetition(candidate: Candidate, { findings }: Report): DropReason | undefined {
  const known = findings
    .filter(({ fingerprint }) => fingerprint === candidate.anchor.fingerprint)
    .find((finding) => isWordedAlike(finding, candidate));
  return known && { by: "scope", reason: `The review has it already, as ${known.id}` };
}
