// The arguments and output of `inquest fix` and `inquest prove`.
import { Command } from "commander";
import { EXIT } from "../../review/report/gate.js";
import {
  addModelOptions,
  keepTestsOption,
  type ModelFlags,
  modelOptionsOf,
  sandboxChoice,
  sandboxOption,
} from "../flags.js";
import { folderOption, invoke } from "../invocation.js";
import { tell } from "../output.js";
import { addOutputOptions, checkOutput, deliver, type OutputFlags } from "../report-output.js";

type Flags = ModelFlags &
  OutputFlags & {
    run?: string;
    pr?: string;
    safe?: boolean;
    widen?: boolean;
    keepTests?: boolean;
    sandbox?: boolean;
  };

const HOST_GOES_ON = `A host answered this run, so the work waits for its tasks.
\`inquest host next\` lists them, and \`inquest show\` then prints the result.
With --model, that model answers them instead.`;

export function fixCommand(): Command {
  const command = new Command("fix")
    .description("fix findings of a stored run in the working tree")
    .argument("[id...]", "the findings; by default, the open ones that the arbiter finds worth it")
    .addOption(folderOption())
    .option("--run <id>", "the run; this branch's latest by default")
    .option("--pr <number or URL>", "take the review that is published on this pull request")
    .addOption(sandboxOption())
    .option("--safe", "only the findings whose fix changes no logic")
    .option("--widen", "apply the parked patches of the named findings")
    .addOption(keepTestsOption());
  return addOutputOptions(addModelOptions(command)).action((ids: string[], flags: Flags) =>
    work(ids, flags, { prove: false }),
  );
}

export function proveCommand(): Command {
  const command = new Command("prove")
    .description("reproduce findings of a stored run with a failing test, and change nothing")
    .argument("[id...]", "the findings; by default, the open ones that are not yet reproduced")
    .addOption(folderOption())
    .option("--run <id>", "the run; this branch's latest by default")
    .option("--pr <number or URL>", "take the review that is published on this pull request")
    .addOption(sandboxOption());
  return addOutputOptions(addModelOptions(command)).action((ids: string[], flags: Flags) =>
    work(ids, flags, { prove: true }),
  );
}

async function work(ids: string[], flags: Flags, { prove }: { prove: boolean }): Promise<void> {
  checkOutput(flags);
  const { fixStored } = await import("../../app/commands/fix.js");
  const { run, report } = await invoke(flags, (invocation) =>
    fixStored(
      { ...modelOptionsOf(flags), sandbox: sandboxChoice(flags), ...invocation },
      {
        run: flags.run,
        pr: flags.pr,
        ids,
        prove,
        safe: flags.safe,
        widen: flags.widen,
        keepTests: flags.keepTests,
      },
    ),
  );
  if (report) return deliver({ run, report }, flags);
  tell(HOST_GOES_ON);
  process.exitCode = EXIT.incomplete;
}
