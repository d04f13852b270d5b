// The arguments and output of `inquest triage`.
import { Command } from "commander";
import type { Triage } from "../../core/finding.js";
import { headline } from "../../formats/run-text.js";
import { UsageError } from "../../support/errors.js";
import { addModelOptions, choice, formatOption, type ModelFlags, sandboxOption } from "../flags.js";
import { type FolderFlag, folderOption, invoke } from "../invocation.js";
import { canAsk, printJson, printProse } from "../output.js";

interface Flags extends FolderFlag, ModelFlags {
  sandbox?: boolean;
  run?: string;
  dismiss?: string;
  skip?: string;
  fixed?: boolean;
  queue?: boolean;
  route?: "code" | "spec";
  format?: "text" | "json";
}

type Decision = Omit<Triage, "date">;

const CONSEQUENCES: Record<Triage["decision"], string> = {
  dismiss: "is dismissed, and will not be raised again while its code is unchanged",
  skip: "is skipped, and will not block while its code is unchanged",
  fixed: "is marked as fixed",
  queue: "is queued for a fix, and stays open",
  "route-code": "is to be settled in the code, and stays open until `inquest fix`",
  "route-spec": "is to be settled in the spec, and stays open until `inquest fix`",
};

export function triageCommand(): Command {
  const command = new Command("triage")
    .description("walk through the open findings, or record a decision about some")
    .argument("[finding...]", "ids, such as F1, or file:line; with none, it asks about each")
    .addOption(folderOption())
    .option("--run <id>", "the run; this branch's latest by default")
    .addOption(formatOption())
    .addOption(sandboxOption())
    .optionsGroup("The decision:")
    .option("--dismiss <reason>", "it is no fault; do not raise it while its code is unchanged")
    .option("--skip <reason>", "it is a fault, but not one to fix now")
    .option("--fixed", "it has been fixed")
    .option("--queue", "it is to be fixed")
    .addOption(choice("--route <side>", "which side of a mismatch must change", ["code", "spec"]));
  return addModelOptions(command).action(run);
}

async function run(names: string[], flags: Flags): Promise<void> {
  const wantsQuestions = decisionsIn(flags).length === 0 && flags.format !== "json";
  if (wantsQuestions && canAsk()) {
    const { walkFindings } = await import("../interactive/triage.js");
    return walkFindings(names, flags);
  }
  if (names.length > 0) return decide(names, flags);
  throw new UsageError(
    `No finding was named${wantsQuestions ? ", and there is no terminal to ask on" : ""}.`,
    "Name the findings, as in `inquest triage F1 F2 --skip <reason>`. `inquest show` lists them.",
  );
}

async function decide(names: string[], flags: Flags): Promise<void> {
  const options = { finding: names, run: flags.run, ...decisionOf(flags) };
  const { triage } = await import("../../app/commands/triage.js");
  const { report, findings } = await invoke(flags, (invocation) => triage(invocation, options));
  const { run, blockers, exitCode } = report;
  if (flags.format === "json") {
    return printJson({ run, finding: findings[0], findings, blockers, exitCode });
  }
  for (const { id, file, line } of findings) {
    printProse(`${id} (${file}:${line}) ${CONSEQUENCES[options.decision]}.`);
  }
  printProse(headline(report));
}

function decisionsIn({ dismiss, skip, fixed, queue, route }: Flags): Decision[] {
  const given: (Decision | false | undefined)[] = [
    dismiss !== undefined && { decision: "dismiss", reason: dismiss },
    skip !== undefined && { decision: "skip", reason: skip },
    fixed && { decision: "fixed" },
    queue && { decision: "queue" },
    route && { decision: `route-${route}` },
  ];
  return given.flatMap((decision) => decision || []);
}

function decisionOf(flags: Flags): Decision {
  const [decision, ...others] = decisionsIn(flags);
  if (decision && others.length === 0) return decision;
  throw new UsageError(
    decision ? "A finding takes one decision at a time." : "No decision was given.",
    "Give one of --dismiss <reason>, --skip <reason>, --fixed, --queue or --route code|spec.",
  );
}
