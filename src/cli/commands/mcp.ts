// The flags of `inquest mcp`, which starts the MCP server.
import { Command } from "commander";
import { packageVersion } from "../../support/package.js";
import { sandboxChoice, sandboxOption } from "../flags.js";
import { type FolderFlag, folderOption, invoke } from "../invocation.js";

export function mcpCommand(): Command {
  return new Command("mcp")
    .description("serve host mode to an MCP client, on stdin and stdout")
    .addOption(folderOption())
    .option("--allow-commands", "run the project's own check commands in every review")
    .addOption(sandboxOption())
    .action(run);
}

async function run(
  flags: FolderFlag & { allowCommands?: boolean; sandbox?: boolean },
): Promise<void> {
  // The MCP SDK is imported here so that other commands do not load it.
  const { serve } = await import("../../mcp/server.js");
  const settings = {
    version: packageVersion(),
    allowCommands: flags.allowCommands,
    sandbox: sandboxChoice(flags),
  };
  await invoke(flags, (invocation) => serve({ ...invocation, ...settings }));
}
