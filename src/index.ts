// The public entry point of the library.
import { runReview } from "./app/review/review.js";
import type { ReviewOptions } from "./core/options.js";
import type { Report } from "./core/report.js";

export type { Scope } from "./core/change.js";
export { UsageError } from "./support/errors.js";
export type { Finding } from "./core/finding.js";
export type { ProgressEvent, ReviewOptions } from "./core/options.js";
export type { Report } from "./core/report.js";

/**
 * Reviews a change and returns its report. If a model fails, the report is `incomplete`. The
 * promise rejects only with a `UsageError`, with the signal's reason, or on an internal error.
 */
export async function review(options: ReviewOptions = {}): Promise<Report> {
  const { report } = await runReview(options);
  return report;
}
