import type { CheckRun } from "../core/check.js";
import { messageOf } from "../core/errors.js";
import { type ChangeMap, cap, type History } from "../core/map.js";
import type { Span } from "../core/outline.js";
import type { CheckContext } from "./checks/check.js";
import { builtInChecks } from "./checks/index.js";
import { runChecks } from "./checks/run-checks.js";
import { codeFacts } from "./facts/code/code-facts.js";
import { dependencyFacts } from "./facts/dependencies/dependency-facts.js";
import { buildMap } from "./facts/map.js";
import type { Subject } from "./subject.js";

export interface Analysis {
  map: ChangeMap;
  checks: CheckRun[];
  /** The declarations of each changed source file, in the head. */
  outlines: ReadonlyMap<string, readonly Span[]>;
}

/**
 * Gives all that code can tell about a change. Only an abort rejects. Any other fault becomes the
 * status `error` of whatever depended on the part that failed, and the rest still runs.
 */
export async function analyse(subject: Subject, reading: Promise<History>): Promise<Analysis> {
  const [code, dependencies, history] = await Promise.all([
    deferFailure("The code's facts could not be gathered", codeFacts(subject)),
    deferFailure("The dependencies could not be read", dependencyFacts(subject)),
    // Git reads it while the code is parsed.
    reading,
  ]);
  const context: CheckContext = {
    ...subject,
    history: history.facts,
    get code() {
      return code();
    },
    get dependencies() {
      return dependencies();
    },
  };
  const checks = await runChecks(builtInChecks, context);
  try {
    const map = await buildMap(subject, code(), dependencies(), history);
    return { map, checks, outlines: code().outlines };
  } catch (error) {
    subject.signal?.throwIfAborted();
    return { map: plainMap(subject), checks: [...checks, failedMap(error)], outlines: new Map() };
  }
}

/** Gives a function that returns the result, or throws the failure at whoever needs the result. */
async function deferFailure<T>(failure: string, work: Promise<T>): Promise<() => T> {
  try {
    const result = await work;
    return () => result;
  } catch (cause) {
    return () => {
      throw new Error(`${failure}: ${messageOf(cause)}`, { cause });
    };
  }
}

function plainMap({ reviewed }: Subject): ChangeMap {
  const none = cap([], 0);
  return {
    files: reviewed.map(({ path, added, removed }) => ({
      path,
      cluster: ".",
      role: "code",
      added,
      removed,
      symbols: [],
    })),
    symbols: none,
    definitions: none,
    predicates: none,
    peers: none,
    dependencies: none,
    notes: ["The map could not be built, so it only lists the files."],
  };
}

/** The map decides which finders are sent, so a review without one must not be complete. */
function failedMap(error: unknown): CheckRun {
  return {
    id: "MAP",
    title: "The map of the change",
    owner: "cross-file",
    category: "correctness",
    status: "error",
    detail: messageOf(error),
    hits: [],
  };
}
