// The output flags, and the writing of a report to stdout or a file.
import { existsSync, statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import type { Command } from "commander";
import type { FinishedRun } from "../app/review/review.js";
import { type Format, FORMATS } from "../formats/formats.js";
import { messageOf, UsageError } from "../support/errors.js";
import { choice } from "./flags.js";
import { type FolderFlag, pathFrom } from "./invocation.js";
import { screen } from "./output.js";

export interface OutputFlags extends FolderFlag {
  format?: Format;
  output?: string;
  all?: boolean;
}

export function addOutputOptions(command: Command): Command {
  return command
    .optionsGroup("Output:")
    .addOption(choice("--format <format>", "the report's format, text by default", FORMATS))
    .option("--output <file>", "write the report to this file")
    .option("--all", "in text, add held and dropped findings");
}

/** Checks `--output` up front, so that a bad path does not fail after the model has been paid. */
export function checkOutput(flags: OutputFlags): void {
  const path = outputPath(flags);
  if (!path) return;
  if (isFolder(path)) {
    throw new UsageError(`--output names a folder: ${path}.`, "Name a file in it.");
  }
  if (isFolder(dirname(path))) return;
  throw new UsageError(
    `The folder of --output does not exist: ${dirname(path)}.`,
    "Create it, or name another file.",
  );
}

/** Prints or writes a run's report, and sets the process's exit code from it. */
export async function deliver({ run, report }: FinishedRun, flags: OutputFlags): Promise<void> {
  const view = {
    format: flags.format ?? "text",
    patches: run.snapshot.shards.flat(),
    all: flags.all,
    ...viewOf(flags),
  };
  // This is loaded late so that `--help` does not pay for every format.
  const { present } = await import("../app/commands/present.js");
  const text = await present(report, view);
  process.exitCode = report.exitCode;
  await emit(text, flags, `The run is stored: \`inquest show ${run.id}\` prints it.`);
}

/** Text for a file has no colour, and does not depend on the terminal's width. */
export function viewOf(flags: OutputFlags): { color?: boolean; width?: number } {
  return outputPath(flags) ? {} : screen();
}

/** Sends a command's result to `--output`, or else to stdout. */
export async function emit(text: string, flags: OutputFlags, remedy: string): Promise<void> {
  const path = outputPath(flags);
  if (!path) {
    process.stdout.write(text);
    return;
  }
  await writeFile(path, text).catch((error: unknown) => {
    throw new UsageError(`${path} cannot be written: ${messageOf(error)}`, remedy);
  });
}

function outputPath(flags: OutputFlags): string | undefined {
  return flags.output && flags.output !== "-" ? pathFrom(flags, flags.output) : undefined;
}

function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}
