// Turns the stages' requests into model tasks, and looks up their answers by key.
import type { RunSettings, Snapshot } from "../core/snapshot.js";
import {
  type Answers,
  type Ask,
  correctionKey,
  type Expected,
  type Outcome,
  type Settled,
  type Task,
  type TaskRequest,
} from "../core/task.js";
import type { Role } from "../core/vocabulary.js";
import { hash } from "../support/hash.js";
import { listSome, paragraphs, truncate } from "../support/text.js";
import { renamesOf } from "./anchor.js";
import { answerSchemaText } from "./answers/schemas.js";
import { unusedFields } from "./answers/unused-fields.js";
import { fence, prompt } from "./briefs/text.js";

const MAX_ECHOED_CHARS = 30_000;

interface TaskQueue {
  ask: Ask;
  /** The tasks that were asked for and have no outcome yet. */
  runnable(): Task[];
}

/**
 * All stages reach models through this queue. A request with no stored outcome becomes a runnable
 * task, and a rejected answer is sent back once for correction.
 */
export function createTaskQueue(snapshot: Snapshot, answers: Answers): TaskQueue {
  const runnable = new Map<string, Task>();
  const createTask = taskFactory(snapshot);

  function outcomeOf<R extends Role>(task: Task<R>): Outcome<R> | undefined {
    // The role is part of the key, so an outcome under this key is one of this role.
    const outcome = answers.get(task.key) as Outcome<R> | undefined;
    if (!outcome) runnable.set(task.key, task);
    return outcome;
  }

  const ask: Ask = (request) => {
    const task = createTask(request);
    const first = outcomeOf(task);
    if (first?.status !== "rejected") return first && settle(first);

    const instructions = paragraphs(request.instructions, correction(snapshot, first));
    const retry = createTask({ ...request, instructions });
    const second = outcomeOf({ ...retry, id: task.id, key: correctionKey(task.id) });
    const settled = second && settle(second);
    if (!settled) return undefined;
    const beforeCorrection = first.salvage;
    if (settled.ok) return { ...settled, beforeCorrection };
    return {
      ...settled,
      tooLarge: false,
      salvage: settled.salvage ?? beforeCorrection,
      beforeCorrection,
    };
  };

  return { ask, runnable: () => [...runnable.values()] };
}

function taskFactory(snapshot: Snapshot): <R extends Role>(request: TaskRequest<R>) => Task<R> {
  const { trees } = snapshot.change;
  const renames = renamesOf(snapshot.change);
  // Tasks on one shard share a prefix that can be long, so each prefix is hashed only once.
  const prefixHashes = new Map<string, string>();

  return (request) => {
    const { role, name, prefix, browses, sample = 0 } = request;
    const expected: Expected = {
      files: [],
      rules: [],
      leads: [],
      candidates: [],
      ...request.expected,
    };
    const answerLine = `Answer for: ${JSON.stringify({ role, name, ...expected })}`;
    const instructions = paragraphs(request.instructions, answerLine);
    const system = systemPrompt(snapshot, role);
    const model = modelFor(request, snapshot.settings);

    const prefixHash = prefixHashes.get(prefix) ?? hash(prefix);
    prefixHashes.set(prefix, prefixHash);
    const schema = answerSchemaText(role, unusedFields(snapshot, request));
    const brief = hash(system, prefixHash, instructions, schema);
    const access = { browses, runsTests: browses && snapshot.settings.runsTests };
    const tools = access.runsTests ? "runs tests" : String(browses);
    const key = hash(brief, model, sample, tools, trees.old, trees.new);
    const text = { system, prefix, instructions, schema };
    return { key, id: key, role, name, model, expected, trees, renames, ...access, ...text };
  };
}

function systemPrompt(snapshot: Snapshot, role: Role): string {
  const { language } = snapshot.config;
  return paragraphs(
    prompt(snapshot, `roles/${role}`),
    language && prompt(snapshot, "passes/language").replace("{language}", language),
  );
}

/**
 * Picks the model by the most specific name that is configured: the task's own name, then its angle
 * if it has only one, then its role.
 */
function modelFor(request: TaskRequest<Role>, settings: RunSettings): string {
  const onlyAngle = request.angles?.length === 1 ? request.angles : [];
  const names = [request.name, ...onlyAngle, request.role];
  const own = names.find((name) => Object.hasOwn(settings.models, name));
  const model = own ? settings.models[own] : settings.model;
  if (!model) throw new Error(`The task ${request.name} was asked for in a run with no model`);
  return model;
}

function correction(snapshot: Snapshot, rejected: { faults: string[]; answer: string }): string {
  return paragraphs(
    prompt(snapshot, "passes/correction"),
    fence("your earlier answer", truncate(rejected.answer, MAX_ECHOED_CHARS)),
    fence("its faults", rejected.faults.join("\n")),
  );
}

function settle<R extends Role>(outcome: Outcome<R>): Settled<R> {
  switch (outcome.status) {
    case "answered":
      return { ok: true, result: outcome.result };
    case "rejected": {
      const reason = `its answer was rejected twice: ${listSome(outcome.faults)}`;
      return { ok: false, reason, tooLarge: false, salvage: outcome.salvage };
    }
    case "too-large": {
      const remedy = "name one with a larger window, or check --context-window";
      return { ok: false, reason: `it is too large for the model: ${remedy}`, tooLarge: true };
    }
    case "failed":
      return { ok: false, reason: outcome.reason, tooLarge: outcome.mayBeTooLarge ?? false };
  }
}

/**
 * Joins the results of parallel tasks, or returns `undefined` if any is still waiting. It takes a
 * finished list, so that every task has been queued even when the first has no answer yet.
 */
export function whenAll<T>(parts: readonly (T[] | undefined)[]): T[] | undefined {
  return parts.includes(undefined) ? undefined : parts.flatMap((part) => part ?? []);
}
