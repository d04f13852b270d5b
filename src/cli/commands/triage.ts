// The arguments and output of `inquest triage`.
import { Command } from "commander";
import type { Triage } from "../../core/finding.js";
import { headline } from "../../formats/run-text.js";
import { UsageError } from "../../support/errors.js";
import { choice, formatOption } from "../flags.js";
import { type FolderFlag, folderOption, invoke } from "../invocation.js";
import { print, printJson } from "../output.js";

interface Flags extends FolderFlag {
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
  "route-code": "is to be settled in the code, and stays open",
  "route-spec": "is to be settled in the spec, and stays open",
};

export function triageCommand(): Command {
  return new Command("triage")
    .description("record a decision about a finding")
    .argument("<finding>", "its id, such as F1, or its file:line")
    .addOption(folderOption())
    .option("--run <id>", "the run; this worktree's latest by default")
    .addOption(formatOption())
    .optionsGroup("The decision:")
    .option("--dismiss <reason>", "it is no fault; do not raise it while its code is unchanged")
    .option("--skip <reason>", "it is a fault, but not one to fix now")
    .option("--fixed", "it has been fixed")
    .option("--queue", "it is to be fixed")
    .addOption(choice("--route <side>", "which side of a mismatch must change", ["code", "spec"]))
    .action(decide);
}

async function decide(target: string, flags: Flags): Promise<void> {
  const options = { finding: target, run: flags.run, ...decisionOf(flags) };
  const { triage } = await import("../../app/commands/triage.js");
  const { report, finding } = await invoke(flags, (invocation) => triage(invocation, options));
  const { run, blockers, exitCode } = report;
  if (flags.format === "json") return printJson({ run, finding, blockers, exitCode });
  print(`${finding.id} (${finding.file}:${finding.line}) ${CONSEQUENCES[options.decision]}.`);
  print(headline(report));
}

function decisionOf({ dismiss, skip, fixed, queue, route }: Flags): Decision {
  const given: (Decision | false | undefined)[] = [
    dismiss !== undefined && { decision: "dismiss", reason: dismiss },
    skip !== undefined && { decision: "skip", reason: skip },
    fixed && { decision: "fixed" },
    queue && { decision: "queue" },
    route && { decision: `route-${route}` },
  ];
  const [decision, ...others] = given.filter(Boolean);
  if (decision && others.length === 0) return decision;
  throw new UsageError(
    decision ? "A finding takes one decision at a time." : "No decision was given.",
    "Give one of --dismiss <reason>, --skip <reason>, --fixed, --queue or --route code|spec.",
  );
}
