// The flags and output of `inquest files`.
import { Command } from "commander";
import { EXIT } from "../../review/report/gate.js";
import { UsageError } from "../../support/errors.js";
import { splitLines } from "../../support/text.js";
import { addScopeOptions, choice, type ScopeFlags, scopeOptionsOf } from "../flags.js";
import { readText } from "../input.js";
import { invoke } from "../invocation.js";
import { printJson, tell } from "../output.js";

interface Flags extends ScopeFlags {
  stdin?: boolean;
}

export function filesCommand(): Command {
  const command = new Command("files")
    .description("print which files a review would read, and why not the others")
    .option("--stdin", "judge the paths on stdin, one a line, in place of a scope")
    .addOption(choice("--format <format>", "json is the only one", ["json"]));
  return addScopeOptions(command).action(files);
}

async function files(flags: Flags): Promise<void> {
  const options = await scopeOptionsOf(flags);
  if (flags.stdin && options.scope) {
    throw new UsageError("--stdin takes the place of a scope.", "Give only one of the two.");
  }
  const given = flags.stdin ? await pathsOnStdin(flags) : undefined;
  const { listFiles } = await import("../../app/commands/list-files.js");
  const fileSet = await invoke(flags, (invocation) =>
    listFiles({ ...invocation, ...options, given }),
  );
  printJson(fileSet);
  if (fileSet.broken === undefined) return;
  tell(`error: ${fileSet.broken}\nNo pattern applies until the file is mended.`);
  process.exitCode = EXIT.usage;
}

async function pathsOnStdin(flags: Flags): Promise<string[]> {
  const lines = splitLines(await readText("-", flags)).map((line) => line.trim());
  return lines.filter((line) => line !== "");
}
