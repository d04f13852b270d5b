// Sends a run's tasks to the models or the cache, and validates and stores each answer.
import { defaultEffort } from "../core/effort.js";
import type { TaskState } from "../core/options.js";
import { emitWarning } from "../core/progress.js";
import {
  type AnswerSpec,
  correctionKey,
  type Job,
  type ModelIdentities,
  type Outcome,
  type OutcomeBody,
  type Reply,
  type ReplyBody,
  type Task,
} from "../core/task.js";
import { type Amount, type Estimate, NO_USAGE, type Usage } from "../core/usage.js";
import { checkAnswer } from "../review/answers/roles.js";
import { answerSizeError, tidy } from "../review/answers/tidy.js";
import { readCached, writeAnswer, writeCached } from "../store/answers.js";
import type { ActiveRun, Run } from "../store/runs.js";
import { hash } from "../support/hash.js";
import { LIMITS, megabytes } from "../core/limits.js";
import type { ConnectedModels } from "./connect-models.js";
import { ModelTests } from "./testing/model-tests.js";
import { browsableCode } from "./trees/browsable.js";
import { AgentCheckouts } from "./trees/checkout.js";
import { maskForRun } from "./trees/mask.js";
import { loadCited } from "./trees/cited.js";
import { budgetWarning, effortOf, planWork } from "./work-plan.js";

/**
 * Calls `step` and has the models answer its tasks, until `step` returns a result instead.
 * `lookAhead` names the tasks that will follow the pending ones, so that budget is kept for them.
 */
export async function drive<End extends object>(
  run: ActiveRun,
  models: ConnectedModels | undefined,
  step: () => Promise<{ tasks: Task[] } | End>,
  lookAhead?: (pending: Task[]) => Promise<Task[]>,
): Promise<End> {
  const checkouts = new AgentCheckouts(run);
  const tests = new ModelTests(run);
  const jobOf = jobFactory(run, checkouts, tests);
  try {
    let isEstimated = false;
    for (let current = await step(); ; current = await step()) {
      run.invocation.signal?.throwIfAborted();
      if (!("tasks" in current)) return current;
      if (!models) throw new Error("There are tasks in a run with no model");

      const unanswered = await serveFromCache(run, current.tasks, models);
      if (unanswered.length === 0) continue;
      const later = (await lookAhead?.(unanswered)) ?? [];
      const estimate = await models.plan(planWork(run.snapshot, models.efforts, unanswered, later));
      // A matcher alone costs too little to be worth an estimate.
      if (!isEstimated && [...unanswered, ...later].some(({ role }) => role !== "matcher")) {
        reportEstimate(run, estimate, models.budget);
        isEstimated = true;
      }
      await allOrFirstError(
        unanswered.map((task) => answer(run, models, task, jobOf(task), tests)),
      );
    }
  } finally {
    await Promise.all([checkouts.removeAll(), tests.close()]);
  }
}

/** Looks up the tasks in the answer cache, unless the cache is turned off. */
export async function cachedAnswers(
  run: ActiveRun,
  tasks: readonly Task[],
  { identities, readsCache }: Pick<ConnectedModels, "identities" | "readsCache">,
): Promise<Map<Task, Outcome>> {
  const found = new Map<Task, Outcome>();
  if (!readsCache) return found;
  for (const task of tasks) {
    const outcome = await readCached(run, cacheKey(run, task, identities));
    if (outcome) found.set(task, { ...outcome, usage: NO_USAGE, cached: true });
  }
  return found;
}

/**
 * Adds the identity of the server or program. A task's own key leaves that out, so that a run can
 * be resumed at another address.
 */
function cacheKey(run: ActiveRun, { id, model, role }: Task, identities: ModelIdentities): string {
  // The identity covers the efforts that the user chose, but not the level's own.
  return hash(id, identities[model] ?? "", defaultEffort(role, run.snapshot.settings.level));
}

/** Stores the cached answers in the run, and returns the tasks that are still unanswered. */
async function serveFromCache(
  run: ActiveRun,
  tasks: Task[],
  models: ConnectedModels,
): Promise<Task[]> {
  const cached = await cachedAnswers(run, tasks, models);
  for (const [task, outcome] of cached) {
    await writeAnswer(run, task.key, outcome);
    reportProgress(run, task, "cached");
  }
  return tasks.filter((task) => !cached.has(task));
}

async function answer(
  run: ActiveRun,
  models: ConnectedModels,
  task: Task,
  job: Job,
  tests: ModelTests,
): Promise<void> {
  let attempt = task;
  let checked: { value: unknown; body: OutcomeBody } | undefined;

  // A rejection is stored at once, and the next answer is stored as its correction. The run then
  // holds what it would if the correction had been a task of its own, so it resumes in the same way.
  async function faultsIn(value: unknown): Promise<string[] | undefined> {
    if (attempt.key !== task.id) return undefined;
    const body = await validateReply(run, task, { kind: "answer", value }, tests);
    if (body.status !== "rejected") {
      checked = { value, body };
      return undefined;
    }
    await storeOutcome(run, task, body, { model: task.model, usage: NO_USAGE });
    attempt = { ...task, key: correctionKey(task.id) };
    return body.faults;
  }

  const effort = effortOf(task.role, run.snapshot, models.efforts);
  const reply = await models.answer({ ...job, effort, faultsIn }, () =>
    reportProgress(run, task, "started"),
  );
  const outcome =
    checked && reply.kind === "answer" && reply.value === checked.value
      ? await storeOutcome(run, attempt, checked.body, reply)
      : await submit(run, attempt, reply, tests);
  if (!outcome) return;
  // The cache key names the task's model, so a fallback model's answer must not be cached under it.
  // Nor may an answer that the budget cut short stand in for one that a later run can afford.
  const isReusable = outcome.model === task.model && outcome.cutShort !== "budget";
  if (outcome.status === "answered" && isReusable) {
    await writeCached(run, cacheKey(run, task, models.identities), outcome);
  }
  reportProgress(run, task, outcome.status, outcome.usage);
}

function jobFactory(
  run: ActiveRun,
  checkouts: AgentCheckouts,
  tests: ModelTests,
): (task: Task) => Job {
  const views = new Map<string, Job["trees"]>();
  return ({ id, model, system, prefix, instructions, schema, browses, runsTests, trees }) => {
    const pair = `${trees.old}..${trees.new}`;
    const view = views.get(pair) ?? browsableCode(run, trees);
    views.set(pair, view);
    return {
      id,
      model,
      system,
      prefix,
      instructions,
      schema: JSON.parse(schema) as Job["schema"],
      trees: browses ? view : undefined,
      runTest: runsTests ? tests.toolFor(trees) : undefined,
      checkout: () => checkouts.of(trees.new),
    };
  };
}

/** Waits for all, so that answers already paid for are stored before an error ends the run. */
async function allOrFirstError(work: Promise<void>[]): Promise<void> {
  const failure = (await Promise.allSettled(work)).find((result) => result.status === "rejected");
  if (failure) throw failure.reason;
}

function reportEstimate({ invocation }: ActiveRun, estimate: Estimate, budget: Amount): void {
  invocation.onProgress?.({ type: "estimate", estimate });
  const warning = budgetWarning(estimate, budget);
  if (warning) emitWarning(invocation, warning);
}

function reportProgress(
  { invocation }: ActiveRun,
  { id, role, name }: Task,
  state: TaskState,
  usage?: Usage,
): void {
  invocation.onProgress?.({ type: "task", id, role, name, state, usage });
}

export const ANSWER_TOO_LARGE = `the answer is over the limit of ${megabytes(LIMITS.answerBytes)}`;

/**
 * Validates an answer against the frozen trees and stores it. Every answer, from a model or a host,
 * comes through here. Returns `undefined` if this attempt was already answered.
 */
export async function submit(
  run: Run,
  task: AnswerSpec,
  reply: Reply,
  tests: ModelTests,
): Promise<Outcome | undefined> {
  return storeOutcome(run, task, await validateReply(run, task, reply, tests), reply);
}

async function storeOutcome(
  run: Run,
  task: AnswerSpec,
  body: OutcomeBody,
  { model, usage, cutShort }: Pick<Reply, "model" | "usage" | "cutShort">,
): Promise<Outcome | undefined> {
  const outcome = { ...body, task: task.id, role: task.role, model, usage, cutShort };
  return (await writeAnswer(run, task.key, outcome)) ? outcome : undefined;
}

async function validateReply(
  run: Run,
  task: AnswerSpec,
  reply: ReplyBody,
  tests: ModelTests,
): Promise<OutcomeBody> {
  if (reply.kind === "too-large") return { status: "too-large" };
  if (reply.kind === "failed") {
    const { reason, mayBeTooLarge } = reply;
    return { status: "failed", reason: await maskForRun(reason, run), mayBeTooLarge };
  }
  const tidied = tidy(reply.value);
  if (Buffer.byteLength(JSON.stringify(tidied ?? null)) > LIMITS.answerBytes) {
    return { status: "failed", reason: ANSWER_TOO_LARGE };
  }
  const excess = answerSizeError(tidied);
  if (excess) return { status: "rejected", faults: [excess], answer: "" };
  // An agent that reads the disk may quote a secret. Masking makes its quote match the masked tree.
  const answer = await maskForRun(tidied, run);
  const lookup = await loadCited(run, task, answer);
  return tests.addProofs(task, answer, checkAnswer(task, answer, lookup));
}
