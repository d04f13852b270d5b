// Puts together the brief of a host's task.
import type { Task } from "../../core/task.js";
import { prompt } from "../../review/briefs/text.js";
import { runFile } from "../../store/run-files.js";
import type { ActiveRun } from "../../store/runs.js";
import { hash } from "../../support/hash.js";
import { paragraphs, shellQuoted } from "../../support/text.js";

/** A host finds a brief by its task's id over MCP, and otherwise by its path. */
interface BriefAddress {
  id: string;
  brief: string;
}

/** In a single context, the brief that holds each shared part, by the part's hash. */
const sharedPartsFile = runFile<Record<string, BriefAddress>>("sharedParts");

/** A shorter part costs less to repeat than to refer to. */
const MIN_SHARED_CHARS = 400;

export async function hostBrief(
  run: ActiveRun,
  task: Task,
  address: BriefAddress,
  checkout: string,
): Promise<string> {
  const { snapshot, repository } = run;
  const once = (name: string, text: string): Promise<string> => onceOnly(run, address, name, text);
  const reading = prompt(snapshot, task.browses ? "host/reading" : "host/no-reading");
  const text = paragraphs(
    await once(`The instructions for a ${task.role}`, task.system),
    reading.replace("{checkout}", () => checkout),
    task.runsTests &&
      prompt(snapshot, "host/running")
        .replace("{task}", address.id)
        .replace("{root}", () => shellQuoted(repository.root)),
    await once("The material under review", task.prefix),
    `${prompt(snapshot, "host/answering")}\n${await once("The schema", task.schema)}`,
    task.instructions,
  );
  return `${text}\n`;
}

/** In a single context, only the first brief with a part holds it, and later ones refer to that. */
async function onceOnly(
  run: ActiveRun,
  address: BriefAddress,
  name: string,
  text: string,
): Promise<string> {
  if (!run.snapshot.settings.singleContext || text.length < MIN_SHARED_CHARS) return text;
  const holders = (await sharedPartsFile.read(run)) ?? {};
  const key = hash(text);
  const holder = holders[key];
  if (!holder) await sharedPartsFile.write(run, { ...holders, [key]: address });
  if (!holder || holder.id === address.id) return text;
  return `[${name}: as in the brief of task ${holder.id}. If you do not have that in mind, read it in ${holder.brief}]`;
}
