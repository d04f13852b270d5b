import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { ReplyBody } from "../../core/task.js";
import { UsageError } from "../../support/errors.js";
import { LIMITS, megabytes } from "../../core/limits.js";
import { type ProcessResult, runProcess } from "../../support/process.js";
import { findOnPath, withTrustedPath } from "../../support/program-path.js";
import { estimateTokens, splitLines } from "../../support/text.js";
import { type Attempt, type BackendOptions, failed, OVERFLOW } from "../backend.js";
import type { Spent } from "../budget.js";

/** A program's output cannot be capped in tokens, so this much is set aside for it. */
const EXPECTED_OUTPUT_TOKENS = 4_000;
const STDERR_LINES_SHOWN = 3;
/** An agent's output may repeat every file that it read. */
export const MAX_AGENT_BYTES = 64 * 1024 * 1024;

interface Launch {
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
  setting: BackendOptions,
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

export async function findProgram(
  program: string,
  { name, env, cwd }: BackendOptions,
): Promise<string> {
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

const NOT_SIGNED_IN = /not logged in|\/login|invalid api key|\b401\b|unauthorized/i;
const NESTED = /cannot be launched inside another/i;
const TOO_OLD = /unknown option|unexpected argument/i;

/** An agent CLI gives its errors only as prose, so they are told apart by their words. */
export function agentFailure(program: string, reason: string): ReplyBody {
  if (NOT_SIGNED_IN.test(reason)) {
    throw new UsageError(
      `${program} is not signed in, or its key was refused.`,
      `Run "${program}" once and sign in.`,
    );
  }
  if (NESTED.test(reason)) {
    throw new UsageError(
      `${program} refuses to start inside another of its sessions.`,
      "Let that session answer the tasks with `inquest host start`, or use a terminal of your own.",
    );
  }
  if (TOO_OLD.test(reason)) throw new UsageError(reason, `Update ${program}.`);
  return OVERFLOW.test(reason) ? { kind: "too-large" } : failed(reason);
}
