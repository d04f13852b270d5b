// The flags and output of `inquest runs`.
import { Command } from "commander";
import type { RunSummary } from "../../formats/text/runs.js";
import { formatOption, parseWholeNumber } from "../flags.js";
import { type FolderFlag, folderOption, invoke } from "../invocation.js";
import { printJson, screen, tell } from "../output.js";

interface Flags extends FolderFlag {
  limit?: number;
  format?: "text" | "json";
}

const DEFAULT_LIMIT = 10;

export function runsCommand(): Command {
  return new Command("runs")
    .description("list this worktree's stored runs, newest first")
    .addOption(folderOption())
    .option("--limit <count>", `how many to list; ${DEFAULT_LIMIT} by default`, parseWholeNumber)
    .addOption(formatOption())
    .action(list);
}

async function list(flags: Flags): Promise<void> {
  const { listRuns } = await import("../../app/commands/list-runs.js");
  const { runs, hasMore } = await invoke(flags, (invocation) =>
    listRuns(invocation, flags.limit ?? DEFAULT_LIMIT),
  );
  if (flags.format === "json") return printJson({ runs: runs.map(rowOf), hasMore });
  if (runs.length === 0) return tell("This worktree has no run yet. Start one with `inquest`.");
  const { renderRuns } = await import("../../formats/text/runs.js");
  const minutesSince = (date: string): number => (Date.now() - Date.parse(date)) / 60_000;
  process.stdout.write(renderRuns(runs, { ...screen(), minutesSince }));
  if (hasMore) tell("There are older runs, which a higher --limit lists.");
}

function rowOf({ report, ...run }: RunSummary): object {
  if (!report) return { ...run, status: "unfinished" };
  const { status, findings, blockers, exitCode } = report;
  return { ...run, status, findings: findings.length, blockers, exitCode };
}
