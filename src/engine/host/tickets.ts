// A ticket is a task as a host knows it: an id, a brief on the disk, and what `submit` needs.
import { join } from "node:path";
import type { Question, Task } from "../../core/task.js";
import { paragraphs } from "../../core/text.js";
import type { Role } from "../../core/vocabulary.js";
import { prompt } from "../../review/brief/prompt.js";
import { answerSchemaText } from "../../review/submit/schemas.js";
import type { ActiveRun } from "../active-run.js";
import { readJson, writeJson, writeText } from "../store/files.js";
import type { Run } from "../store/runs.js";

export interface Ticket {
  id: string;
  role: Role;
  name: string;
  /** The path of a file that holds all that a fresh agent needs. */
  brief: string;
}

const TICKET_ID = /^(?<run>[\w-]+)\.(?<task>[0-9a-f]{10})$/;

export async function issueTicket(run: ActiveRun, task: Task, checkout: string): Promise<Ticket> {
  const { id, role, name, expected, trees, renames } = task;
  const short = id.slice(0, 10);
  const brief = pathOf(run, `${short}.md`);
  const question: Question = { id, key: id, role, expected, trees, renames };
  await writeJson(pathOf(run, `${short}.json`), question);
  await writeText(brief, briefOf(run, task, checkout));
  return { id: `${run.id}.${short}`, role, name, brief };
}

export function parseTicketId(id: string): { run: string; task: string } | undefined {
  const { run, task } = TICKET_ID.exec(id)?.groups ?? {};
  return run && task ? { run, task } : undefined;
}

export function readTicket(run: Run, task: string): Promise<Question | undefined> {
  return readJson(pathOf(run, `${task}.json`));
}

function briefOf({ snapshot }: ActiveRun, task: Task, checkout: string): string {
  const reading = prompt(snapshot, task.browses ? "host/reading" : "host/no-reading");
  const text = paragraphs(
    task.system,
    reading.replace("{checkout}", () => checkout),
    task.prefix,
    `${prompt(snapshot, "host/answering")}\n${answerSchemaText(task.role)}`,
    task.instructions,
  );
  return `${text}\n`;
}

function pathOf({ directory }: Run, name: string): string {
  return join(directory, "tasks", name);
}
