// Saves and amends a run's report, and updates everything that is derived from its findings.
import { join } from "node:path";
import { hasRun } from "../../core/check.js";
import type { Report } from "../../core/report.js";
import { HOST_MODEL } from "../../core/task.js";
import { historiesOf, withDecision } from "../../memory/history.js";
import { overdueLine, straySlugNotes, uncoveredPatterns } from "../../memory/learn/patterns.js";
import { appendToLog, readOwnLog } from "../../memory/log-files.js";
import { newLogEntries } from "../../memory/new-entries.js";
import { debtOf } from "../../review/report/debt.js";
import { applyGate } from "../../review/report/gate.js";
import { testsLine } from "../../review/report/tests.js";
import { baselineOf } from "../../review/rereview/baseline.js";
import { blockedWorkAfter } from "../../store/blocked-base.js";
import type { ActiveRun } from "../../store/runs.js";
import { UsageError } from "../../support/errors.js";
import { idsOf, unique } from "../../support/lists.js";
import { baselineFile, reportFile } from "../../store/run-files.js";
import { publishedFile } from "./published-file.js";

const LOCK_RETRIES = { retries: 150, minTimeout: 10, maxTimeout: 100 };

/**
 * Stores a report together with everything derived from its findings: triage decisions, the gate,
 * the debt score, the memory log and the next review's baseline. Saving twice changes nothing.
 */
export async function saveReport(run: ActiveRun, given: Report): Promise<Report> {
  const { snapshot } = run;
  const { shared } = snapshot.memory;
  const own = await readOwnLog(run);
  const known = historiesOf({ own, shared });
  const findings = given.findings.map((finding) => withDecision(finding, given, known));
  const decided = { ...given, findings };
  const news = newLogEntries({ snapshot, report: decided }, known, new Date().toISOString());
  await appendToLog(run, news);

  const histories = news.length > 0 ? historiesOf({ own: [...own, ...news], shared }) : known;
  const slugs = findings.map(({ slug }) => slug);
  const report = applyGate({
    ...decided,
    notes: unique([...given.notes, ...straySlugNotes(slugs, snapshot.config)]),
    learning: overdueLine(uncoveredPatterns(histories, snapshot)),
    // A published review's tests ran elsewhere, so the local snapshot knows nothing of them.
    tests: (await publishedFile.read(run)) ? given.tests : testsLine(snapshot, findings),
    debt: given.debt && debtOf(snapshot, findings),
  });
  const review = baselineOf(snapshot, report);
  const checkBlockers = report.findings.filter(
    ({ blocking, source }) => blocking && report.checks.some(({ id }) => id === source),
  );
  const checksRun = idsOf(report.checks.filter(hasRun));
  const { branch } = snapshot.change;
  const blocked = await blockedWorkAfter(run, report);
  await baselineFile.write(run, { branch, review, checkBlockers, checksRun, blocked });
  await reportFile.write(run, report);
  return report;
}

/** Changes a finished run's report under a lock, so that concurrent commands lose no update. */
export async function amendReport(
  run: ActiveRun,
  amend: (report: Report) => Report | Promise<Report>,
): Promise<Report> {
  const { lock } = await import("proper-lockfile");
  const path = join(run.directory, "report.json");
  const release = await lock(path, { realpath: false, retries: LOCK_RETRIES });
  try {
    return await saveReport(run, await amend(await finishedReport(run)));
  } finally {
    await release();
  }
}

export async function finishedReport(run: ActiveRun): Promise<Report> {
  const report = await reportFile.read(run);
  if (report) return report;
  const isHosted = run.manifest.options.model === HOST_MODEL;
  throw new UsageError(
    `Run ${run.id} has not ended, so it has no report.`,
    isHosted ? "`inquest host next` lists its open tasks." : "`inquest --resume` goes on with it.",
  );
}
