// `inquest runs`: lists this worktree's stored runs.
import type { Invocation } from "../../core/options.js";
import type { RunSummary } from "../../formats/text/runs.js";
import { reportFile, snapshotFile } from "../../store/run-files.js";
import { openRepoContext, runsOf } from "../../store/runs.js";

/** Returns the newest runs first. `hasMore` says whether the limit left any out. */
export async function listRuns(
  where: Partial<Invocation>,
  limit: number,
): Promise<{ runs: RunSummary[]; hasMore: boolean }> {
  const runs: RunSummary[] = [];
  for await (const run of runsOf(await openRepoContext(where))) {
    if (runs.length === limit) return { runs, hasMore: true };
    const { date, options } = run.manifest;
    const report = await reportFile.read(run);
    // A snapshot is large, so it is read only for a run that has no report.
    const scope = report?.scope ?? (await snapshotFile.read(run))?.change;
    const model = report ? report.model : options.model;
    runs.push({ id: run.id, date, scope: scope?.description, model, report });
  }
  return { runs, hasMore: false };
}
