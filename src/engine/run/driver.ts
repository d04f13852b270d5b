import type { Job, ModelIdentities } from "../../core/backend.js";
import { hash } from "../../core/hash.js";
import type { TaskState } from "../../core/progress.js";
import type { Outcome, Task } from "../../core/task.js";
import { NO_USAGE, type Usage } from "../../core/usage.js";
import { answerSchema } from "../../review/submit/schemas.js";
import type { ActiveRun } from "./active-run.js";
import { AgentCheckouts } from "../trees/checkout.js";
import { maskedView } from "../trees/mask.js";
import { readCached, writeAnswer, writeCached } from "../store/answers.js";
import type { ConnectedModels } from "./connect.js";
import { submit } from "./submit.js";

/** Has the models answer round after round of tasks, until `step` gives something else. */
export async function drive<End extends object>(
  run: ActiveRun,
  models: ConnectedModels | undefined,
  step: () => Promise<{ tasks: Task[] } | End>,
): Promise<End> {
  const checkouts = new AgentCheckouts(run);
  const jobOf = jobFactory(run, checkouts);
  try {
    let isEstimated = false;
    for (let current = await step(); ; current = await step()) {
      run.invocation.signal?.throwIfAborted();
      if (!("tasks" in current)) return current;
      if (!models) throw new Error("There are tasks in a run with no model");

      const unanswered = await serveFromCache(run, current.tasks, models.identities);
      // The matcher's small task comes first, and says nothing of what the review will cost.
      if (!isEstimated && unanswered.some(({ role }) => role !== "matcher")) {
        const { estimate } = await import("../../models/estimate.js");
        run.invocation.onProgress?.({ type: "estimate", estimate: await estimate(unanswered) });
        isEstimated = true;
      }
      await allOrFirstError(unanswered.map((task) => answer(run, models, task, jobOf(task))));
    }
  } finally {
    await checkouts.removeAll();
  }
}

/** The cached answers to the tasks, by task. */
export async function cachedAnswers(
  run: ActiveRun,
  tasks: readonly Task[],
  identities: ModelIdentities,
): Promise<Map<Task, Outcome>> {
  const found = new Map<Task, Outcome>();
  if (run.manifest.options.cache === false) return found;
  for (const task of tasks) {
    const outcome = await readCached(run, cacheKey(task, identities));
    if (outcome) found.set(task, { ...outcome, usage: NO_USAGE, cached: true });
  }
  return found;
}

/** A task's own key leaves the server out, so that a run can be resumed at another address. */
function cacheKey({ id, model }: Task, identities: ModelIdentities): string {
  return hash(id, identities[model] ?? "");
}

/** Gives the tasks that the cache has no answer to. */
async function serveFromCache(
  run: ActiveRun,
  tasks: Task[],
  identities: ModelIdentities,
): Promise<Task[]> {
  const cached = await cachedAnswers(run, tasks, identities);
  for (const [task, outcome] of cached) {
    await writeAnswer(run, task.key, outcome);
    tell(run, task, "cached");
  }
  return tasks.filter((task) => !cached.has(task));
}

async function answer(
  run: ActiveRun,
  models: ConnectedModels,
  task: Task,
  job: Job,
): Promise<void> {
  const reply = await models.answer(job, () => tell(run, task, "started"));
  const outcome = await submit(run, task, reply);
  if (!outcome) return;
  // The key names the task's model, so what a fallback said is not cached under it.
  if (outcome.status === "answered" && outcome.model === task.model) {
    await writeCached(run, cacheKey(task, models.identities), outcome);
  }
  tell(run, task, outcome.status, outcome.usage);
}

function jobFactory(run: ActiveRun, checkouts: AgentCheckouts): (task: Task) => Job {
  const views = new Map<string, Job["trees"]>();
  return ({ model, system, prefix, instructions, role, browses, trees }) => {
    const pair = `${trees.old}..${trees.new}`;
    const view = views.get(pair) ?? maskedView(run, trees, run.snapshot.change.baseCommit);
    views.set(pair, view);
    return {
      model,
      system,
      prefix,
      instructions,
      schema: answerSchema(role),
      trees: browses ? view : undefined,
      checkout: () => checkouts.of(trees.new),
    };
  };
}

/** Waits for all, so that answers already paid for are stored before an error ends the run. */
async function allOrFirstError(work: Promise<void>[]): Promise<void> {
  const failure = (await Promise.allSettled(work)).find((result) => result.status === "rejected");
  if (failure) throw failure.reason;
}

function tell(
  { invocation }: ActiveRun,
  { id, role, name }: Task,
  state: TaskState,
  usage?: Usage,
): void {
  invocation.onProgress?.({ type: "task", id, role, name, state, usage });
}
