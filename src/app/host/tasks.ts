// A host's tasks: writes their briefs, accepts their answers, and lets agents read their code.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { z } from "zod";
import type { Invocation } from "../../core/options.js";
import {
  type AnswerSpec,
  correctionKey,
  HOST_MODEL,
  type ReplyBody,
  type Task,
} from "../../core/task.js";
import { describeTestRun, type RunRequest } from "../../core/run-tool.js";
import { NO_USAGE } from "../../core/usage.js";
import type { Role } from "../../core/vocabulary.js";
import { BROWSING_TOOLS, fit, MAX_RESULT_LENGTH, RESULT_LIMITS } from "../../models/browsing.js";
import { findJson } from "../../models/find-json.js";
import { isMechanicalPass } from "../../review/plan/levels.js";
import { ANSWER_TOO_LARGE, submit } from "../../run/driver.js";
import { withModelTests } from "../../run/testing/model-tests.js";
import { browsableCode } from "../../run/trees/browsable.js";
import { readAnswer } from "../../store/answers.js";
import { readJson, writeJson, writeText } from "../../store/files.js";
import {
  type ActiveRun,
  loadSnapshot,
  openRepoContext,
  openRun,
  type Run,
} from "../../store/runs.js";
import { UsageError } from "../../support/errors.js";
import { LIMITS } from "../../core/limits.js";
import { hostBrief } from "./brief.js";

export interface HostTask {
  id: string;
  role: Role;
  name: string;
  /** The path of a file that holds all that a fresh agent needs, or says where to find it. */
  brief: string;
  suitsCheaperModel: boolean;
}

/** An agent's reply as text, or the reason why the host gives the task up. */
export type Submission = { answer: string } | { fail: string };

interface Receipt {
  task: string;
  accepted: boolean;
  faults: string[];
  correctionLeft: boolean;
}

interface HostCodeTool {
  name: string;
  description: string;
  parameters: z.ZodObject;
  browse(where: Invocation, taskId: string, input: unknown): Promise<string>;
}

const HOST_TASK_ID = /^(?<run>[\w-]+)\.(?<task>[0-9a-f]{10})$/;

export async function writeHostTasks(
  run: ActiveRun,
  tasks: Task[],
  checkout: string,
): Promise<HostTask[]> {
  const written: HostTask[] = [];
  for (const task of tasks) {
    const { id, role, name, expected, trees, renames, runsTests } = task;
    const suitsCheaperModel = isRoutine(run, task);
    const short = shortId(id);
    const address = { id: `${run.id}.${short}`, brief: pathOf(run, `${short}.md`) };
    const spec: AnswerSpec = { id, key: id, role, expected, trees, renames, runsTests };
    await writeJson(pathOf(run, `${short}.json`), spec);
    await writeText(address.brief, await hostBrief(run, task, address, checkout));
    written.push({ id: address.id, role, name, brief: address.brief, suitsCheaperModel });
  }
  return written;
}

/** Sorting rules and looking for clean-ups are routine. Judging a rule or a lead is not. */
function isRoutine({ snapshot }: ActiveRun, { role, name, expected }: Task): boolean {
  if (role !== "finder") return role === "matcher";
  const judges = expected.rules.length > 0 || expected.leads.length > 0;
  return !judges && isMechanicalPass(snapshot.settings.level, name);
}

async function openHostTask(
  where: Partial<Invocation>,
  taskId: string,
): Promise<{ run: Run; spec: AnswerSpec }> {
  const ids = HOST_TASK_ID.exec(taskId)?.groups;
  const run = ids && (await openRun(await openRepoContext(where), ids.run));
  const spec = run && (await readJson<AnswerSpec>(pathOf(run, `${ids.task}.json`)));
  if (spec) return { run, spec };
  throw new UsageError(`There is no task ${taskId}.`, "Use an id that `inquest host next` lists.");
}

/** Returns a brief's text, for a host that cannot open its file. */
export async function readBrief(where: Partial<Invocation>, taskId: string): Promise<string> {
  const { run, spec } = await openHostTask(where, taskId);
  return readFile(pathOf(run, `${shortId(spec.id)}.md`), "utf8");
}

function shortId(id: string): string {
  return id.slice(0, 10);
}

function pathOf({ directory }: Run, name: string): string {
  return join(directory, "tasks", name);
}

/** Submits an answer. It takes no lock, so many can run at once. */
export async function hostSubmit(
  where: Partial<Invocation>,
  taskId: string,
  submission: Submission,
): Promise<Receipt> {
  const { run, spec } = await openHostTask(where, taskId);
  const isCorrection = (await readAnswer(run, spec.id))?.status === "rejected";
  const key = isCorrection ? correctionKey(spec.id) : spec.id;
  const reply = { ...replyOf(submission), model: HOST_MODEL, usage: NO_USAGE };
  const outcome = await withModelTests(run, (tests) => submit(run, { ...spec, key }, reply, tests));
  if (!outcome) {
    throw new UsageError(
      `Task ${taskId} has ended already.`,
      "`inquest host next` lists the open tasks.",
    );
  }

  const faults = outcome.status === "rejected" ? outcome.faults : [];
  return {
    task: taskId,
    accepted: faults.length === 0,
    faults,
    correctionLeft: faults.length > 0 && !isCorrection,
  };
}

/** Runs a test that an agent wrote for a task, and says how it went. */
export async function hostRun(
  where: Partial<Invocation>,
  taskId: string,
  request: RunRequest,
): Promise<string> {
  const { run, spec } = await openHostTask(where, taskId);
  if (spec.runsTests) {
    return describeTestRun(await withModelTests(run, (tests) => tests.run(spec.trees, request)));
  }
  const summary = (await loadSnapshot(run)).snapshot.testing?.summary;
  throw new UsageError(
    `Task ${taskId} cannot run tests${summary ? ` (${summary})` : ""}.`,
    "Answer it by reading the code.",
  );
}

function replyOf(submission: Submission): ReplyBody {
  if ("fail" in submission) {
    return { kind: "failed", reason: `the host gave it up: ${submission.fail}` };
  }
  if (Buffer.byteLength(submission.answer) > LIMITS.answerBytes) {
    throw new UsageError(`Nothing was stored: ${ANSWER_TOO_LARGE}.`, "Send only the JSON answer.");
  }
  return { kind: "answer", value: findJson(submission.answer) };
}

/** The code-reading tools of API models, for a host that cannot open the checkout. */
export const HOST_CODE_TOOLS: HostCodeTool[] = [...BROWSING_TOOLS].map(([name, tool]) => ({
  name,
  description: `${tool.description} ${RESULT_LIMITS}`,
  parameters: tool.parameters,
  async browse(where, taskId, input) {
    const { run, spec } = await openHostTask(where, taskId);
    const code = browsableCode(await loadSnapshot(run), spec.trees);
    return fit(await tool.run(input, code), MAX_RESULT_LENGTH);
  },
}));
