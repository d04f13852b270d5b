// Runs a project's check command and reads the results that it prints.
import { z } from "zod";
import type { CheckCommand } from "../../core/config.js";
import { megabytes } from "../../core/limits.js";
import { messageOf } from "../../support/errors.js";
import { type ProcessResult, runProcess } from "../../support/process.js";
import { type Environment } from "../../support/program-path.js";
import { count, truncate } from "../../support/text.js";
import {
  type Locate,
  locatorIn,
  type OutputParser,
  rdjson,
  type Reported,
  sarif,
  status,
} from "./output.js";
import type { Tally } from "./tally.js";

const FORMATS: Record<CheckCommand["format"], OutputParser> = { sarif, rdjson, status };
const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;
const MAX_ERROR_CHARS = 300;

/** The scratch copy of a tree in which a command runs. */
interface ScratchTree {
  folder: string;
  files: readonly string[];
  env: Environment;
  signal?: AbortSignal;
}

/** Returns a tally for the command itself, then one for each result that it printed. */
export async function runCommand(command: CheckCommand, tree: ScratchTree): Promise<Tally[]> {
  const result = await runProcess(command.run, [], {
    cwd: tree.folder,
    env: tree.env,
    signal: tree.signal,
    shell: true,
    timeoutMs: command.timeoutSeconds * 1000,
    maxBytes: MAX_OUTPUT_BYTES,
  });
  const own = commandTally(command);
  try {
    const reported = readResult(command, result, locatorIn(tree.folder, tree.files));
    return [
      own,
      ...reported.map((each) => ({ ...each, id: each.id ?? own.id, source: own.source })),
    ];
  } catch (error) {
    return [commandTally(command, { status: "error", detail: messageOf(error) })];
  }
}

export function commandTally({ name, run }: CheckCommand, unknown?: Tally["unknown"]): Tally {
  return { id: name, title: run, source: `the command ${name}`, matches: [], unknown };
}

/** Linters exit with 1 when they find something, so a non-zero code alone is not a failure. */
function readResult(command: CheckCommand, result: ProcessResult, locate: Locate): Reported[] {
  if (result.stopped === "timeout") {
    const limit = count(command.timeoutSeconds, "second");
    throw new Error(`The command was stopped after ${limit}; timeoutSeconds gives it more.`);
  }
  if (result.stopped) throw new Error(`The command printed over ${megabytes(MAX_OUTPUT_BYTES)}.`);
  if (result.code === null) throw failure(result, "its output may be cut off");

  let reported: Reported[];
  try {
    reported = FORMATS[command.format](documentIn(result.stdout.toString()), locate);
  } catch (error) {
    throw failure(result, `its output is no ${command.format} result (${causeOf(error)})`);
  }
  const explainsCode = reported.some(({ matches, unknown }) => matches.length > 0 || unknown);
  if (result.code !== 0 && !explainsCode) throw failure(result, "it reported no fault");
  return reported;
}

/** Extracts the JSON. `npm run` prints a banner before it, and Yarn and pnpm print a line after. */
function documentIn(output: string): unknown {
  const start = output.search(/^\uFEFF?[ \t]*\{/m);
  if (start === -1) throw new Error(truncate(output.trim(), MAX_ERROR_CHARS) || "it is empty");
  return JSON.parse(output.slice(start, output.lastIndexOf("}") + 1).trim());
}

function causeOf(error: unknown): string {
  const issue = error instanceof z.ZodError ? error.issues[0] : undefined;
  return issue ? [...issue.path, issue.message].map(String).join(": ") : messageOf(error);
}

function failure({ code, stderr }: ProcessResult, what: string): Error {
  const ending = code === null ? "was ended by a signal" : `exited with ${code}`;
  const errorOutput = truncate(stderr.replace(/\s+/g, " ").trim(), MAX_ERROR_CHARS);
  return new Error(`The command ${ending}, and ${what}${errorOutput ? `: ${errorOutput}` : "."}`);
}
