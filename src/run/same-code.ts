// Searches the head for copies of the code in which a fault was confirmed.
import type { Tree } from "../core/change.js";
import type { Finding, Place } from "../core/finding.js";
import { isNotebookPath, isSamplePath, isTestPath } from "../core/path-kinds.js";
import type { Report } from "../core/report.js";
import { isDefect } from "../core/vocabulary.js";
import { withoutWhitespace } from "../review/anchor.js";
import type { ActiveRun } from "../store/runs.js";
import { unique } from "../support/lists.js";
import { splitLines } from "../support/text.js";
import { isSourceFile } from "../core/source-files.js";
import { maskedView } from "./trees/mask.js";

/** Shorter code, such as `return null;`, is the same in many places for no common reason. */
const MIN_CODE_CHARS = 16;
const MAX_PATTERN_CHARS = 200;
const MAX_SEARCHED_FINDINGS = 20;
const MAX_HITS = 500;
const MAX_COPIES = 10;

/** Adds `sameCode` to the confirmed defects whose quoted lines also stand elsewhere. */
export async function withSameCode(run: ActiveRun, report: Report): Promise<Report> {
  const faults = report.findings
    .filter((finding) => isWorthSearching(finding, report))
    .slice(0, MAX_SEARCHED_FINDINGS);
  if (faults.length === 0) return report;
  const files = await filesLike(faults, maskedView(run, run.snapshot.change.trees).new);
  const excluded = new Set(run.snapshot.fileSet.excluded.map(({ path }) => path));
  const reported = report.findings.flatMap((finding) => [finding, ...finding.also]);
  const isNews = ({ file, line }: Place): boolean =>
    !excluded.has(file) && !reported.some((place) => place.file === file && place.line === line);

  const findings = report.findings.map((finding) => {
    const copies = faults.includes(finding) ? copiesOf(finding, files).filter(isNews) : [];
    return copies.length > 0 ? { ...finding, sameCode: copies.slice(0, MAX_COPIES) } : finding;
  });
  return { ...report, findings };
}

/** A check has already looked everywhere that it applies. */
function isWorthSearching(finding: Finding, { checks }: Report): boolean {
  const { verdict, category, minor, side, file, quote, source } = finding;
  return (
    verdict === "confirmed" &&
    isDefect(category) &&
    !minor &&
    side !== "old" &&
    isSourceFile(file) &&
    withoutWhitespace(quote).length >= MIN_CODE_CHARS &&
    !checks.some(({ id }) => id === source)
  );
}

/** One search serves all findings: it looks for the longest line of each, however it is spaced. */
async function filesLike(faults: Finding[], head: Tree): Promise<Map<string, string[]>> {
  const patterns = faults.map(({ quote }) => {
    const [longest = ""] = splitLines(quote).sort((a, b) => b.trim().length - a.trim().length);
    const tokens =
      longest
        .trim()
        .slice(0, MAX_PATTERN_CHARS)
        .match(/\w+|\S/gu) ?? [];
    return tokens.map((token) => token.replace(/[.[\\()*+?{|^$]/, "\\$&")).join("[ \t]*");
  });
  const { hits } = await head.search({ patterns, match: "regex", limit: MAX_HITS });
  const paths = unique(hits.map(({ path }) => path)).filter(
    (path) =>
      isSourceFile(path) && !isTestPath(path) && !isSamplePath(path) && !isNotebookPath(path),
  );
  const texts = await head.read(paths);
  return new Map([...texts].map(([path, text]) => [path, splitLines(text)]));
}

/**
 * A finding from a later round of a loop has the line numbers of the edited file. If its code is
 * not at its line here, a match in that file may be the finding itself.
 */
function copiesOf(finding: Finding, files: Map<string, string[]>): Place[] {
  const places = placesOfQuote(finding, files);
  const isInPlace = places.some(({ file, line }) => file === finding.file && line === finding.line);
  return isInPlace ? places : places.filter(({ file }) => file !== finding.file);
}

function placesOfQuote({ quote }: Finding, files: Map<string, string[]>): Place[] {
  const wanted = splitLines(quote).map(withoutWhitespace);
  return [...files].flatMap(([file, lines]) =>
    lines.flatMap((_, start) => {
      const isCopy = wanted.every((text, n) => withoutWhitespace(lines[start + n] ?? "") === text);
      if (!isCopy) return [];
      return [
        { file, line: start + 1, quote: lines.slice(start, start + wanted.length).join("\n") },
      ];
    }),
  );
}
