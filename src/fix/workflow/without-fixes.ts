// Adjusts a report for code that lacks the run's fixes: after `undo`, and on a pull request.
import type { Dropped, Finding } from "../../core/finding.js";
import type { Report } from "../../core/report.js";
import { withGateFlag, withoutGateFlag } from "../../review/report/amend.js";
import { applyGate } from "../../review/report/gate.js";
import { NO_OUTCOME } from "./state.js";

/** `edited` lists findings whose edits were made, although their outcome is not `fixed`. */
export function withoutFixes(report: Report, edited: readonly string[] = []): Report {
  const findings = report.findings
    .filter(({ inFix }) => !inFix)
    .map((finding) =>
      finding.outcome === "fixed" || edited.includes(finding.id) ? reopened(finding) : finding,
    );
  const dropped = [
    ...report.dropped,
    ...report.findings.filter(({ inFix }) => inFix).map(asDropped),
  ];
  return awaitingPush({ ...report, findings, dropped, loop: undefined }, false);
}

/** A pull request is still at the reviewed commit, so it has no fix, not even one made by hand. */
export function asPushed(report: Report): Report {
  const findings = report.findings.map((finding) =>
    finding.triage?.decision === "fixed" ? { ...finding, triage: undefined } : finding,
  );
  return withoutFixes({ ...report, findings });
}

/**
 * Keeps the run blocked until its fixes are pushed. The exit code of a run that publishes is its
 * pull request's check, which must not pass because of a local fix.
 */
export function untilPushed(report: Report): Report {
  return awaitingPush(report, report.blockers === 0 && asPushed(report).blockers > 0);
}

function awaitingPush(report: Report, awaitsPush: boolean): Report {
  const cleared = withoutGateFlag(report, "awaitsPush");
  return applyGate(awaitsPush ? withGateFlag(cleared, "awaitsPush") : cleared);
}

/** The finding keeps its proof, so that the fix can be applied again. */
function reopened(finding: Finding): Finding {
  return { ...finding, ...NO_OUTCOME };
}

function asDropped({ file, line, summary, source }: Finding): Dropped {
  const reason = "It is about a fix that this code does not have";
  return { file, line, summary, source, by: "scope", reason };
}
