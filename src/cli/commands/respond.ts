// The flags and output of `inquest respond`.
import { Command } from "commander";
import type { RespondOptions } from "../../app/commands/respond.js";
import { FAIL_ON, LEVELS } from "../../core/vocabulary.js";
import { EXIT } from "../../review/report/gate.js";
import {
  addModelOptions,
  choice,
  formatOption,
  type ModelFlags,
  modelOptionsOf,
} from "../flags.js";
import { type FolderFlag, folderOption, invoke } from "../invocation.js";
import { print, printJson, tell } from "../output.js";

type Flags = FolderFlag &
  ModelFlags &
  Pick<RespondOptions, "pr" | "level" | "failOn" | "allowCommands"> & { format?: "text" | "json" };

export function respondCommand(): Command {
  const command = new Command("respond")
    .description("reply to the new comments on a pull request, and apply its dismissals")
    .addOption(folderOption())
    .option("--pr <number or URL>", "by default the CI job's, or else every open one")
    .addOption(
      choice("--level <level>", "for `inquest review`; by default the last review's", [
        "auto",
        ...LEVELS,
      ]),
    )
    .addOption(
      choice("--fail-on <severity>", "for `inquest review`; by default the last review's", FAIL_ON),
    )
    .option("--allow-commands", "run the project's checks and tests, but never a fork's")
    .addOption(formatOption());
  return addModelOptions(command).action(respondToComments);
}

/** The commit status carries the gate, so the exit code says only whether the job did its work. */
async function respondToComments(flags: Flags): Promise<void> {
  const { pr, level, failOn, allowCommands } = flags;
  const options = { pr, level, failOn, allowCommands, ...modelOptionsOf(flags) };
  const { respond } = await import("../../app/commands/respond.js");
  const responded = await invoke(flags, (invocation) => respond({ ...options, ...invocation }));
  const { replies, failures } = responded;
  for (const failure of failures) tell(`error: ${failure}`);
  const lines = replies.map(
    (it) => `Pull request ${it.pullRequest}, comment ${it.comment} by ${it.author}: ${it.outcome}`,
  );
  if (flags.format === "json") printJson(responded);
  else if (lines.length > 0) print(lines.join("\n"));
  else if (failures.length === 0) print("No comment needs a reply.");
  if (failures.length > 0 || replies.some(({ outcome }) => outcome === "failed")) {
    process.exitCode = EXIT.incomplete;
  }
}
