// Finds the line of a dependency's entry in a manifest or lockfile.
import type { Position } from "../../core/check.js";
import { splitLines } from "../../support/text.js";

/** A lockfile writes a package's version within this many lines of its name. */
const ENTRY_LINES = 3;

/**
 * Prefers a line with the name that has `detail` (such as a version) on it or just below it, then
 * the first line with the name, then the first with `detail`. The text is searched because the
 * parsers keep no positions: only a few of their thousands of entries ever need one.
 */
export function locateDependency(file: string, text: string, name: string, detail = ""): Position {
  const lines = splitLines(text);
  const pattern = namePattern(name);
  const named = lines.flatMap((line, index) => (pattern.test(line) ? [index] : []));
  const hasDetail = (index: number, length: number): boolean =>
    lines.slice(index, index + length).some((line) => line.includes(detail));
  const index =
    named.find((each) => hasDetail(each, 1)) ??
    named.find((each) => hasDetail(each, ENTRY_LINES)) ??
    named[0] ??
    lines.findIndex((line) => line.includes(detail));
  return { file, line: Math.max(index, 0) + 1 };
}

/** Python spells one name in several ways, and Maven writes the group on a line of its own. */
function namePattern(name: string): RegExp {
  const spelling = (name.split(":").at(-1) ?? name).replace(/\W|_/g, (character) =>
    "-_.".includes(character) ? "[-_.]" : `\\${character}`,
  );
  return new RegExp(`(?:^|[\\s"'>:[,]|node_modules/|^\\s*/)${spelling}(?![\\w.-]|/\\D)`, "i");
}
