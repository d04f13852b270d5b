// The arguments and output of the `inquest host` commands.
import { Command } from "commander";
import type { Side } from "../../core/change.js";
import { EXIT } from "../../review/report/gate.js";
import { messageOf } from "../../support/errors.js";
import {
  addReviewOptions,
  choice,
  parseWholeNumber,
  type ReviewFlags,
  reviewOptionsOf,
} from "../flags.js";
import { readText } from "../input.js";
import { type FolderFlag, folderOption, invoke } from "../invocation.js";
import { print, printJson, tell } from "../output.js";

type StartFlags = ReviewFlags & {
  singleContext?: boolean;
  cache?: boolean;
  contextWindow?: number;
};

export function hostCommand(): Command {
  const host = new Command("host").description("let a coding agent answer a review's tasks");
  const start = host
    .command("start")
    .description("begin a review, and list its first tasks")
    .option("--single-context", "declare that one context answers every task")
    .option("--no-cache", "a whole review, as with --full")
    .option("--context-window <tokens>", "the agents' window, if it is small", parseWholeNumber)
    .addOption(choice("--format <format>", "the only one", ["json"]).hideHelp());
  addReviewOptions(start).action(begin);
  host
    .command("next")
    .description("list the tasks that are open now")
    .addOption(folderOption())
    .option("--run <id>", "the run; this branch's latest by default")
    .action(next);
  host
    .command("run")
    .description("run a new test for a task, in a scratch copy")
    .argument("<task>", "the task's id")
    .argument("<path>", "the test's path in the copy, from the repository's root")
    .argument("[file]", "the test's text; stdin by default", "-")
    .addOption(folderOption())
    .addOption(choice("--side <side>", "old runs it without the change", ["new", "old"]))
    .action(runTest);
  host
    .command("submit")
    .description("hand in a task's answer")
    .argument("<task>", "the task's id")
    .argument("[file]", "the answer; stdin by default", "-")
    .addOption(folderOption())
    .option("--fail <reason>", "give the task up")
    .action(submit);
  host
    .command("stop-hook")
    .description("answer Claude Code's Stop hook: send an agent back to its open run")
    .addOption(folderOption())
    .action(stopHook);
  return host;
}

async function begin(flags: StartFlags): Promise<void> {
  const { cache, contextWindow } = flags;
  const options = { ...(await reviewOptionsOf(flags)), cache, contextWindow };
  const hosting = { singleContext: flags.singleContext ?? false };
  const { hostStart } = await import("../../app/host/host.js");
  printJson(
    await invoke(
      flags,
      (invocation) => hostStart({ ...options, ...invocation }, hosting),
      process.stderr,
    ),
  );
}

async function next(flags: FolderFlag & { run?: string }): Promise<void> {
  const { hostNext } = await import("../../app/host/host.js");
  printJson(await invoke(flags, (invocation) => hostNext(invocation, flags.run), process.stderr));
}

async function runTest(
  task: string,
  path: string,
  file: string,
  flags: FolderFlag & { side?: Side },
): Promise<void> {
  const request = { file: path, content: await readText(file, flags), side: flags.side };
  const { hostRun } = await import("../../app/host/tasks.js");
  const result = await invoke(flags, (invocation) => hostRun(invocation, task, request));
  print(result);
}

async function submit(
  task: string,
  file: string,
  flags: FolderFlag & { fail?: string },
): Promise<void> {
  const submission =
    flags.fail === undefined ? { answer: await readText(file, flags) } : { fail: flags.fail };
  const { hostSubmit } = await import("../../app/host/tasks.js");
  const receipt = await invoke(flags, (invocation) => hostSubmit(invocation, task, submission));
  printJson(receipt);
  if (receipt.accepted) return;
  const advice = receipt.correctionLeft
    ? "One correction is left: submit the whole answer again."
    : "No correction is left, so the task has failed.";
  const errors = receipt.faults.map((error) => `  ${error}`);
  tell(["The answer was rejected:", ...errors, advice].join("\n"));
  process.exitCode = EXIT.usage;
}

/** It always exits 0, because Claude Code takes exit 2 from a hook as an order to go on. */
async function stopHook(flags: FolderFlag): Promise<void> {
  try {
    const event = await readText("-", flags);
    const { reasonToGoOn } = await import("../../app/host/stop-hook.js");
    const reason = await invoke(flags, (invocation) => reasonToGoOn(invocation, event));
    if (reason) printJson({ decision: "block", reason });
  } catch (error) {
    tell(`Inquest could not look for an open run: ${messageOf(error)}`);
  }
}
