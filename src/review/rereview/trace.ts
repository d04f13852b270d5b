import type { Anchor, Finding } from "../../core/finding.js";
import { anchorAt, type Source, squeeze } from "../anchor.js";
import { similarity } from "../similarity.js";
import { findQuote } from "../submit/quote.js";

const LEAST_SIMILARITY = 0.5;

/** The place with the finding's own fingerprint, wherever it has moved in its file. */
export function samePlace(finding: Finding, source: Source): Anchor | undefined {
  const firstLine = squeeze(finding.quote.split("\n", 1)[0] ?? "").replace(/…$/, "");
  const length = finding.endLine - finding.line;
  return source.lines
    .flatMap((text, index) => (squeeze(text).startsWith(firstLine) ? [index + 1] : []))
    .map((start) => anchorAt(source, { start, end: start + length }))
    .find(({ fingerprint }) => fingerprint === finding.fingerprint);
}

/**
 * Where a finding's code is after an edit: the same quote, else the line most like it. An edited
 * line may be as wrong as before, so code counts as gone only when nothing like it is left.
 */
export function likeliestPlace(finding: Finding, source: Source): Anchor | undefined {
  const span = source.outline.find(({ name }) => name === finding.symbol);
  const { start, end } = span ?? { start: 1, end: source.lines.length };
  const quoted = findQuote(source.lines, finding.quote, finding.line);
  if (quoted && quoted.start >= start && quoted.start <= end) return anchorAt(source, quoted);

  let best = { line: start, score: 0 };
  for (let line = start; line <= end; line++) {
    const score = similarity(finding.quote, source.lines[line - 1] ?? "");
    if (score > best.score) best = { line, score };
  }
  const isLeft = span !== undefined || best.score >= LEAST_SIMILARITY;
  return isLeft ? anchorAt(source, { start: best.line, end: best.line }) : undefined;
}
