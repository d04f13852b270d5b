// Stores the outcome of each task in its run, and caches answers for later runs.
import { rename } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Snapshot } from "../core/snapshot.js";
import type { Outcome } from "../core/task.js";
import { isAtLeast } from "../core/vocabulary.js";
import { listFolder, readJson, remove, writeJson, writeJsonOnce } from "./files.js";
import type { Run } from "./runs.js";
import { STORE_FORMAT } from "./store.js";

const RETIRED = "retired-";

type GatedRun = Run & { snapshot: Pick<Snapshot, "settings"> };

export async function readAnswers(run: Run): Promise<Map<string, Outcome>> {
  const names = await listFolder(join(run.directory, "answers"));
  const answers = new Map<string, Outcome>();
  for (const name of names.filter((each) => each.endsWith(".json"))) {
    const key = basename(name, ".json");
    const outcome = await readAnswer(run, key);
    if (outcome) answers.set(key, outcome);
    // A half-written file has to go, or it would block the write of the task's next answer.
    else await remove(answerPath(run, key));
  }
  return answers;
}

export function readAnswer(run: Run, key: string): Promise<Outcome | undefined> {
  return readJson(answerPath(run, key));
}

/** Returns `false`, and keeps the stored outcome, if this attempt already has one. */
export function writeAnswer(run: Run, key: string, outcome: Outcome): Promise<boolean> {
  return writeJsonOnce(answerPath(run, key), outcome);
}

/**
 * Lets tasks with no final answer run again. Their outcomes are renamed rather than deleted, so
 * that their cost is still counted.
 */
export async function retireFailures(run: GatedRun): Promise<void> {
  const answers = await readAnswers(run);
  const answered = [...answers.values()].filter((outcome) => isFinal(outcome, run));
  const finished = new Set(answered.map(({ task }) => task));
  for (const [key, { task }] of answers) {
    if (finished.has(task) || key.startsWith(RETIRED)) continue;
    await rename(answerPath(run, key), answerPath(run, `${RETIRED}${Date.now()}-${key}`));
  }
}

/** Returns an earlier run's answer to the same task, unless this run's gate needs a better one. */
export async function readCached(run: GatedRun, key: string): Promise<Outcome | undefined> {
  const outcome = await readJson<Outcome>(cachePath(run.store, key));
  return outcome && isFinal(outcome, run) ? outcome : undefined;
}

export async function writeCached(run: GatedRun, key: string, outcome: Outcome): Promise<void> {
  if (!isFinal(outcome, run)) return;
  await writeJson(cachePath(run.store, key), outcome);
}

/**
 * Whether an answer can be reused. One with a possibly blocking claim that could not be located in
 * the code leaves its run incomplete, so that task has to be asked again.
 */
function isFinal(outcome: Outcome, { snapshot }: GatedRun): boolean {
  if (outcome.status !== "answered") return false;
  const { failOn } = snapshot.settings;
  if (failOn === "never" || !("dropped" in outcome.result)) return true;
  return !outcome.result.dropped.some(
    ({ claimed }) => claimed && (claimed.rule || isAtLeast(claimed.severity, failOn)),
  );
}

function answerPath({ directory }: Run, key: string): string {
  return join(directory, "answers", `${key}.json`);
}

function cachePath(store: string, key: string): string {
  return join(store, "cache", `v${STORE_FORMAT}-${key}.json`);
}
