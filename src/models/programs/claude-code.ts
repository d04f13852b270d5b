// The backend that answers jobs by running the Claude Code CLI.
import { z } from "zod";
import type { Job, ReplyBody } from "../../core/task.js";
import type { ProcessResult } from "../../support/process.js";
import { paragraphs } from "../../support/text.js";
import { type Backend, type BackendOptions, failed } from "../backend.js";
import type { Spent } from "../budget.js";
import { findJson } from "../find-json.js";
import { claudeVariables } from "./claude-environment.js";
import {
  agentEnvironment,
  agentFailure,
  describeExit,
  findProgram,
  inEmptyFolder,
  launch,
  MAX_AGENT_BYTES,
} from "./program.js";

const PROGRAM = "claude";
const MAX_TURNS = 40;

const tokens = z.number().nonnegative().catch(0);

/** What `--output-format json` prints. */
const resultSchema = z.object({
  type: z.literal("result"),
  subtype: z.string(),
  is_error: z.boolean().optional(),
  result: z.string().nullish(),
  errors: z.array(z.string()).catch([]),
  structured_output: z.unknown().optional(),
  total_cost_usd: z.number().optional(),
  usage: z
    .object({
      input_tokens: tokens,
      cache_creation_input_tokens: tokens,
      cache_read_input_tokens: tokens,
      output_tokens: tokens,
    })
    .optional(),
});
type Result = z.infer<typeof resultSchema>;

export async function openClaudeCode(options: BackendOptions): Promise<Backend> {
  const command = await findProgram(PROGRAM, options);
  const own = { ...options, env: await claudeVariables(command, options) };
  return async (job, attempt) => {
    const args = argumentsFor(job, options.id);
    const brief = paragraphs(job.system, job.prefix, job.instructions);
    const runIn = (cwd: string): Promise<ReplyBody> => {
      const env = agentEnvironment(own, cwd);
      return launch(
        { command, args, costArgs, cwd, env, brief, read, maxBytes: MAX_AGENT_BYTES },
        attempt,
      );
    };
    return job.trees ? runIn(await job.checkout()) : inEmptyFolder(runIn);
  };
}

function argumentsFor(job: Job, id: string): string[] {
  return [
    ["--print"],
    ["--output-format", "json"],
    ["--json-schema", JSON.stringify(job.schema)],
    ["--tools", job.trees ? "Read,Grep,Glob" : ""],
    ["--permission-mode", "dontAsk"],
    // The next three flags keep hooks, plug-ins, MCP servers and CLAUDE.md files out. `--bare` is
    // not used, because it would also drop the user's login.
    ["--safe-mode"],
    ["--setting-sources", "user"],
    ["--strict-mcp-config"],
    ["--no-session-persistence"],
    ["--max-turns", String(MAX_TURNS)],
    job.effort ? ["--effort", job.effort === "none" ? "low" : job.effort] : [],
    id === "" ? [] : ["--model", id],
  ].flat();
}

function costArgs(maxUsd: number): string[] {
  return maxUsd === Infinity ? [] : ["--max-budget-usd", String(maxUsd)];
}

function read(process: ProcessResult): { body: ReplyBody; spent?: Spent } {
  const result = resultIn(process.stdout.toString());
  if (result) return { body: bodyOf(result), spent: spentBy(result) };
  if (process.code === 0) return { body: failed(`${PROGRAM} printed no result.`) };
  return { body: agentFailure(PROGRAM, describeExit(PROGRAM, process)) };
}

/** With the user's `verbose` setting on, the output is a list of all messages, the result last. */
function resultIn(output: string): Result | undefined {
  try {
    return resultSchema.safeParse([JSON.parse(output)].flat().at(-1)).data;
  } catch {
    // A wrapper script may print lines of its own around it.
    return resultSchema.safeParse(findJson(output)).data;
  }
}

function bodyOf(result: Result): ReplyBody {
  if (result.subtype === "error_max_budget_usd") {
    return failed(
      "The budget ran out during this task. Raise --budget-usd and add --resume to go on.",
    );
  }
  if (result.is_error || result.subtype !== "success") {
    const cause = result.result || result.errors.join(" ") || result.subtype;
    return agentFailure(PROGRAM, `${PROGRAM} failed: ${cause}`);
  }
  const value = result.structured_output;
  return value ? { kind: "answer", value } : failed(`${PROGRAM} gave no structured answer.`);
}

function spentBy({ usage, total_cost_usd: costUsd }: Result): Spent | undefined {
  if (!usage) return undefined;
  const cacheRead = usage.cache_read_input_tokens;
  const input = usage.input_tokens + usage.cache_creation_input_tokens + cacheRead;
  return { input, cacheRead, output: usage.output_tokens, costUsd };
}
