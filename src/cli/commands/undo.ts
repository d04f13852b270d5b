// The flags and output of `inquest undo`.
import { Command } from "commander";
import type { UndoOptions } from "../../app/commands/undo.js";
import { count } from "../../support/text.js";
import { type FolderFlag, folderOption, invoke } from "../invocation.js";
import { print } from "../output.js";

export function undoCommand(): Command {
  return new Command("undo")
    .description("take a run's fixes back")
    .addOption(folderOption())
    .option("--run <id>", "the run; by default, this worktree's latest that has edits")
    .option(
      "--force",
      "restore files changed or committed since, too, and keep a copy of your edits",
    )
    .action(undoFixes);
}

async function undoFixes(flags: FolderFlag & UndoOptions): Promise<void> {
  const { undo } = await import("../../app/commands/undo.js");
  const undone = await invoke(flags, (invocation) => undo(invocation, flags));
  if (!undone) return print("Nothing to undo.");
  const heading = `Took back the fixes of run ${undone.run} in ${count(undone.files.length, "file")}:`;
  print([heading, ...undone.files.map((path) => `  ${path}`)].join("\n"));
}
