// `inquest triage`: records a person's decision about findings.
import type { Finding, Triage } from "../../core/finding.js";
import type { Invocation } from "../../core/options.js";
import type { Report } from "../../core/report.js";
import { commitThatChanged } from "../../git/ancestry.js";
import { logEntryOf } from "../../memory/new-entries.js";
import { appendToLog } from "../../memory/log-files.js";
import { UsageError } from "../../support/errors.js";
import { idsOf } from "../../support/lists.js";
import { amendReport } from "../review/save-report.js";
import { namedFindings } from "./named-findings.js";
import { openStored } from "./show.js";
import { maskForRun } from "../../run/trees/mask.js";

export interface TriageOptions extends Omit<Triage, "date"> {
  /** A finding's id, or its `file:line`, or several of those. */
  finding: string | string[];
  /** The run's id. The default is this branch's latest run. */
  run?: string;
}

/**
 * Records the decision on each finding and in the log, or on none if a name is wrong. A later
 * decision replaces it.
 */
export async function triage(
  where: Partial<Invocation>,
  { finding: names, run: id, decision, reason: given }: TriageOptions,
): Promise<{ report: Report; findings: Finding[] }> {
  if (!given?.trim() && (decision === "dismiss" || decision === "skip")) {
    throw new UsageError(
      `--${decision} needs a reason.`,
      "Say why in a few words; the next reader of this finding sees them.",
    );
  }
  const { run } = await openStored(where, id);
  const reason = await maskForRun(given?.trim() || undefined, run);
  let ids: string[] = [];
  const report = await amendReport(run, async (stored) => {
    const named = namedFindings([names].flat(), stored, run);
    ids = idsOf(named);
    const date = new Date().toISOString();
    const entries = named.map(async (finding) => {
      const commit =
        decision === "fixed"
          ? await commitThatChanged(run.objects, finding.file, run.snapshot.change)
          : undefined;
      const event = { event: decision, reason, date, commit };
      return logEntryOf({ snapshot: run.snapshot, report: stored }, finding, event);
    });
    await appendToLog(run, await Promise.all(entries));
    const findings = stored.findings.map((finding) =>
      named.includes(finding) ? { ...finding, triage: { decision, reason, date } } : finding,
    );
    return { ...stored, findings };
  });
  return { report, findings: namedFindings(ids, report, run) };
}
