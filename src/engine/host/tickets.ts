// A ticket is a task as a host knows it: an id, a brief on the disk, and what `submit` needs.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { UsageError } from "../../core/errors.js";
import type { Invocation } from "../../core/options.js";
import type { Question, Task } from "../../core/task.js";
import { paragraphs } from "../../core/text.js";
import type { Role } from "../../core/vocabulary.js";
import { prompt } from "../../review/brief/prompt.js";
import { answerSchemaText } from "../../review/submit/schemas.js";
import type { ActiveRun } from "../run/active-run.js";
import { readJson, writeJson, writeText } from "../store/files.js";
import { openRun, openWorkplace, type Run } from "../store/runs.js";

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
  const short = shortId(id);
  const brief = pathOf(run, `${short}.md`);
  const question: Question = { id, key: id, role, expected, trees, renames };
  await writeJson(pathOf(run, `${short}.json`), question);
  await writeText(brief, briefOf(run, task, checkout));
  return { id: `${run.id}.${short}`, role, name, brief };
}

export async function openTicket(
  where: Partial<Invocation>,
  ticket: string,
): Promise<{ run: Run; question: Question }> {
  const ids = TICKET_ID.exec(ticket)?.groups;
  const run = ids && (await openRun(await openWorkplace(where), ids.run));
  const question = run && (await readJson<Question>(pathOf(run, `${ids.task}.json`)));
  if (question) return { run, question };
  throw new UsageError(`There is no task ${ticket}.`, "Use an id that `inquest host next` lists.");
}

/** For a host that cannot open the brief's file. */
export async function readBrief(where: Partial<Invocation>, ticket: string): Promise<string> {
  const { run, question } = await openTicket(where, ticket);
  return readFile(pathOf(run, `${shortId(question.id)}.md`), "utf8");
}

function shortId(id: string): string {
  return id.slice(0, 10);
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
