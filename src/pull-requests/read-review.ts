// Reads the review that is published on a pull request, as its summary shows it now.
import type { Finding } from "../core/finding.js";
import type { Report } from "../core/report.js";
import { count } from "../support/text.js";
import { closedFindings, publishedFinding, type PublishedState } from "./state.js";

export interface ReviewOnForge {
  report: Report;
  /** Each finding of the report, by its handle. */
  findings: Map<string, Finding>;
}

/** Dismissed findings are left out, and shortened ones are taken whole from their threads. */
export function currentReview(published: PublishedState): ReviewOnForge | undefined {
  const { review } = published;
  if (!review) return undefined;
  const closed = closedFindings(review, published);
  const findings = new Map<string, Finding>();
  for (const finding of review.report.findings.filter((each) => !closed.includes(each))) {
    const handle = review.handles[finding.id] ?? finding.id;
    findings.set(handle, publishedFinding(published, handle) ?? finding);
  }
  const report = { ...review.report, findings: [...findings.values()] };
  if (closed.length > 0) {
    const dismissed = count(closed.length, "finding was", "findings were");
    report.notes = [...report.notes, `${dismissed} dismissed on the pull request.`];
  }
  if (review.lost) {
    report.notes = [...report.notes, "The summary had room for only part of this report."];
  }
  // Without its lost findings the report could pass where the pull request does not.
  if (review.lost?.findings) {
    const message = `${count(review.lost.findings, "finding")} did not fit in the summary.`;
    report.problems = [...report.problems, { message }];
    report.status = "incomplete";
    report.gate = { ...report.gate, allowIncomplete: false };
  }
  return { report, findings };
}
