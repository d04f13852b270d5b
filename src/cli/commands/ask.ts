// The arguments and output of `inquest ask`.
import { Command } from "commander";
import type { HostState } from "../../app/host/host.js";
import { EXIT } from "../../review/report/gate.js";
import { addModelOptions, formatOption, type ModelFlags, modelOptionsOf } from "../flags.js";
import { type FolderFlag, folderOption, invoke } from "../invocation.js";
import { printJson, screen, tell } from "../output.js";

type Flags = FolderFlag & ModelFlags & { run?: string; format?: "text" | "json" };

export function askCommand(): Command {
  const command = new Command("ask")
    .description("ask a question about a finished run, and add the answer to it")
    .argument("<question...>", "the question; it may name findings by id")
    .addOption(folderOption())
    .option("--run <id>", "the run; this branch's latest by default")
    .addOption(formatOption());
  return addModelOptions(command).action(askQuestion);
}

async function askQuestion(words: string[], flags: Flags): Promise<void> {
  const options = { question: words.join(" "), run: flags.run, ...modelOptionsOf(flags) };
  const { ask } = await import("../../app/commands/ask.js");
  const asked = await invoke(flags, (invocation) => ask({ ...options, ...invocation }));
  if ("host" in asked) return printHostTasks(asked.host);

  const { report, failure } = asked;
  const followUp = report.followUps?.at(-1);
  if (failure || !followUp) {
    const { unansweredNotice } = await import("../../app/review/question.js");
    tell(unansweredNotice(failure));
    process.exitCode = EXIT.incomplete;
    return;
  }
  const findings = report.findings.filter(({ id }) => followUp.findings.includes(id));
  const { run, blockers, exitCode } = report;
  const { renderReply } = await import("../../formats/text/report.js");
  if (flags.format === "json") printJson({ run, ...followUp, findings, blockers, exitCode });
  else process.stdout.write(renderReply(report, followUp, screen()));
  process.exitCode = exitCode;
}

function printHostTasks(state: HostState): void {
  printJson(state);
  tell(
    "This is a host's run, so the question is a task for the host. Answer it with `inquest host submit`, " +
      "and call `inquest host next` until it is done; `inquest show` then has the reply. " +
      "With --model, a model answers instead.",
  );
}
