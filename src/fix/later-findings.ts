// What a review of the fixes adds to the run.
import type { Finding } from "../core/finding.js";
import { isOpen } from "../review/report/gate.js";
import { amend, type Docket, park, reopen } from "./docket.js";
import { isInFix, recognise } from "./recognise.js";
import { type Assignment, type LaterReview, need, type Script } from "./script.js";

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
  const pairs = recognise(reviewed.findings, docket);
  const lastId = Math.max(0, ...known.map(({ id }) => Number(id.slice(1))));
  for (const found of reviewed.findings) {
    const earlier = pairs.get(found);
    if (earlier) {
      meetAgain(docket, { earlier, found, extent, retried }, news);
      continue;
    }
    const inFix = isInFix(found, docket.landed, extent) || undefined;
    news.fresh.push({ ...found, id: `F${lastId + news.fresh.length + 1}`, inFix });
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
  const isFixedByHand = triage?.decision === "fixed";
  if (outcome !== "fixed" && !isFixedByHand) return;

  // The finding keeps its place in the reviewed code, which `undo` and a pull request go by.
  const { file, line, endLine, quote, side, frame, summary, impact } = found;
  amend(docket, id, { proof: undefined, triage: isFixedByHand ? undefined : triage });
  if (extent === "whole") news.stop ??= `a whole pass found ${id} again after its fix`;
  if (extent === "whole" || wasAnswered || isFixedByHand || retried.has(id)) {
    park(
      docket,
      id,
      `Its fix is in the tree, yet it was found again at ${file}:${line}: ${summary}`,
    );
    return;
  }
  retried.add(id);
  reopen(docket, id);
  news.retries.push({
    finding: { ...earlier, file, line, endLine, quote, side, frame, proof: undefined },
    setback: `A fix is in the tree, yet a review found the fault again: ${summary}. ${impact}`,
  });
}

function ledgerOf(findings: Finding[]): string[] {
  return findings.map((finding) => {
    const { file, line, slug, summary } = finding;
    const state = finding.outcome === "fixed" ? "fixed" : "known";
    const decided = isOpen(finding) || state === "fixed" ? state : "decided by the author";
    return `[${decided}] ${file}:${line} ${slug}: ${summary}`;
  });
}
