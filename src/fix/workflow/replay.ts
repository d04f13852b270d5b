// Replays the fix workflow over its stored results, so that another process can continue it.
import { UsageError } from "../../support/errors.js";
import { hash } from "../../support/hash.js";
import type { Effect, EffectResult, Workflow } from "./effects.js";

export interface ReplayLog {
  log: EffectResult[];
  /** The hash of the request behind each result of `log`. Version 0.1.0 stored none. */
  requests?: (string | null)[];
}

/** The stored results belong to other requests than this version of the workflow makes. */
export class ReplayMismatchError extends UsageError {
  constructor(run: string, step: number) {
    super(
      `The fix session of run ${run} cannot go on: its step ${step} is not the step that this version of Inquest would take.`,
      `Go on with the version that began it, take its edits back with \`inquest undo --run ${run}\`, or keep them and start a new review.`,
    );
  }
}

/**
 * Returns the first effect that has no result in the log, or `undefined` once the workflow has
 * ended. Throws if a stored result does not belong to its effect.
 */
export function replay(
  workflow: Workflow,
  { log, requests }: ReplayLog,
  run: string,
): Effect | undefined {
  let step = workflow.next();
  for (const [index, result] of log.entries()) {
    if (step.done || !isResultOf(step.value, result, requests?.[index])) {
      throw new ReplayMismatchError(run, index + 1);
    }
    step = workflow.next(result);
  }
  return step.done ? undefined : step.value;
}

export function logResult(stored: ReplayLog, effect: Effect, result: EffectResult): void {
  stored.requests ??= [];
  stored.requests[stored.log.length] = requestHash(effect);
  stored.log.push(result);
}

function isResultOf(effect: Effect, result: EffectResult, storedHash?: string | null): boolean {
  return storedHash ? storedHash === requestHash(effect) : hasShapeFor(effect, result);
}

function requestHash(effect: Effect): string {
  return hash(effect.kind, ...identityOf(effect));
}

/** Only ids and kinds identify a request, so that a later version may change its other fields. */
function identityOf({ kind, input }: Effect): string[] {
  switch (kind) {
    case "rulings":
      return [...input.candidates.map(({ id }) => id), "fixes", ...findingIds(input.fixes)];
    case "proposals":
      return findingIds(input.assignments);
    case "batch":
      return [input.purpose, ...("id" in input ? [input.id] : findingIds(input.attempts))];
    case "review":
      return [input.extent];
  }
}

/**
 * A result with no stored hash is checked by its shape and, where it has them, by its finding ids.
 */
function hasShapeFor(effect: Effect, result: EffectResult): boolean {
  if (Array.isArray(result)) {
    return effect.kind === "proposals" && result.length === effect.input.assignments.length;
  }
  if ("passed" in result) {
    const ids = [...result.passed, ...result.failed].map(({ id }) => id);
    return effect.kind === "batch" && ids.every((id) => identityOf(effect).includes(id));
  }
  return effect.kind === ("findings" in result ? "review" : "rulings");
}

function findingIds(items: { finding: { id: string } }[]): string[] {
  return items.map(({ finding }) => finding.id);
}
