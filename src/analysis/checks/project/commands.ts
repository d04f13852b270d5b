import { z } from "zod";
import type { CheckCommand } from "../../../core/config.js";
import { messageOf } from "../../../core/errors.js";
import { megabytes } from "../../../core/limits.js";
import type { Environment } from "../../../core/options.js";
import { count, truncate } from "../../../core/text.js";
import { type ProcessResult, runProcess } from "../../../system/process.js";
import type { Format, Locate, Reported } from "./formats/format.js";
import { rdjson } from "./formats/rdjson.js";
import { sarif } from "./formats/sarif.js";
import { status } from "./formats/status.js";
import { locatorIn } from "./locate.js";
import type { Tally } from "./tally.js";

const FORMATS: Record<CheckCommand["format"], Format> = { sarif, rdjson, status };
const MOST_OUTPUT_BYTES = 64 * 1024 * 1024;
const LONGEST_COMPLAINT = 300;

/** A copy of a tree, in which commands run. */
export interface Workbench {
  folder: string;
  files: readonly string[];
  env: Environment;
  signal?: AbortSignal;
}

/** Gives a tally for the command itself, then one for each result that it printed. */
export async function runCommand(command: CheckCommand, bench: Workbench): Promise<Tally[]> {
  const result = await runProcess(command.run, [], {
    cwd: bench.folder,
    env: bench.env,
    signal: bench.signal,
    shell: true,
    timeoutMs: command.timeoutSeconds * 1000,
    maxBytes: MOST_OUTPUT_BYTES,
  });
  const own = commandTally(command);
  try {
    const reported = readResult(command, result, locatorIn(bench.folder, bench.files));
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

/** Linters exit with 1 when they find something, so an exit code alone is no crash. */
function readResult(command: CheckCommand, result: ProcessResult, locate: Locate): Reported[] {
  if (result.stopped === "timeout") {
    const limit = count(command.timeoutSeconds, "second");
    throw new Error(`The command was stopped after ${limit}; timeoutSeconds gives it more.`);
  }
  if (result.stopped) throw new Error(`The command printed over ${megabytes(MOST_OUTPUT_BYTES)}.`);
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

/** `npm run` prints a banner before the document. Yarn and pnpm add a last word after it. */
function documentIn(output: string): unknown {
  const start = output.search(/^\uFEFF?[ \t]*\{/m);
  if (start === -1) throw new Error(truncate(output.trim(), LONGEST_COMPLAINT) || "it is empty");
  return JSON.parse(output.slice(start, output.lastIndexOf("}") + 1).trim());
}

function causeOf(error: unknown): string {
  const issue = error instanceof z.ZodError ? error.issues[0] : undefined;
  return issue ? [...issue.path, issue.message].map(String).join(": ") : messageOf(error);
}

function failure({ code, stderr }: ProcessResult, what: string): Error {
  const ending = code === null ? "was ended by a signal" : `exited with ${code}`;
  const complaint = truncate(stderr.replace(/\s+/g, " ").trim(), LONGEST_COMPLAINT);
  return new Error(`The command ${ending}, and ${what}${complaint ? `: ${complaint}` : "."}`);
}
