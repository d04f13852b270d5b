// The flags and output of `inquest rules` and `rules lint`.
import { Command } from "commander";
import { renderSettingProblems, renderSelection } from "../../rules/format.js";
import {
  addModelOptions,
  addScopeOptions,
  formatOption,
  type ModelFlags,
  modelOptionsOf,
  type ScopeFlags,
  scopeOptionsOf,
} from "../flags.js";
import { type FolderFlag, folderOption, invoke } from "../invocation.js";
import { print, printJson } from "../output.js";

interface FormatFlag {
  format?: "text" | "json";
}

export function rulesCommand(): Command {
  const lintCommand = new Command("lint")
    .description("find faults in the working tree's config and rule files; exit 1 if there are any")
    .addOption(folderOption())
    .addOption(formatOption())
    .action((_flags, command: Command) => lint(command.optsWithGlobals()));
  const command = new Command("rules")
    .description("print the rules that a review of a change would load, and why")
    .addOption(formatOption())
    .addCommand(lintCommand);
  return addModelOptions(addScopeOptions(command)).action(select);
}

async function select(flags: ScopeFlags & ModelFlags & FormatFlag): Promise<void> {
  const options = { ...(await scopeOptionsOf(flags)), ...modelOptionsOf(flags) };
  const { rulesFor } = await import("../../app/commands/rules.js");
  const selection = await invoke(flags, (invocation) => rulesFor({ ...options, ...invocation }));
  const { selected, ...rest } = selection;
  if (flags.format === "json") printJson({ selectedRules: selected, ...rest });
  else print(renderSelection(selection));
}

async function lint(flags: FolderFlag & FormatFlag): Promise<void> {
  const { lintRules } = await import("../../app/commands/rules.js");
  const faults = await invoke(flags, lintRules);
  if (flags.format === "json") printJson({ faults });
  else print(renderSettingProblems(faults));
  process.exitCode = faults.length > 0 ? 1 : 0;
}
