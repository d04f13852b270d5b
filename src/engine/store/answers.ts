import { rename } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Outcome } from "../../core/task.js";
import { listFolder, readJson, remove, writeJson, writeJsonOnce } from "./files.js";
import type { Run } from "./runs.js";
import { STORE_FORMAT } from "./store.js";

const RETIRED = "retired-";

export async function readAnswers(run: Run): Promise<Map<string, Outcome>> {
  const names = await listFolder(join(run.directory, "answers"));
  const answers = new Map<string, Outcome>();
  for (const name of names.filter((each) => each.endsWith(".json"))) {
    const key = basename(name, ".json");
    const outcome = await readAnswer(run, key);
    if (outcome) answers.set(key, outcome);
    // A torn file would keep the task's next answer out.
    else await remove(answerPath(run, key));
  }
  return answers;
}

export function readAnswer(run: Run, key: string): Promise<Outcome | undefined> {
  return readJson(answerPath(run, key));
}

/** Gives `false`, and keeps what is there, if the attempt has an outcome already. */
export function writeAnswer(run: Run, key: string, outcome: Outcome): Promise<boolean> {
  return writeJsonOnce(answerPath(run, key), outcome);
}

/** Makes the tasks that came to nothing runnable again. Their outcomes stay, for what they cost. */
export async function retireFailures(run: Run): Promise<void> {
  const answers = await readAnswers(run);
  const answered = [...answers.values()].filter(({ status }) => status === "answered");
  const finished = new Set(answered.map(({ task }) => task));
  for (const [key, { task }] of answers) {
    if (finished.has(task) || key.startsWith(RETIRED)) continue;
    await rename(answerPath(run, key), answerPath(run, `${RETIRED}${Date.now()}-${key}`));
  }
}

/** An earlier run's answer to the same task. */
export function readCached({ store }: Run, key: string): Promise<Outcome | undefined> {
  return readJson(cachePath(store, key));
}

/** An answer with an unplaced claim is left out, so that the next review can ask for a better one. */
export async function writeCached({ store }: Run, key: string, outcome: Outcome): Promise<void> {
  if (outcome.status !== "answered") return;
  if ("dropped" in outcome.result && outcome.result.dropped.length > 0) return;
  await writeJson(cachePath(store, key), outcome);
}

function answerPath({ directory }: Run, key: string): string {
  return join(directory, "answers", `${key}.json`);
}

function cachePath(store: string, key: string): string {
  return join(store, "cache", `v${STORE_FORMAT}-${key}.json`);
}
