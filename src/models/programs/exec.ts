// The `exec:` backend, which answers jobs by running the user's own shell command.
import { didNotStart } from "../../core/runners.js";
import type { ReplyBody } from "../../core/task.js";
import { UsageError } from "../../support/errors.js";
import type { ProcessResult } from "../../support/process.js";
import { paragraphs } from "../../support/text.js";
import { answerFormat, type Backend, type BackendOptions, failed } from "../backend.js";
import { findJson } from "../find-json.js";
import { describeExit, launch } from "./program.js";

/** The command runs in the user's working directory, so that its relative paths work. */
export async function openExec(options: BackendOptions): Promise<Backend> {
  return (job, attempt) => {
    const program = {
      command: options.id,
      args: [],
      shell: true,
      cwd: options.cwd,
      env: options.env,
      brief: paragraphs(job.system, job.prefix, answerFormat(job), job.instructions),
      read: (result: ProcessResult) => ({ body: readAnswer(result) }),
    };
    return launch(program, attempt);
  };
}

function readAnswer(result: ProcessResult): ReplyBody {
  if (result.code !== 0) {
    const reason = describeExit("The model's command", result);
    if (!didNotStart(result)) return failed(reason);
    throw new UsageError(reason, "Check the command after exec: in the model's name.");
  }
  const value = findJson(result.stdout.toString());
  if (value === undefined) return failed("The model's command printed no JSON object.");
  return { kind: "answer", value };
}
