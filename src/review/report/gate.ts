// Decides which findings block, and the exit code.
import type { Finding } from "../../core/finding.js";
import { countsForGate } from "../../core/finding-status.js";
import type { Report } from "../../core/report.js";
import { type FailOn, isAtLeast } from "../../core/vocabulary.js";

export const EXIT = { passed: 0, blocked: 1, usage: 2, incomplete: 3 } as const;

export function blocks(
  finding: Pick<Finding, "verdict" | "severity" | "rule" | "outcome" | "triage">,
  failOn: FailOn,
): boolean {
  if (failOn === "never" || finding.verdict !== "confirmed" || !countsForGate(finding)) {
    return false;
  }
  return finding.rule?.hardBlocker === true || isAtLeast(finding.severity, failOn);
}

/**
 * Recomputes what blocks, and the exit code. Any code that changes a report must call this last.
 */
export function applyGate(report: Report): Report {
  const findings = report.findings.map((finding) => {
    const blocking = blocks(finding, report.gate.failOn);
    return {
      ...finding,
      blocking,
      held: finding.held && !blocking,
      minor: finding.minor && !blocking,
    };
  });
  const blockers = findings.filter(({ blocking }) => blocking).length;
  return {
    ...report,
    findings,
    blockers,
    exitCode: blockers > 0 || report.gate.awaitsPush ? EXIT.blocked : exitCodeOf(report),
  };
}

function exitCodeOf({ gate, status, loop }: Report): number {
  if (gate.exclusionsBroken) return EXIT.usage;
  if (gate.publishFailed || loop?.ending === "stopped") return EXIT.incomplete;
  const isExcused = gate.allowIncomplete && gate.tasksAnswered > 0;
  return status === "incomplete" && !isExcused ? EXIT.incomplete : EXIT.passed;
}
