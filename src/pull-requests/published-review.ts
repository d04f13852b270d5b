// The copy of a report that a summary carries, so that a fresh clone can work with its findings.
import { z } from "zod";
import type { Finding } from "../core/finding.js";
import { type Report, reportSchema } from "../core/report.js";
import { applyGate, EXIT } from "../review/report/gate.js";
import { truncate } from "../support/text.js";

const MAX_SHORT_PROSE_CHARS = 300;
const MAX_SHORT_ROWS = 20;

export const publishedReviewSchema = z.object({
  /** The report as it was published. Later dismissals are not applied to it. */
  report: reportSchema,
  /** Each finding's handle, by its id in the report. */
  handles: z.record(z.string(), z.string()),
  /** Set if the report was shortened to fit. It counts the findings that were left out. */
  lost: z.object({ findings: z.number(), blockers: z.number() }).optional(),
});
export type PublishedReview = z.infer<typeof publishedReviewSchema>;

/** The report without the given findings. A blocker that was lost to the size limit still blocks. */
export function reportWithout({ report, lost }: PublishedReview, closed: Finding[]): Report {
  const findings = report.findings.filter((finding) => !closed.includes(finding));
  const gated = applyGate({ ...report, findings });
  if (!lost?.blockers) return gated;
  return { ...gated, blockers: gated.blockers + lost.blockers, exitCode: EXIT.blocked };
}

/** Yields ever smaller copies: whole findings, then shortened ones, then fewer of those. */
export function* smallerReviews(review: PublishedReview): Generator<PublishedReview> {
  const report = withoutAnalysis(review.report);
  yield { ...review, report };

  const { findings: lostBefore = 0, blockers: blockersBefore = 0 } = review.lost ?? {};
  const keeping = (findings: Finding[]): PublishedReview => {
    const rest = report.findings.slice(findings.length);
    const blockers = blockersBefore + rest.filter(({ blocking }) => blocking).length;
    const handles = Object.fromEntries(findings.map(({ id }) => [id, review.handles[id] ?? ""]));
    const lost = { findings: lostBefore + rest.length, blockers };
    return { report: { ...withFewRows(report), findings }, handles, lost };
  };
  yield keeping(report.findings);
  const short = report.findings.map(shortened);
  for (let kept = short.length; kept > 0; kept = Math.floor(kept * 0.75)) {
    yield keeping(short.slice(0, kept));
  }
}

/** The map can be far larger than the findings, and any clone can compute it again. */
function withoutAnalysis(report: Report): Report {
  const none = { items: [], omitted: 0 };
  const lists = {
    symbols: none,
    definitions: none,
    predicates: none,
    peers: none,
    dependencies: none,
  };
  return { ...report, map: { files: [], notes: [], ...lists }, peers: [], predicates: [] };
}

function withFewRows(report: Report): Report {
  const unread = report.files.filter(({ status }) => status === "skipped" || status === "unread");
  return {
    ...report,
    files: unread.slice(0, MAX_SHORT_ROWS),
    leads: report.leads.slice(0, MAX_SHORT_ROWS),
    problems: report.problems.slice(0, MAX_SHORT_ROWS),
    rules: [],
    passes: [],
    dropped: [],
    gaps: [],
  };
}

function shortened(finding: Finding): Finding {
  const short = (text: string): string => truncate(text, MAX_SHORT_PROSE_CHARS);
  const { why, impact, fix } = finding;
  const prose = { why: short(why), impact: short(impact), fix: short(fix) };
  return { ...finding, ...prose, verification: undefined, suggestion: undefined, proof: undefined };
}
