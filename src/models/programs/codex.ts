import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import type { ReplyBody } from "../../core/task.js";
import type { ProcessResult } from "../../support/process.js";
import { paragraphs, splitLines } from "../../support/text.js";
import {
  type Backend,
  type BackendOptions,
  failed,
  strictSchema,
  withoutNulls,
} from "../backend.js";
import type { Spent } from "../budget.js";
import { findJson } from "../find-json.js";
import {
  agentFailure,
  describeExit,
  findProgram,
  inEmptyFolder,
  launch,
  MAX_AGENT_BYTES,
} from "./program.js";

const PROGRAM = "codex";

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

export async function openCodex(setting: BackendOptions): Promise<Backend> {
  const command = await findProgram(PROGRAM, setting);
  return (job, attempt) =>
    inEmptyFolder(async (folder) => {
      const schemaFile = join(folder, "answer.schema.json");
      await writeFile(schemaFile, JSON.stringify(strictSchema(job.schema)));
      const args = argumentsFor(schemaFile, setting.id);
      const cwd = job.trees ? await job.checkout() : folder;
      const brief = paragraphs(job.system, job.prefix, job.instructions);
      const program = { command, args, cwd, brief, read, maxBytes: MAX_AGENT_BYTES };
      return launch(program, setting, attempt);
    });
}

function argumentsFor(schemaFile: string, id: string): string[] {
  return [
    ["exec", "--json", "--ephemeral", "--skip-git-repo-check"],
    ["--sandbox", "read-only"],
    // The brief holds the rules that apply. An AGENTS.md that it found itself might be the change's.
    ["--config", "project_doc_max_bytes=0"],
    // Codex loads the settings of the project above its folder, where TMPDIR might point.
    ["--config", "project_root_markers=[]"],
    ["--config", "web_search=disabled"],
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
