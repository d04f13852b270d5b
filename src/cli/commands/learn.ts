// The flags and output of `inquest learn` and `learn export`.
import { Command } from "commander";
import type { Exported } from "../../app/commands/export-log.js";
import { LIMITS, megabytes } from "../../core/limits.js";
import { count } from "../../support/text.js";
import { formatOption, parseWholeNumber } from "../flags.js";
import { type FolderFlag, folderOption, invoke } from "../invocation.js";
import { print, printJson, tell } from "../output.js";

interface Flags extends FolderFlag {
  format?: "text" | "json";
  write?: true | string[];
  pullRequests?: true | number;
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
    .option(
      "--pull-requests [count]",
      "first add the latest merged pull requests, 100 by default, to .inquest/log.jsonl",
      parseWholeNumber,
    )
    .addCommand(exportCommand)
    .action(propose);
}

async function propose(flags: Flags): Promise<void> {
  const { learn } = await import("../../app/commands/learn.js");
  const { renderLessons } = await import("../../memory/learn/lessons.js");
  const gathered = flags.pullRequests && (await gather(flags, flags.pullRequests));
  const lessons = await invoke(flags, (invocation) => learn(invocation, flags.write));
  if (flags.format === "json") printJson({ ...lessons, gathered });
  else print(renderLessons(lessons));
}

async function gather(flags: Flags, limit: true | number): Promise<Exported> {
  const { gatherPullRequests } = await import("../../app/commands/gather-pull-requests.js");
  const gathered = await invoke(flags, (where) =>
    gatherPullRequests(where, limit === true ? undefined : limit),
  );
  warnAboutLog(gathered);
  const { pullRequests, added, path } = gathered;
  const line = `Read ${count(pullRequests, "merged pull request")}, and added ${count(added, "entry", "entries")} to ${path}.`;
  if (flags.format !== "json") print(line);
  return gathered;
}

async function exportToTeam(flags: Flags): Promise<void> {
  const { exportLog } = await import("../../app/commands/export-log.js");
  const exported = await invoke(flags, exportLog);
  warnAboutLog(exported);
  const { path, added, total } = exported;
  if (flags.format === "json") printJson(exported);
  else if (total === 0) print("The log is empty, so there is nothing to export.");
  else print(`Added ${count(added, "entry", "entries")} to ${path}, which now has ${total}.`);
}

function warnAboutLog({ path, leftOut, faults }: Exported): void {
  for (const { file, line, message } of faults) tell(`${file}:${line}: ${message}`);
  if (leftOut > 0) {
    tell(
      `${path} is at its limit of ${megabytes(LIMITS.fileBytes)}, with no room for ` +
        `${count(leftOut, "entry", "entries")}. Delete old lines whose event is "found" to make some.`,
    );
  }
}
