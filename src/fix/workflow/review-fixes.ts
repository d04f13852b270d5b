// Reviews the applied fixes, and merges what that review finds into the run's report.
import type { Finding, Place } from "../../core/finding.js";
import { countsForGate } from "../../core/finding-status.js";
import { pairAfterFixes } from "../../core/identity.js";
import { withoutWhitespace } from "../../review/anchor.js";
import { appendFindings } from "../../review/report/amend.js";
import { placesIn } from "../../review/rereview/locate.js";
import { splitLines } from "../../support/text.js";
import { type FixerInput, type LaterReview, perform, type Workflow } from "./effects.js";
import { updateFinding, type FixState, park, reopen, type AppliedFix } from "./state.js";

interface FixReviewResult {
  fresh: Finding[];
  /** The findings that were found again after their fix. Each gets one retry. */
  retries: FixerInput[];
  /** Why the loop must not go on. */
  stop?: string;
}

/** `retried` has the ids of findings that have used their retry, and this review adds to it. */
export function* reviewAgain(
  state: FixState,
  { extent, paths }: Pick<LaterReview, "extent" | "paths">,
  retried: Set<string>,
): Workflow<FixReviewResult> {
  const known = state.report.findings;
  const trees = { old: extent === "whole" ? state.base : state.reviewedTree, new: state.tree };
  const reviewed = yield* perform("review", {
    extent,
    trees,
    paths,
    settled: knownFindings(known),
  });

  const result: FixReviewResult = { fresh: [], retries: [] };
  const pairs = pairAfterFixes(reviewed.findings, known, (found, earlier) =>
    quotesFix(found, fixesOf(earlier, state.landed)),
  );
  const fresh: Finding[] = [];
  for (const found of reviewed.findings) {
    const earlier = pairs.get(found);
    if (earlier) handleRepeat(state, { earlier, found, extent, retried }, result);
    else fresh.push({ ...found, inFix: isInFix(found, state.landed, extent) || undefined });
  }

  const merged = reviewed.merged + pairs.size;
  const added = { ...reviewed, findings: fresh, merged };
  const { report, appended } = appendFindings(state.report, added, state.lastId);
  state.report = report;
  result.fresh = appended;
  state.faults.push(...reviewed.problems);
  const [problem] = reviewed.problems;
  if (problem) return { ...result, stop: `the fixes were not fully reviewed: ${problem.message}` };
  state.reviewedTree = state.tree;
  return result;
}

interface RepeatedFinding {
  earlier: Finding;
  found: Finding;
  extent: LaterReview["extent"];
  retried: Set<string>;
}

function handleRepeat(
  state: FixState,
  { earlier, found, extent, retried }: RepeatedFinding,
  result: FixReviewResult,
): void {
  const { id, outcome, triage } = earlier;
  const wasAnswered = triage !== undefined && state.questions.includes(id);
  if (wasAnswered) result.stop ??= `${id} came back after you had answered it`;
  const isFixedByHand = triage?.decision === "fixed";
  if (outcome !== "fixed" && !isFixedByHand) return;

  // The stored finding keeps its position in the reviewed code, since `undo` and pull requests rely
  // on it. Only the retry gets the new position.
  const { file, line, endLine, quote, side, frame, summary, impact } = found;
  updateFinding(state, id, { proof: undefined, triage: isFixedByHand ? undefined : triage });
  if (extent === "whole") result.stop ??= `a whole pass found ${id} again after its fix`;
  if (extent === "whole" || wasAnswered || isFixedByHand || retried.has(id)) {
    park(
      state,
      id,
      `Its fix is in the tree, yet it was found again at ${file}:${line}: ${summary}`,
    );
    return;
  }
  retried.add(id);
  reopen(state, id);
  result.retries.push({
    finding: { ...earlier, file, line, endLine, quote, side, frame, proof: undefined },
    previousFailure: `A fix is in the tree, yet a review found the fault again: ${summary}. ${impact}`,
  });
}

function knownFindings(findings: Finding[]): string[] {
  return findings.map((finding) => {
    const { file, line, slug, summary } = finding;
    const state = finding.outcome === "fixed" ? "fixed" : "known";
    const decided = countsForGate(finding) || state === "fixed" ? state : "decided by the author";
    return `[${decided}] ${file}:${line} ${slug}: ${summary}`;
  });
}

function fixesOf({ id }: Finding, appliedFixes: AppliedFix[]): AppliedFix[] {
  const curingIds = appliedFixes.flatMap((fix) => (fix.id === id ? (fix.curedBy ?? []) : []));
  return appliedFixes.filter((fix) => fix.id === id || curingIds.includes(fix.id));
}

/** Whether the quoted code includes a line that one of the fixes wrote. */
function quotesFix({ file, quote }: Place, fixes: AppliedFix[]): boolean {
  const written = fixes
    .filter(({ files }) => files.includes(file))
    .flatMap(({ patch }) => splitLines(patch).filter((line) => line.startsWith("+")))
    .map((line) => withoutWhitespace(line.slice(1)));
  return splitLines(quote).some(
    (line) => /\w/.test(line) && written.includes(withoutWhitespace(line)),
  );
}

/**
 * Whether a finding is about code that one of our fixes wrote. The answer is false when unsure,
 * because `undo` and publishing drop such findings and must not drop one in the author's own code.
 */
function isInFix(
  found: Finding,
  appliedFixes: AppliedFix[],
  extent: LaterReview["extent"],
): boolean {
  const isEdited = appliedFixes.some(({ files }) => files.includes(found.file));
  const isRemovedByFix = isEdited && extent === "edits" && found.side === "old";
  const isInKeptProof =
    isEdited && appliedFixes.some(({ proof }) => proof?.testFile === found.file);
  return (
    isRemovedByFix ||
    isInKeptProof ||
    placesIn(found).some((place) => quotesFix(place, appliedFixes))
  );
}
