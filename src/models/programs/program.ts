import { access, constants, mkdtemp, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import type { ReplyBody } from "../../core/backend.js";
import { UsageError } from "../../core/errors.js";
import { LIMITS, megabytes } from "../../core/limits.js";
import type { Environment } from "../../core/options.js";
import { estimateTokens, splitLines } from "../../core/text.js";
import { type ProcessResult, runProcess } from "../../system/process.js";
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
  { env }: Setting,
  { meter, signal, onReply }: Attempt,
): Promise<ReplyBody> {
  const { command, args, shell, cwd, brief, maxBytes = LIMITS.answerBytes } = program;
  const input = estimateTokens(brief);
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

/** An absolute path. Relative entries of PATH are passed over: they lead into reviewed code. */
export async function findOnPath(program: string, env: Environment): Promise<string | undefined> {
  const folders = (env.PATH ?? env.Path ?? "").split(delimiter).filter(isAbsolute);
  const endings = process.platform === "win32" ? [".exe", ".cmd"] : [""];
  const paths = folders.flatMap((folder) => endings.map((end) => join(folder, program + end)));
  for (const path of paths) {
    if (await isExecutable(path)) return path;
  }
  return undefined;
}

export async function findProgram(program: string, { name, env }: Setting): Promise<string> {
  const path = await findOnPath(program, env);
  if (path) return path;
  throw new UsageError(
    `The model ${name} needs the program "${program}", which is not on PATH.`,
    "Install it and sign in, or name another model.",
  );
}

async function isExecutable(path: string): Promise<boolean> {
  try {
    await access(path, constants.X_OK);
    return (await stat(path)).isFile();
  } catch {
    return false;
  }
}

export async function inEmptyFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), "inquest-agent-"));
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
