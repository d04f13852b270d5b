// The flags and output of `inquest doctor`.
import { Command } from "commander";
import type { Diagnosis } from "../../app/setup/doctor.js";
import type { ReviewOptions } from "../../core/options.js";
import { FAIL_ON, LEVELS } from "../../core/vocabulary.js";
import { fitMessage } from "../../formats/text/message.js";
import { EXIT } from "../../review/report/gate.js";
import {
  addModelOptions,
  choice,
  formatOption,
  type ModelFlags,
  modelOptionsOf,
  sandboxChoice,
  sandboxOption,
} from "../flags.js";
import { type FolderFlag, folderOption, invoke } from "../invocation.js";
import { print, printJson } from "../output.js";

interface DoctorFlags
  extends FolderFlag,
    ModelFlags,
    Pick<ReviewOptions, "level" | "failOn" | "allowCommands" | "sandbox"> {
  run?: boolean;
  format?: "text" | "json";
}

/** A longer cell does not widen its column. It only shifts the rest of its own row. */
const MAX_COLUMN_WIDTH = 36;
const MIN_DETAIL_WIDTH = 30;

export function doctorCommand(): Command {
  const command = new Command("doctor")
    .description("print the settings in effect, their origin, and what is missing")
    .addOption(folderOption())
    .addOption(formatOption())
    .addOption(choice("--level <level>", "as for a review", ["auto", ...LEVELS]))
    .addOption(choice("--fail-on <severity>", "as for a review", FAIL_ON))
    .option("--allow-commands", "as for a review")
    .addOption(sandboxOption())
    .option("--run", "also try the project's commands in the sandbox");
  return addModelOptions(command).action(run);
}

async function run(flags: DoctorFlags): Promise<void> {
  const { diagnose } = await import("../../app/setup/doctor.js");
  const { level, failOn, allowCommands } = flags;
  const options = {
    ...modelOptionsOf(flags),
    level,
    failOn,
    allowCommands,
    sandbox: sandboxChoice(flags),
    run: flags.run,
  };
  const diagnosis = await invoke(flags, (invocation) => diagnose(invocation, options));
  if (flags.format === "json") printJson(diagnosis);
  else print(describe(diagnosis));
  if (diagnosis.needs.some(({ status }) => status === "broken")) process.exitCode = EXIT.usage;
}

function describe({ settings, needs }: Diagnosis): string {
  const settingRows = settings.map(({ name, value, origin, source }) => [
    name,
    String(value ?? "-"),
    source ? `${origin} ${source}` : origin,
  ]);
  const { columns } = process.stdout;
  const labels = aligned(needs.map(({ status, name }) => [status, name]));
  const margin = Math.max(...labels.map((label) => `${label}  `.length));
  const room = columns && Math.max(columns - margin, MIN_DETAIL_WIDTH);
  const needRows = needs.flatMap(({ name, status, detail, remedy }) =>
    fitMessage(remedy ? `${detail}\n${remedy}` : detail, room)
      .split("\n")
      .map((line, index) => (index === 0 ? [status, name, line] : ["", "", line])),
  );
  return ["Settings", ...aligned(settingRows), "", "Needs", ...aligned(needRows)].join("\n");
}

function aligned(rows: string[][]): string[] {
  const widthOf = (column: number): number =>
    Math.max(
      0,
      ...rows.map((row) => row[column]?.length ?? 0).filter((n) => n <= MAX_COLUMN_WIDTH),
    );
  return rows.map((row) =>
    `  ${row.map((cell, column) => cell.padEnd(widthOf(column))).join("  ")}`.trimEnd(),
  );
}
