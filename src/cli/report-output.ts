import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import type { Command } from "commander";
import { messageOf, UsageError } from "../core/errors.js";
import { present } from "../engine/present.js";
import type { Reviewed } from "../engine/review.js";
import { type Format, FORMATS } from "../render/formats.js";
import type { FolderFlag } from "./invocation.js";
import { hasColor } from "./output.js";
import { choice } from "./values.js";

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

/** Called before a review is paid for. */
export function checkOutput(flags: OutputFlags): void {
  const path = outputPath(flags);
  if (!path || existsSync(dirname(path))) return;
  throw new UsageError(
    `The folder of --output does not exist: ${dirname(path)}.`,
    "Create it, or name another file.",
  );
}

/** Prints or writes a run's report, and takes its exit code. */
export async function deliver({ run, report }: Reviewed, flags: OutputFlags): Promise<void> {
  const path = outputPath(flags);
  const screen = path ? {} : { color: hasColor(process.stdout), width: process.stdout.columns };
  const view = {
    format: flags.format ?? "text",
    patches: run.snapshot.shards.flat(),
    all: flags.all,
    ...screen,
  };
  const text = await present(report, view);
  process.exitCode = report.exitCode;
  if (!path) {
    process.stdout.write(text);
    return;
  }
  await writeFile(path, text).catch((error: unknown) => {
    throw new UsageError(
      `The report cannot be written: ${messageOf(error)}`,
      `The run is stored: \`inquest show ${run.id}\` prints it.`,
    );
  });
}

function outputPath({ C, output }: OutputFlags): string | undefined {
  return output && output !== "-" ? resolve(C ?? ".", output) : undefined;
}
