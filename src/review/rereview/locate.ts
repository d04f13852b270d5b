// Finds the code of an earlier finding in the current trees, and tells whether it has changed.
import type { Rereview, Revisited } from "../../core/baseline.js";
import { type Edit, enclosingSpan, type LineRange, type Span } from "../../core/change.js";
import type { Anchor, Finding, Place } from "../../core/finding.js";
import { similarity } from "../../core/similarity.js";
import type { Snapshot } from "../../core/snapshot.js";
import { anchorAt, frameOf, type Source, withoutWhitespace } from "../anchor.js";
import { findQuote, locateQuote, type SourceLookup } from "../answers/quote.js";

const MIN_SIMILARITY = 0.5;
/** The most changed files that are searched for moved code and for callers. */
export const MAX_FILES_SEARCHED = 50;

export interface LookupContext {
  snapshot: Snapshot;
  /** The files whose patch differs from the last review's, and those that its base changed. */
  changedFiles: string[];
  /** Has the files that the earlier findings point at, and `changedFiles`. */
  lookup: SourceLookup;
  reused?: Rereview["reused"];
}

/** The declaration that contains a finding, and the names that its code uses. */
interface EnclosingDeclaration {
  span?: Span;
  uses: Set<string>;
}

export function locateFinding(finding: Finding, context: LookupContext): Revisited | undefined {
  const source = context.lookup(finding.file, finding.side ?? "new");
  const same = source && samePlace(finding, source);
  const anchor = same ?? (source && likeliestPlace(finding, source)) ?? movedAway(finding, context);
  if (!anchor) return undefined;
  const also = finding.also.flatMap((place) => locateOnSameSide(place, context) ?? []);
  const changed =
    !same ||
    !hasSameCode(finding, same) ||
    hasChangedPlace(finding, context) ||
    hasChangedSurroundings(same, source, context);
  return { finding, anchor, also, changed };
}

export function placesIn(finding: Finding): Place[] {
  return [finding, ...finding.also, ...(finding.evidence ? [finding.evidence] : [])];
}

/** Finds the line with the finding's fingerprint, wherever it has moved in its file. */
function samePlace(finding: Finding, source: Source): Anchor | undefined {
  const firstLine = withoutWhitespace(finding.quote.split("\n", 1)[0] ?? "").replace(/…$/, "");
  const length = finding.quote.split("\n").length - 1;
  return source.lines
    .flatMap((text, index) => (withoutWhitespace(text).startsWith(firstLine) ? [index + 1] : []))
    .map((start) => anchorAt(source, { start, end: start + length }))
    .find(({ fingerprint }) => fingerprint === finding.fingerprint);
}

/**
 * Finds a finding's code after an edit: the same quote, or else the most similar line. An edited
 * line may be as wrong as before, so code counts as gone only when nothing like it is left.
 */
function likeliestPlace(finding: Finding, source: Source): Anchor | undefined {
  const span = source.outline.find(({ name }) => name === finding.symbol);
  const { start, end } = span ?? { start: 1, end: source.lines.length };
  const quoted = findQuote(source.lines, finding.quote, finding.line);
  if (quoted && quoted.start >= start && quoted.start <= end) return anchorAt(source, quoted);

  let best = { line: start, score: 0 };
  for (let line = start; line <= end; line++) {
    const score = similarity(finding.quote, source.lines[line - 1] ?? "");
    if (score > best.score) best = { line, score };
  }
  const isLeft = span !== undefined || best.score >= MIN_SIMILARITY;
  return isLeft ? anchorAt(source, { start: best.line, end: best.line }) : undefined;
}

function movedAway(finding: Finding, context: LookupContext): Anchor | undefined {
  return context.changedFiles
    .map((file) => locateOnSameSide({ ...finding, file }, context))
    .find(Boolean);
}

function locateOnSameSide(place: Place, { lookup }: LookupContext): Anchor | undefined {
  const found = locateQuote(place, lookup);
  return "missing" in found || found.side !== place.side ? undefined : found;
}

function hasSameCode(finding: Finding, anchor: Anchor): boolean {
  const isSameFrame =
    withoutWhitespace(finding.frame.lines.join("")) ===
    withoutWhitespace(frameOf(anchor).lines.join(""));
  return isSameFrame && anchor.codeHash === finding.codeHash;
}

/**
 * Whether any other place that the finding involves has changed, including its verifier's evidence.
 */
function hasChangedPlace(finding: Finding, context: LookupContext): boolean {
  const isInEditedFile = ({ file }: Place): boolean =>
    file !== finding.file && context.changedFiles.includes(file);
  const [, ...others] = placesIn(finding);
  return others.some((place) => isInEditedFile(place) || !locateOnSameSide(place, context));
}

/**
 * Whether related code has changed, since a bug can be fixed away from its own lines. Names alone
 * decide what is related: a wrong guess costs one verification, while a missed fix would block
 * forever.
 */
function hasChangedSurroundings(place: Anchor, home: Source, context: LookupContext): boolean {
  const { snapshot, changedFiles, lookup } = context;
  if (changedFiles.length > MAX_FILES_SEARCHED) return true;
  const declaration = declarationAt(place, home);
  const edits = snapshot.change.files.find(({ path }) => path === home.file)?.edits ?? [];
  const isRelated = (file: string): boolean => {
    if (file !== home.file) {
      // If the fix was to remove a call, only the caller's old version still has the name.
      const sides = [lookup(file, "new"), lookup(file, "old")];
      return sides.some((source) => source && isRelatedFile(declaration, source));
    }
    // A removed line never changes, so any edit to its file may be the fix.
    return place.side === "old" || edits.some((edit) => isRelatedEdit(declaration, home, edit));
  };
  return changedFiles.some(isRelated);
}

function declarationAt(place: Anchor, home: Source): EnclosingDeclaration {
  const span = enclosingSpan(home.outline, place.line);
  return { span, uses: namesIn(span ? textOfLines(home, span) : place.excerpt.lines) };
}

/** Whether another file calls the declaration, or declares something that it uses. */
function isRelatedFile(declaration: EnclosingDeclaration, { lines, outline }: Source): boolean {
  return calls(lines, declaration) || outline.some((span) => declaration.uses.has(shortName(span)));
}

/**
 * Whether an edit in the same file is in a caller of the declaration, or in something that it uses.
 */
function isRelatedEdit(declaration: EnclosingDeclaration, home: Source, edit: Edit): boolean {
  const last = edit.newStart + Math.max(0, edit.newLines - 1);
  const seen = new Set([declaration.span]);
  for (let line = edit.newStart; line <= last; line++) {
    const span = enclosingSpan(home.outline, line);
    if (span && seen.has(span)) continue;
    seen.add(span);
    // A line outside every declaration is usually an import, which declares the names on it.
    const lines = textOfLines(home, span ?? { start: line, end: line });
    const declared = span ? [shortName(span)] : [...namesIn(lines)];
    const isUsed = declared.some((name) => declaration.uses.has(name));
    if (isUsed || calls(lines, declaration)) return true;
  }
  return false;
}

function calls(lines: string[], { span }: EnclosingDeclaration): boolean {
  return span !== undefined && namesIn(lines).has(shortName(span));
}

export function textOfLines({ lines }: Source, { start, end }: LineRange): string[] {
  return lines.slice(start - 1, end);
}

export function shortName({ name }: Span): string {
  return name.slice(name.lastIndexOf(".") + 1);
}

export function namesIn(lines: string[]): Set<string> {
  return new Set(lines.join("\n").match(/[\p{L}_$][\p{L}\p{N}_$]*/gu));
}
