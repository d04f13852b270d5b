// `inquest triage`: records a person's decision about a finding.
import { realpathSync } from "node:fs";
import { posix, relative, resolve, sep } from "node:path";
import type { Finding, Triage } from "../../core/finding.js";
import type { Invocation } from "../../core/options.js";
import type { Report } from "../../core/report.js";
import { commitThatChanged } from "../../git/ancestry.js";
import { logEntryOf } from "../../memory/new-entries.js";
import { appendToLog } from "../../memory/log-files.js";
import type { ActiveRun } from "../../store/runs.js";
import { UsageError } from "../../support/errors.js";
import { listSome } from "../../support/text.js";
import { amendReport } from "../review/save-report.js";
import { openStored } from "./show.js";
import { maskForRun } from "../../run/trees/mask.js";

export interface TriageOptions extends Omit<Triage, "date"> {
  /** A finding's id, or its `file:line`. */
  finding: string;
  /** The run's id. The default is this worktree's latest run. */
  run?: string;
}

const MAX_LISTED = 10;

/** Records the decision on the finding and in the log. A later decision replaces it. */
export async function triage(
  where: Partial<Invocation>,
  { finding: target, run: id, decision, reason: given }: TriageOptions,
): Promise<{ report: Report; finding: Finding }> {
  if (!given?.trim() && (decision === "dismiss" || decision === "skip")) {
    throw new UsageError(
      `--${decision} needs a reason.`,
      "Say why in a few words; the next reader of this finding sees them.",
    );
  }
  const { run } = await openStored(where, id);
  const reason = await maskForRun(given?.trim() || undefined, run);
  const report = await amendReport(run, async (stored) => {
    const finding = findingAt(target, stored, run);
    const date = new Date().toISOString();
    const commit =
      decision === "fixed"
        ? await commitThatChanged(run.objects, finding.file, run.snapshot.change)
        : undefined;
    const event = { event: decision, reason, date, commit };
    await appendToLog(run, [
      logEntryOf({ snapshot: run.snapshot, report: stored }, finding, event),
    ]);
    const decided = { ...finding, triage: { decision, reason, date } };
    return { ...stored, findings: stored.findings.map((it) => (it === finding ? decided : it)) };
  });
  return { report, finding: findingAt(target, report, run) };
}

function findingAt(target: string, { findings }: Report, run: ActiveRun): Finding {
  const [finding, ...others] = findings.filter(matcherOf(target.trim(), run));
  if (finding && others.length === 0) return finding;
  const listed = (some: Finding[]): string =>
    listSome(
      some.map(({ id, file, line }) => `${id} (${file}:${line})`),
      MAX_LISTED,
    );
  if (finding) {
    const problem = `${target} fits several findings: ${listed([finding, ...others])}.`;
    throw new UsageError(problem, "Name one by its id.");
  }
  throw new UsageError(
    `Run ${run.id} has no finding ${target}.`,
    findings.length > 0 ? `It has ${listed(findings)}.` : "It has none; --run names another run.",
  );
}

/** A path may be relative to the repository's root, as in reports, or to the current folder. */
function matcherOf(
  target: string,
  { invocation, repository }: ActiveRun,
): (it: Finding) => boolean {
  const place = /^(?<path>.+?):(?<line>\d+)(?:[-:]\d+)?$/.exec(target)?.groups;
  if (!place?.path) return ({ id }) => id === target.toUpperCase();
  const fromHere = relative(repository.root, resolve(realpathSync(invocation.cwd), place.path));
  const paths = [place.path, fromHere].map((path) => posix.normalize(path.replaceAll(sep, "/")));
  const at = Number(place.line);
  return ({ file, line, endLine }) => paths.includes(file) && line <= at && at <= endLine;
}
