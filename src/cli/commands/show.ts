// The arguments and output of `inquest show`.
import { Command } from "commander";
import { HOST_MODEL } from "../../core/task.js";
import { EXIT } from "../../review/report/gate.js";
import { folderOption, invoke } from "../invocation.js";
import { tell } from "../output.js";
import { addOutputOptions, deliver, type OutputFlags } from "../report-output.js";

export function showCommand(): Command {
  const command = new Command("show")
    .description("print a stored run, and exit as it did")
    .argument("[run]", "the run's id; this worktree's latest by default")
    .addOption(folderOption());
  return addOutputOptions(command).action(show);
}

async function show(id: string | undefined, flags: OutputFlags): Promise<void> {
  const { openStored } = await import("../../app/commands/show.js");
  const { run, report } = await invoke(flags, (invocation) => openStored(invocation, id));
  if (report) return deliver({ run, report }, flags);
  const isHosted = run.manifest.options.model === HOST_MODEL;
  const remedy = isHosted
    ? "`inquest host next` lists its open tasks"
    : "`inquest --resume` goes on with it";
  tell(`Run ${run.id} has not ended, so it has no report. ${remedy}.`);
  process.exitCode = EXIT.incomplete;
}
