import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { ReplyBody } from "../../core/backend.js";
import { UsageError } from "../../core/errors.js";
import { LIMITS, megabytes } from "../../core/limits.js";
import { estimateTokens, splitLines } from "../../core/text.js";
import { type ProcessResult, runProcess } from "../../system/process.js";
import { findOnPath, withTrustedPath } from "../../system/program-path.js";
import { type Attempt, failed, type Setting } from "../backend.js";
import type { Spent } from "../meter.js";

/** A program's output cannot be capped in tokens, so this much is set aside for it. */
const EXPECTED_OUTPUT_TOKENS = 4_000;
const STDERR_LINES_SHOWN = 3;
/** An agent's output may repeat every file that it read. */
export const MOST_AGENT_BYTES = 64 * 1024 * 1024;

export interface Launch {
  command: string;
  args: string[];
  shell?: boolean;
  cwd: string;
  /** Goes to stdin. */
  brief: string;
  /** Where the output holds more than the answer. */
  maxBytes?: number;
  /** Makes sense of a run that ended by itself. Without `spent`, the tokens are estimated. */
  read(result: ProcessResult): { body: ReplyBody; spent?: Spent };
}

/** Runs a program once, as one request against the budget. */
export async function launch(
  program: Launch,
  setting: Setting,
  { meter, signal, onReply }: Attempt,
): Promise<ReplyBody> {
  const { command, args, shell, cwd, brief, maxBytes = LIMITS.answerBytes } = program;
  const input = estimateTokens(brief);
  // An agent starts programs too, such as `node`, and its own folder is not the repository.
  const env = shell ? setting.env : withTrustedPath(setting.env, setting.cwd);
  const options = { cwd, env, shell, signal, input: brief, maxBytes };
  const { body } = await meter.pay({ input, output: EXPECTED_OUTPUT_TOKENS }, async () => {
    const result = await runProcess(command, args, options);
    if (result.stopped) {
      const reason = `The program's output passed the limit of ${megabytes(maxBytes)}.`;
      return { body: failed(reason), spent: { input, output: 0 } };
    }
    const { body, spent } = program.read(result);
    return { body, spent: spent ?? { input, output: estimateTokens(result.stdout.toString()) } };
  });
  if (body.kind === "answer") onReply();
  return body;
}

/** How a program ended, with its last words. */
export function describeExit(program: string, { code, stderr }: ProcessResult): string {
  const ending = code === null ? "was killed" : `exited with code ${code}`;
  const lastWords = splitLines(stderr.trim()).slice(-STDERR_LINES_SHOWN).join(" ");
  return lastWords === "" ? `${program} ${ending}.` : `${program} ${ending}: ${lastWords}`;
}

export async function findProgram(program: string, { name, env, cwd }: Setting): Promise<string> {
  const path = findOnPath(program, withTrustedPath(env, cwd));
  if (path) return path;
  throw new UsageError(
    `The model ${name} needs the program "${program}", which is not on PATH.`,
    "Install it outside this repository and sign in, or name another model.",
  );
}

export async function inEmptyFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), "inquest-agent-"));
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
