// The flags and output of `inquest learn` and `learn export`.
import { Command } from "commander";
import { LIMITS, megabytes } from "../../core/limits.js";
import { count } from "../../support/text.js";
import { formatOption } from "../flags.js";
import { type FolderFlag, folderOption, invoke } from "../invocation.js";
import { print, printJson, tell } from "../output.js";

interface Flags extends FolderFlag {
  format?: "text" | "json";
  write?: true | string[];
}

export function learnCommand(): Command {
  const exportCommand = new Command("export")
    .description("add this machine's log to .inquest/log.jsonl, for the team to commit")
    .addOption(folderOption())
    .addOption(formatOption())
    .action((_flags, command: Command) => exportToTeam(command.optsWithGlobals()));
  return new Command("learn")
    .description("propose rules, checks and do-not-flag entries from past reviews")
    .addOption(folderOption())
    .addOption(formatOption())
    .option("--write [slugs...]", "write all proposals, or those for these slugs")
    .addCommand(exportCommand)
    .action(propose);
}

async function propose(flags: Flags): Promise<void> {
  const { learn } = await import("../../app/commands/learn.js");
  const { renderLessons } = await import("../../memory/learn/lessons.js");
  const lessons = await invoke(flags, (invocation) => learn(invocation, flags.write));
  if (flags.format === "json") printJson(lessons);
  else print(renderLessons(lessons));
}

async function exportToTeam(flags: Flags): Promise<void> {
  const { exportLog } = await import("../../app/commands/export-log.js");
  const exported = await invoke(flags, exportLog);
  const { path, added, total, leftOut, faults } = exported;
  for (const { file, line, message } of faults) tell(`${file}:${line}: ${message}`);
  if (leftOut > 0) {
    tell(
      `${path} is at its limit of ${megabytes(LIMITS.fileBytes)}, with no room for ` +
        `${count(leftOut, "entry", "entries")}. Delete old lines whose event is "found" to make some.`,
    );
  }
  if (flags.format === "json") printJson(exported);
  else if (total === 0) print("The log is empty, so there is nothing to export.");
  else print(`Added ${count(added, "entry", "entries")} to ${path}, which now has ${total}.`);
}
