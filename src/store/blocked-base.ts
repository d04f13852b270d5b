// Remembers where the work begins that a review with no scope flag did not let pass.
import type { Finding } from "../core/finding.js";
import type { Report } from "../core/report.js";
import { blocks } from "../review/report/gate.js";
import { unique } from "../support/lists.js";
import { baselineFile, type BlockedWork } from "./run-files.js";
import { type ActiveRun, type RepoContext, type Run, runsOf } from "./runs.js";

/** The base of the branch's blocked work. A run that is resumed must not decide its own scope. */
export async function blockedBase(
  repo: RepoContext,
  branch: string | undefined,
  ownRun?: string,
): Promise<string | undefined> {
  return (await latestBlockedWork(repo, branch, ownRun))?.base;
}

/**
 * What is blocked once this report is saved. Blocked work is released only by a complete review in
 * which nothing fails the gates that blocked it, so a more lenient review cannot make it pass.
 */
export async function blockedWorkAfter(
  run: ActiveRun,
  { findings, gate, scope, status }: Report,
): Promise<BlockedWork | undefined> {
  if (!hasDefaultScope(run)) return undefined;
  const earlier = await latestBlockedWork(run, run.snapshot.change.branch);
  const gates = unique([gate.failOn, ...(earlier?.gates ?? [])]);
  const isOpen = (finding: Finding): boolean => {
    const verdict = finding.confirmedBefore ? "confirmed" : finding.verdict;
    return gates.some((failOn) => blocks({ ...finding, verdict }, failOn));
  };
  const isUndecided = earlier !== undefined && status === "incomplete";
  return isUndecided || findings.some(isOpen) ? { base: scope.base, gates } : undefined;
}

async function latestBlockedWork(
  repo: RepoContext,
  branch: string | undefined,
  exceptRun?: string,
): Promise<BlockedWork | undefined> {
  for await (const run of runsOf(repo)) {
    if (run.id === exceptRun || !hasDefaultScope(run)) continue;
    const baseline = await baselineFile.read(run);
    if (baseline && baseline.branch === branch) return baseline.blocked;
  }
  return undefined;
}

function hasDefaultScope({ manifest }: Pick<Run, "manifest">): boolean {
  const { scope = { kind: "auto" }, paths = [] } = manifest.options;
  return scope.kind === "auto" && paths.length === 0;
}
