// The arguments and output of `inquest show`.
import { Command } from "commander";
import type { FinishedRun } from "../../app/review/review.js";
import { HOST_MODEL } from "../../core/task.js";
import { renderJson } from "../../formats/escape.js";
import { EXIT } from "../../review/report/gate.js";
import { UsageError } from "../../support/errors.js";
import { folderOption, invoke } from "../invocation.js";
import { tell } from "../output.js";
import { addOutputOptions, deliver, emit, type OutputFlags, viewOf } from "../report-output.js";

type Flags = OutputFlags & { run?: string };

/** A finding's id or `file:line`. Neither can be taken for a run's id. */
const FINDING_NAME = /^\s*F\d|:\d/i;
/** Every run's id starts with its day. */
const RUN_NAME = /^\d{8}/;
const NAME_A_FINDING = "Name a finding by its id, such as F2, or as file:line.";

export function showCommand(): Command {
  const command = new Command("show")
    .description("print a stored run and exit as it did, or print findings in full")
    .argument("[id...]", "a run's id, findings such as F2 or file:line, or both")
    .addOption(folderOption())
    .option("--run <id>", "the run; this branch's latest by default");
  return addOutputOptions(command).action(show);
}

async function show(words: string[], flags: Flags): Promise<void> {
  const names = words.filter((word) => FINDING_NAME.test(word));
  const others = words.filter((word) => !names.includes(word));
  const [id, another] = flags.run === undefined ? others : [flags.run, ...others];
  if (another !== undefined) {
    throw new UsageError(
      `"${another}" is not a finding, and one run is shown at a time.`,
      NAME_A_FINDING,
    );
  }
  if (id !== undefined && flags.run === undefined && !RUN_NAME.test(id)) {
    const remedy = `${NAME_A_FINDING} \`inquest runs\` lists the runs.`;
    throw new UsageError(`There is no run or finding "${id}".`, remedy);
  }
  const { openStored } = await import("../../app/commands/show.js");
  const { run, report } = await invoke(flags, (invocation) => openStored(invocation, id));
  if (report && names.length > 0) return showFindings({ run, report }, names, flags);
  if (report) return deliver({ run, report }, flags);
  const isHosted = run.manifest.options.model === HOST_MODEL;
  const remedy = isHosted
    ? "`inquest host next` lists its open tasks"
    : "`inquest --resume` goes on with it";
  tell(`Run ${run.id} has not ended, so it has no report. ${remedy}.`);
  process.exitCode = EXIT.incomplete;
}

async function showFindings(
  { run, report }: FinishedRun,
  names: string[],
  flags: Flags,
): Promise<void> {
  const { format = "text" } = flags;
  if (format !== "text" && format !== "json") {
    const remedy = "Use text or json, or leave the findings out.";
    throw new UsageError(`--format ${format} is for a whole run.`, remedy);
  }
  const { namedFindings } = await import("../../app/commands/named-findings.js");
  const { renderFindings } = await import("../../formats/text/report.js");
  const findings = namedFindings(names, report, run);
  const text =
    format === "json"
      ? renderJson({ run: run.id, findings })
      : renderFindings(findings, viewOf(flags));
  await emit(text, flags, "Name another file.");
}
