// The arguments and output of `inquest publish`.
import { Command } from "commander";
import type { PublishOptions } from "../../app/commands/publish-stored.js";
import { EXIT } from "../../review/report/gate.js";
import { type FolderFlag, folderOption, invoke } from "../invocation.js";
import { tell } from "../output.js";

export function publishCommand(): Command {
  return new Command("publish")
    .description("post a stored run to its pull request")
    .argument("[run]", "the run's id; this branch's latest by default")
    .addOption(folderOption())
    .option("--pr <number or URL>", "the pull request, for a run that does not name one")
    .option("--resolve-fixed", "also resolve the threads of fixed findings")
    .action(publish);
}

async function publish(run: string | undefined, flags: FolderFlag & PublishOptions): Promise<void> {
  const { publishStored } = await import("../../app/commands/publish-stored.js");
  const { failure } = await invoke(flags, (where) => publishStored(where, { ...flags, run }));
  if (failure === undefined) return;
  tell(`error: Publishing failed: ${failure}`);
  process.exitCode = EXIT.incomplete;
}
