// Answers Claude Code's Stop hook: sends an agent back to a run that it has left open.
import { readFile } from "node:fs/promises";
import { z } from "zod";
import type { Invocation } from "../../core/options.js";
import { HOST_MODEL } from "../../core/task.js";
import { readAnswers } from "../../store/answers.js";
import { questionFile, reportFile, runFile } from "../../store/run-files.js";
import { openRepoContext, openRun, type RepoContext, type Run, runsOf } from "../../store/runs.js";

const stopEventSchema = z.object({
  cwd: z.string().optional(),
  transcript_path: z.string().nullish(),
  background_tasks: z.array(z.object({ type: z.string().optional() })).optional(),
});
type StopEvent = z.infer<typeof stopEventSchema>;

/** How many answers the run had when its agent was last sent back. */
const reminderFile = runFile<{ answers: number }>("reminder");

/**
 * Returns what to tell the agent, or nothing if it may stop. It is sent back again only after it
 * has handed in another answer, and a run has only so many tasks, so it can never be trapped.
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

  const answers = (await readAnswers(run)).size;
  const reminder = await reminderFile.read(run);
  if ((reminder && answers <= reminder.answers) || !(await knowsOf(event, run))) return undefined;
  await reminderFile.write(run, { answers });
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

/** A run has no report until its fixes or its loop have ended too. */
async function isOpen(run: Run): Promise<boolean> {
  return !(await reportFile.read(run)) || (await questionFile.read(run)) !== undefined;
}

/** Another conversation in the same folder has nothing to do with the run. */
async function knowsOf({ transcript_path: path }: StopEvent, run: Run): Promise<boolean> {
  const transcript = path ? await readFile(path).catch(() => undefined) : undefined;
  return transcript?.includes(run.id) ?? true;
}
