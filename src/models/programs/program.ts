// What the backends that run a program share: finding it, running it and explaining its failure.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { ReplyBody } from "../../core/task.js";
import { UsageError } from "../../support/errors.js";
import { LIMITS, megabytes } from "../../core/limits.js";
import { type ProcessOptions, type ProcessResult, runProcess } from "../../support/process.js";
import { type Environment, findOnPath, withTrustedPath } from "../../support/program-path.js";
import { estimateTokens, splitLines } from "../../support/text.js";
import { type Attempt, type BackendOptions, failed, OVERFLOW } from "../backend.js";
import type { Spent } from "../budget.js";

/** A program's output cannot be limited in tokens, so this many are reserved in the budget. */
const EXPECTED_OUTPUT_TOKENS = 4_000;
const STDERR_LINES_SHOWN = 3;
/** An agent's output may repeat every file that it read. */
export const MAX_AGENT_BYTES = 64 * 1024 * 1024;

const NOT_SIGNED_IN =
  /not logged in|\/login|invalid (?:x-)?api.key|api key not valid|\b401\b|unauthorized/i;
/** These last for hours, or until someone pays. A rate limit, which soon clears, is not one. */
const USED_UP =
  /(?:hit|reached) your .{0,30}(?<!\brate.?)limit|(?:session|usage|weekly) limit|credit balance|out of (?:extra )?usage|daily quota|insufficient_quota/i;
const NESTED = /cannot be launched inside another/i;
const TOO_OLD = /unknown option|(?:unexpected|unknown) argument/i;

export interface Launch {
  command: string;
  args: string[];
  /** More arguments, for a program that can keep to a limit in dollars. */
  costArgs?(this: void, maxUsd: number): string[];
  shell?: boolean;
  cwd: string;
  env: Environment;
  /** The prompt. It is written to the program's standard input, unless `talk` sends it. */
  brief: string;
  talk?: ProcessOptions["talk"];
  /** A higher output limit, for a program that prints more than the answer. */
  maxBytes?: number;
  /**
   * Parses the output of a program that exited by itself. If `spent` is absent, the tokens are
   * estimated.
   */
  read(result: ProcessResult): { body: ReplyBody; spent?: Spent };
}

/** Runs a program once, as one request against the budget. */
export async function launch(
  program: Launch,
  { meter, signal, onReply }: Attempt,
): Promise<ReplyBody> {
  const { command, args, costArgs, shell, cwd, env, brief, talk } = program;
  const { maxBytes = LIMITS.answerBytes } = program;
  const input = estimateTokens(brief);
  const processOptions = { cwd, env, shell, signal, input: brief, talk, maxBytes };
  const run = async (_: number, maxUsd: number): Promise<{ body: ReplyBody; spent: Spent }> => {
    const result = await runProcess(
      command,
      [...args, ...(costArgs?.(maxUsd) ?? [])],
      processOptions,
    );
    if (result.stopped) {
      const reason = `The program's output passed the limit of ${megabytes(maxBytes)}.`;
      return { body: failed(reason), spent: { input, output: 0 } };
    }
    const { body, spent } = program.read(result);
    // A protocol's messages are far longer than the text that they carry.
    const output = estimateTokens(talk ? JSON.stringify(body) : result.stdout.toString());
    return { body, spent: spent ?? { input, output } };
  };
  const wanted = { input, output: EXPECTED_OUTPUT_TOKENS };
  const { body } = await meter.pay(wanted, run, { capsCost: costArgs !== undefined });
  if (body.kind === "answer") onReply();
  return body;
}

/**
 * An agent starts other programs, such as `node`, from a folder outside the repository. Its PATH is
 * cleaned here, where the repository is known, so that none of them comes from the repository. Some
 * agents take their project's folder from PWD.
 */
export function agentEnvironment({ env, cwd }: BackendOptions, folder: string): Environment {
  return { ...withTrustedPath(env, cwd), PWD: folder };
}

/** Says how a program ended, with the last lines of its standard error. */
export function describeExit(program: string, { code, stderr }: ProcessResult): string {
  const ending = code === null ? "was killed" : `exited with code ${code}`;
  const lastLines = splitLines(stderr.trim()).slice(-STDERR_LINES_SHOWN).join(" ");
  return lastLines === "" ? `${program} ${ending}.` : `${program} ${ending}: ${lastLines}`;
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

/**
 * Classifies an agent CLI's failure by its wording, since it reports errors only as prose. Throws a
 * `UsageError` if every job would fail in the same way.
 */
export function agentFailure(program: string, reason: string): ReplyBody {
  // This comes first, because such a message may also suggest logging in to another account.
  if (USED_UP.test(reason)) {
    throw new UsageError(
      reason,
      "Wait for the limit to reset, add credit or name another model. Then add --resume to go on.",
    );
  }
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
