// The backend for any agent that speaks the Agent Client Protocol, and `acp:<command>` itself.
import type { Job, ReplyBody } from "../../core/task.js";
import { UsageError } from "../../support/errors.js";
import { didNotStart } from "../../core/runners.js";
import type { Pipes, ProcessResult } from "../../support/process.js";
import { paragraphs } from "../../support/text.js";
import {
  answerFormat,
  type Attempt,
  type Backend,
  type BackendOptions,
  failed,
} from "../backend.js";
import type { AcpOutcome } from "./acp-session.js";
import {
  agentEnvironment,
  agentFailure,
  describeExit,
  inEmptyFolder,
  launch,
  type Launch,
  MAX_AGENT_BYTES,
} from "./program.js";

/** Says how to start the agent for a job. Files that it needs may be written to `folder`. */
type AgentStart = (
  job: Job,
  folder: string,
) => Promise<Pick<Launch, "command" | "args" | "shell"> & { variables?: Launch["env"] }>;

const REMINDER =
  "You cannot write files or run commands here. Answer now, from what you have read.";

export async function openAcp(options: BackendOptions): Promise<Backend> {
  return acpBackend(options.id, options, async () => ({
    command: options.id,
    args: [],
    shell: true,
  }));
}

/**
 * The program starts in an empty folder, and only its session is in the checkout. Otherwise a
 * command such as `npx agent` or `node agent.js` would run a file of the reviewed branch.
 */
export async function acpBackend(
  program: string,
  options: BackendOptions,
  start: AgentStart,
): Promise<Backend> {
  const { askAgent } = await import("./acp-session.js");
  const answer = (job: Job, attempt: Attempt, onSession: () => void): Promise<ReplyBody> =>
    inEmptyFolder(async (cwd) => {
      const { variables, ...command } = await start(job, cwd);
      const question = {
        folder: job.trees ? await job.checkout() : cwd,
        brief: paragraphs(job.system, job.prefix, answerFormat(job), job.instructions),
        reminder: paragraphs(REMINDER, answerFormat(job)),
        schema: job.schema,
        effort: job.effort,
        onSession,
      };
      let outcome: AcpOutcome = {};
      const run = {
        ...command,
        cwd,
        env: { ...agentEnvironment(options, cwd), ...variables },
        brief: question.brief,
        maxBytes: MAX_AGENT_BYTES,
        talk: async (pipes: Pipes) => {
          outcome = await askAgent(pipes, question);
        },
        read: (exit: ProcessResult) => ({
          body: bodyOf(program, outcome, exit),
          spent: outcome.spent,
        }),
      };
      return launch(run, attempt);
    });

  // An agent sets up its own files when it first starts, and two that do so at once can crash. So
  // the other jobs wait until the first has its session.
  let firstSession: Promise<void> | undefined;
  return async (job, attempt) => {
    let release = (): void => {};
    if (firstSession) await firstSession;
    else firstSession = new Promise((resolve) => (release = resolve));
    return answer(job, attempt, release).finally(release);
  };
}

function bodyOf(
  program: string,
  { answer, stopReason, error }: AcpOutcome,
  exit: ProcessResult,
): ReplyBody {
  if (error) return agentFailure(program, `${program} failed: ${error}`);
  if (stopReason === "max_tokens") return { kind: "too-large" };
  if (stopReason && stopReason !== "end_turn") {
    return failed(`${program} stopped before its answer: ${stopReason}.`);
  }
  if (answer !== undefined) return { kind: "answer", value: answer };
  if (stopReason) return failed(`${program} gave no structured answer.`);
  if (didNotStart(exit) || exit.code === 0) {
    throw new UsageError(
      describeExit(program, exit),
      "Name a command that serves the Agent Client Protocol. It starts in an empty folder, so give a script's full path.",
    );
  }
  return agentFailure(program, describeExit(program, exit));
}
