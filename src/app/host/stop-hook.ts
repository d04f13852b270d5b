// Answers Claude Code's Stop hook: sends an agent back to a run that it has left open.
import { readFile } from "node:fs/promises";
import { z } from "zod";
import type { Invocation } from "../../core/options.js";
import { HOST_MODEL } from "../../core/task.js";
import { fixSessionFile } from "../../fix/session-files.js";
import { readAnswers } from "../../store/answers.js";
import { questionFile, reportFile, runFile } from "../../store/run-files.js";
import { openRepoContext, openRun, type RepoContext, type Run, runsOf } from "../../store/runs.js";

const stopEventSchema = z.object({
  cwd: z.string().optional(),
  transcript_path: z.string().nullish(),
  background_tasks: z.array(z.object({ type: z.string().optional() })).optional(),
});
type StopEvent = z.infer<typeof stopEventSchema>;

/** How far a run has come. A finished run opens again for each fix session and each question. */
interface RunPosition {
  answers: number;
  fixSession?: number;
  question?: string;
}

/** Where the run stood when its agent was last sent back. */
const reminderFile = runFile<RunPosition>("reminder");

/**
 * Returns what to tell the agent, or nothing if it may stop. It is sent back again only after
 * another answer or a request for more work, and each request has only so many tasks, so it can
 * never be trapped.
 */
export async function reasonToGoOn(
  invocation: Invocation,
  eventJson: string,
): Promise<string | undefined> {
  const event = stopEventSchema.parse(JSON.parse(eventJson));
  // Agents in the background wake their parent as they end. A shell, such as a server, may not end.
  if (event.background_tasks?.some(({ type }) => type !== "shell")) return undefined;
  const repo = await openRepoContext({ ...invocation, cwd: event.cwd ?? invocation.cwd });
  const run = await latestHostRun(repo);
  if (!run || !(await isOpen(run))) return undefined;

  const position = await positionOf(run);
  const wasReminded = JSON.stringify(await reminderFile.read(run)) === JSON.stringify(position);
  if (wasReminded || !(await knowsOf(event, run))) return undefined;
  await reminderFile.write(run, position);
  return [
    `Inquest run ${run.id} has not ended.`,
    `Run \`inquest host next --run ${run.id}\` (over MCP, review_next), have its tasks answered, and repeat until it is done.`,
    "Then give the user the report.",
    "If the user told you to leave it, or you cannot go on, say that the review is unfinished and stop.",
  ].join(" ");
}

async function latestHostRun(repo: RepoContext): Promise<Run | undefined> {
  for await (const { id, manifest } of runsOf(repo)) {
    if (manifest.options.model === HOST_MODEL) return openRun(repo, id);
  }
  return undefined;
}

async function positionOf(run: Run): Promise<RunPosition> {
  return {
    answers: (await readAnswers(run)).size,
    fixSession: (await fixSessionFile.read(run))?.number,
    question: (await questionFile.read(run))?.date,
  };
}

/** A run has no report until its fixes or its loop have ended too. */
async function isOpen(run: Run): Promise<boolean> {
  return !(await reportFile.read(run)) || (await questionFile.read(run)) !== undefined;
}

/** Another conversation in the same folder has nothing to do with the run. */
async function knowsOf({ transcript_path: path }: StopEvent, run: Run): Promise<boolean> {
  const transcript = path ? await readFile(path).catch(() => undefined) : undefined;
  return transcript?.includes(run.id) ?? true;
}
