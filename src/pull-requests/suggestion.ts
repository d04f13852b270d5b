// Decides whether a finding's suggestion is safe to offer as a one-click commit.
import { parseFile } from "../code/syntax/parse.js";
import type { FileSource } from "../core/change.js";
import type { Finding } from "../core/finding.js";
import { isNotebookPath } from "../core/path-kinds.js";
import { codeBlock } from "../formats/escape.js";
import { containsMask } from "../secrets/secret-files.js";
import { splitLines } from "../support/text.js";

/**
 * People commit a suggestion without reading it closely, so only one that is sure to fit is
 * offered.
 */
export async function canBeApplied(finding: Finding, head: FileSource): Promise<boolean> {
  const { file, line, endLine, suggestion } = finding;
  if (!suggestion || finding.side === "old" || containsMask(suggestion)) return false;
  // The suggestion is code, and the forge would write it over lines of JSON.
  if (isNotebookPath(file)) return false;
  const text = (await head.read([file])).get(file) ?? "";
  const lines = splitLines(text);
  const [above, below] = [lines.slice(0, line - 1), lines.slice(endLine)];
  const replaced = lines.slice(line - 1, endLine);
  const replacement = splitLines(suggestion);

  const applies = isSame(replaced, splitLines(finding.quote)) && !isSame(replaced, replacement);
  if (!applies || !survivesFence(replacement)) return false;
  if (repeatsNeighbour(replacement, replaced, above, below)) return false;
  const edited = [...above, ...replacement, ...below].join("\n");
  return (await syntaxErrors(file, `${edited}\n`)) <= (await syntaxErrors(file, text));
}

function isSame(a: string[], b: string[]): boolean {
  return a.join("\n") === b.join("\n");
}

/**
 * Whether a code block shows the lines unchanged. It spells out hidden characters, and the forge
 * would commit what is shown.
 */
function survivesFence(lines: string[]): boolean {
  return isSame(splitLines(codeBlock(lines.join("\n"))).slice(1, -1), lines);
}

/**
 * Whether the replacement repeats a line next to it. Models tend to add such context, which would
 * then be in the file twice.
 */
function repeatsNeighbour(
  replacement: string[],
  replaced: string[],
  above: string[],
  below: string[],
): boolean {
  const reach = replacement.length;
  const neighbours = new Set([...above.slice(-reach), ...below.slice(0, reach)].map(comparisonKey));
  const own = new Set(replaced.map(comparisonKey));
  return replacement
    .map(comparisonKey)
    .some((line) => line && neighbours.has(line) && !own.has(line));
}

/**
 * The form in which lines are compared. A line with no word keeps its indentation, since nothing
 * else tells one closing bracket from another.
 */
function comparisonKey(line: string): string {
  return /\w/.test(line) ? line.trim() : line.trimEnd();
}

/**
 * Counts syntax errors, or gives zero for a language with no grammar. An empty leaf is a missing
 * token that the parser inserted, and counts as an error.
 */
async function syntaxErrors(path: string, text: string): Promise<number> {
  const pending = (await parseFile(path, text))?.root.children() ?? [];
  let errors = 0;
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (node.kind() === "ERROR" || (node.isLeaf() && node.text() === "")) errors++;
    for (const child of node.children()) pending.push(child);
  }
  return errors;
}
