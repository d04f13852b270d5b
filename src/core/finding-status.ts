// The two answers to "is this finding still open?": one for the exit code, and one for display.
import type { Finding } from "./finding.js";

// The two are not opposites. A finding that a person triaged as `skip` neither counts for the gate
// nor is shown as resolved. A non-blocking one that the fixer found to need no change does both.

/** Whether a finding can still fail the review: it is not fixed, routed, dismissed or skipped. */
export function countsForGate({ outcome, triage }: Pick<Finding, "outcome" | "triage">): boolean {
  if (outcome === "fixed" || outcome === "routed") return false;
  return !["dismiss", "skip", "fixed"].includes(triage?.decision ?? "");
}

/**
 * Whether reports show a finding as needing no more work. A blocking finding never is, whatever
 * its outcome, so that a report cannot look clean while the review fails.
 */
export function isShownAsResolved({ blocking, outcome, triage }: Finding): boolean {
  if (blocking) return false;
  if (outcome === "fixed" || outcome === "no-change-needed" || outcome === "routed") return true;
  return triage?.decision === "dismiss" || triage?.decision === "fixed";
}
