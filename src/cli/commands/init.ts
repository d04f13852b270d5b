// The flags and output of `inquest init`.
import { Command, Option } from "commander";
import type { InitOptions, PlacedFile } from "../../app/setup/init.js";
import { listSome } from "../../support/text.js";
import { choice, sandboxOption } from "../flags.js";
import { type FolderFlag, folderOption, invoke } from "../invocation.js";
import { canAsk, printProse } from "../output.js";

interface InitFlags extends FolderFlag, Pick<InitOptions, "workflow" | "stopHook"> {
  skill?: string;
  input: boolean;
  sandbox?: boolean;
}

const FORGES = ["github", "gitlab", "gitea"] satisfies InitOptions["workflow"][];

export function initCommand(): Command {
  const workflow = choice("--workflow [forge]", "add a CI job", FORGES);
  const skill = new Option("--skill [folder]", "add the agent skill to this folder of skills");
  return new Command("init")
    .description("set this repository up; on a terminal, also choose a model and try a review")
    .addOption(folderOption())
    .addOption(workflow.preset("github"))
    .addOption(skill.preset(".claude/skills"))
    .option("--stop-hook", "add a hook that sends Claude Code back to a review that it left open")
    .option("--no-input", "ask nothing, even on a terminal")
    .addOption(sandboxOption())
    .action(run);
}

async function run(flags: InitFlags): Promise<void> {
  const options = { workflow: flags.workflow, skills: flags.skill, stopHook: flags.stopHook };
  const { init } = await import("../../app/setup/init.js");
  const { commands, files } = await invoke(flags, (invocation) => init(invocation, options));
  const [config] = files;
  const packages = commands.packages?.flatMap(({ paths }) => paths);
  const lines = [
    `Detected commands.check:    ${commands.check?.join(", ") ?? "none"}`,
    `Detected commands.testFile: ${commands.testFile ?? "none"}`,
    ...(packages ? [`Detected commands.packages: ${listSome(packages)}`] : []),
    ...files.map(describe),
    ...(config?.isNew ? [] : ["The detected commands were not added to your config."]),
  ];
  if (!flags.input || !canAsk()) {
    return printProse([...lines, "Next: `inquest doctor` shows what is still missing."].join("\n"));
  }
  const { finishSetUp } = await import("../interactive/init.js");
  await finishSetUp(flags, { summary: lines.join("\n"), files });
}

function describe({ path, isNew, advice = "" }: PlacedFile): string {
  return isNew ? `Wrote ${path}. ${advice}`.trim() : `Kept ${path}, which was there already.`;
}
