// What a review of the fixes adds to the run.
import type { Finding } from "../core/finding.js";
import { isOpen } from "../review/report/gate.js";
import { amend, type Docket, park, reopen } from "./docket.js";
import { type Assignment, type LaterReview, need, type Script } from "./script.js";

/** Outside any function, a fault of one kind this near to another is taken to be the same. */
const NEAR_LINES = 5;

export interface News {
  fresh: Finding[];
  /** Fixes that did not hold, for their one retry. */
  retries: Assignment[];
  /** Why the loop must not go on. */
  stop?: string;
}

/** `retried` holds the findings that have been found again before, and gains those of this review. */
export function* reviewAgain(
  docket: Docket,
  { extent, paths }: Pick<LaterReview, "extent" | "paths">,
  retried: Set<string>,
): Script<News> {
  const known = docket.report.findings;
  const trees = { old: extent === "whole" ? docket.base : docket.reviewedTree, new: docket.tree };
  const reviewed = yield* need("review", { extent, trees, paths, settled: ledgerOf(known) });

  const news: News = { fresh: [], retries: [] };
  const met = new Set<string>();
  const lastId = Math.max(0, ...known.map(({ id }) => Number(id.slice(1))));
  for (const found of reviewed.findings) {
    const earlier = sameAs(found, known);
    if (!earlier) news.fresh.push({ ...found, id: `F${lastId + news.fresh.length + 1}` });
    else if (!met.has(earlier.id)) meetAgain(docket, { earlier, found, extent, retried }, news);
    if (earlier) met.add(earlier.id);
  }

  const { report } = docket;
  docket.report = {
    ...report,
    findings: [...report.findings, ...news.fresh],
    dropped: [...report.dropped, ...reviewed.dropped],
    candidates: report.candidates + reviewed.candidates,
    merged: report.merged + reviewed.merged + reviewed.findings.length - news.fresh.length,
  };
  docket.faults.push(...reviewed.problems);
  const [problem] = reviewed.problems;
  if (problem) return { ...news, stop: `the fixes were not fully reviewed: ${problem.message}` };
  docket.reviewedTree = docket.tree;
  return news;
}

interface Meeting {
  earlier: Finding;
  found: Finding;
  extent: LaterReview["extent"];
  retried: Set<string>;
}

function meetAgain(docket: Docket, { earlier, found, extent, retried }: Meeting, news: News): void {
  const { id, outcome, triage } = earlier;
  const wasAnswered = triage !== undefined && docket.questions.includes(id);
  if (wasAnswered) news.stop ??= `${id} came back after you had answered it`;
  if (outcome !== "fixed") return;

  const { file, line, endLine, quote, side, frame, fingerprint, codeHash } = found;
  const place = { file, line, endLine, quote, side, frame, fingerprint, codeHash };
  amend(docket, id, { ...place, proof: undefined });
  if (extent === "whole") news.stop ??= `a whole pass found ${id} again after its fix`;
  if (extent === "whole" || wasAnswered || retried.has(id)) {
    park(docket, id, `Its fix is in the tree, yet a review found it again: ${found.summary}`);
    return;
  }
  retried.add(id);
  reopen(docket, id);
  const setback = `A fix is in the tree, yet a review found the fault again: ${found.summary}. ${found.impact}`;
  news.retries.push({ finding: { ...earlier, ...place, proof: undefined }, setback });
}

/** A fix changes the line, and with it the fingerprint, so the kind of fault counts too. */
function sameAs(found: Finding, known: Finding[]): Finding | undefined {
  const alike = known.filter(
    ({ file, category }) => file === found.file && category === found.category,
  );
  const isBeside = ({ symbol, line }: Finding): boolean =>
    symbol === found.symbol && (symbol !== undefined || Math.abs(line - found.line) <= NEAR_LINES);
  return (
    alike.find(({ fingerprint }) => fingerprint === found.fingerprint) ??
    alike.find((finding) => finding.slug === found.slug && isBeside(finding))
  );
}

function ledgerOf(findings: Finding[]): string[] {
  return findings.map((finding) => {
    const { file, line, slug, summary } = finding;
    const state = finding.outcome === "fixed" ? "fixed" : "known";
    const decided = isOpen(finding) || state === "fixed" ? state : "decided by the author";
    return `[${decided}] ${file}:${line} ${slug}: ${summary}`;
  });
}
