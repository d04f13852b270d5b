// The backend that answers jobs by running the Codex CLI.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import type { Effort } from "../../core/effort.js";
import type { ReplyBody } from "../../core/task.js";
import type { ProcessResult } from "../../support/process.js";
import { paragraphs, splitLines } from "../../support/text.js";
import { type Backend, type BackendOptions, failed } from "../backend.js";
import type { Spent } from "../budget.js";
import { findJson } from "../find-json.js";
import { strictSchema, withoutNulls } from "../strict-schema.js";
import {
  agentEnvironment,
  agentFailure,
  describeExit,
  findProgram,
  inEmptyFolder,
  launch,
  MAX_AGENT_BYTES,
} from "./program.js";

const PROGRAM = "codex";
/** Not every model of Codex takes the lowest and the highest effort. */
const NEAREST_EFFORT: Partial<Record<Effort, Effort>> = { none: "low", max: "xhigh" };

/** The events of `--json` that matter here. */
const eventSchema = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("item.completed"),
    item: z.object({ type: z.literal("agent_message"), text: z.string() }),
  }),
  z.object({
    type: z.literal("turn.completed"),
    usage: z.object({
      input_tokens: z.number(),
      cached_input_tokens: z.number().optional(),
      output_tokens: z.number(),
    }),
  }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) }),
]);
type Event = z.infer<typeof eventSchema>;

export async function openCodex(options: BackendOptions): Promise<Backend> {
  const command = await findProgram(PROGRAM, options);
  return (job, attempt) =>
    inEmptyFolder(async (folder) => {
      const schemaFile = join(folder, "answer.schema.json");
      await writeFile(schemaFile, JSON.stringify(strictSchema(job.schema)));
      const args = argumentsFor(schemaFile, options.id, job.effort);
      const cwd = job.trees ? await job.checkout() : folder;
      const brief = paragraphs(job.system, job.prefix, job.instructions);
      const env = agentEnvironment(options, cwd);
      return launch({ command, args, cwd, env, brief, read, maxBytes: MAX_AGENT_BYTES }, attempt);
    });
}

function argumentsFor(schemaFile: string, id: string, effort?: Effort): string[] {
  return [
    ["exec", "--json", "--ephemeral", "--skip-git-repo-check"],
    ["--sandbox", "read-only"],
    // The brief already holds the rules that apply. An AGENTS.md that Codex found by itself might
    // have been written by the change under review.
    ["--config", "project_doc_max_bytes=0"],
    // Codex would load the settings of any project above its folder, and TMPDIR may be inside one.
    ["--config", "project_root_markers=[]"],
    ["--config", "web_search=disabled"],
    effort ? ["--config", `model_reasoning_effort=${NEAREST_EFFORT[effort] ?? effort}`] : [],
    ["--output-schema", schemaFile],
    id === "" ? [] : ["--model", id],
    ["-"],
  ].flat();
}

function read(process: ProcessResult): { body: ReplyBody; spent?: Spent } {
  const events = splitLines(process.stdout.toString()).flatMap(
    (line) => eventSchema.safeParse(findJson(line)).data ?? [],
  );
  const usage = events.findLast((event) => event.type === "turn.completed")?.usage;
  const spent = usage && {
    input: usage.input_tokens,
    cacheRead: usage.cached_input_tokens,
    output: usage.output_tokens,
  };
  return { body: bodyOf(events, process), spent };
}

function bodyOf(events: Event[], process: ProcessResult): ReplyBody {
  const failure = events.findLast((event) => event.type === "turn.failed");
  if (failure) return agentFailure(PROGRAM, `${PROGRAM} failed: ${failure.error.message}`);
  if (process.code !== 0) return agentFailure(PROGRAM, describeExit(PROGRAM, process));
  const message = events.findLast((event) => event.type === "item.completed");
  const value = findJson(message?.item.text ?? "");
  if (value === undefined) return failed(`${PROGRAM} gave no structured answer.`);
  return { kind: "answer", value: withoutNulls(value) };
}
