// Finds where the work begins that the last review with no scope flag did not let pass.
import { countsForGate } from "../core/finding-status.js";
import { baselineFile, reportFile } from "./run-files.js";
import { type RepoContext, runsOf } from "./runs.js";

/** The base of the branch's latest review in the default scope, if it has an open blocker. */
export async function blockedBase(
  repo: RepoContext,
  branch: string | undefined,
): Promise<string | undefined> {
  for await (const run of runsOf(repo)) {
    const { scope = { kind: "auto" }, paths = [] } = run.manifest.options;
    if (scope.kind !== "auto" || paths.length > 0) continue;
    // A report is much larger than a baseline, so those of other branches are not read.
    const baseline = await baselineFile.read(run);
    if (!baseline || baseline.branch !== branch) continue;
    const report = await reportFile.read(run);
    const isBlocked = report?.findings.some(
      (finding) => finding.blocking || (finding.confirmedBefore && countsForGate(finding)),
    );
    return isBlocked ? report?.scope.base : undefined;
  }
  return undefined;
}
