// Converts a notebook to the text that is reviewed: its cells' code, on the file's own lines.
import { splitLines } from "../../support/text.js";
import type { NumberedLine } from "../change.js";
import { isNotebookPath } from "../path-kinds.js";
import { type Cell, parseCells } from "./cells.js";
import { partOfUnparsed } from "./unparsed.js";

const SAME_FILE_LINE = "\r\n";
/** A picture that was pasted into a Markdown cell. */
const INLINE_DATA = /(?<=;base64,)[\w+/=]{200,}/g;
const MEDIA_OUTPUT = /"(?:image|audio|video)\/[\w+.-]+": ?"[^"\n]*"/g;

/**
 * The code of a notebook's cells, or, if it cannot be parsed, its text without the outputs. Every
 * line of the file that holds no code is empty in the view, and a blank line of code is one space,
 * so the two can be told apart. Where one line of the file holds several lines of code, as in a
 * minified notebook, the view has a line for each, and all but the last end in CRLF. The view thus
 * carries its own map to the file's lines, and that map survives masking.
 */
export function codeView(json: string): string {
  const cells = parseCells(json);
  if (!cells) return partOfUnparsed(json.replaceAll("\r\n", "\n"), "rest");
  return codeByFileLine(json, cells)
    .map((lines) => `${lines.join(SAME_FILE_LINE)}\n`)
    .join("");
}

/** The JSON without its sources and pictures, numbered as the code view is. No model sees it. */
export function outputsView(json: string): string {
  const cells = parseCells(json);
  if (!cells) return partOfUnparsed(json, "outputs").replace(MEDIA_OUTPUT, "");
  const strings = cells.flatMap((cell) => cell.strings);
  const between = [0, ...strings.map(({ end }) => end)].map((from, index) =>
    json.slice(from, strings[index]?.start),
  );
  const code = codeByFileLine(json, cells);
  return splitLines(between.join("").replace(MEDIA_OUTPUT, ""))
    .map((line, index) => line + "\n".repeat(code[index]?.length || 1))
    .join("");
}

/** The lines of a file that are worth showing, which in a notebook are those of its cells. */
export function shownLines(path: string, lines: readonly string[], first = 1): NumberedLine[] {
  const numbered = lines.map((text, index) => ({ line: first + index, text }));
  return isNotebookPath(path) ? numbered.filter(({ text }) => text !== "") : numbered;
}

/** Maps each line of a view to its line in the file. Returns `undefined` if they are the same. */
export function fileLinesOf(path: string, text: string): number[] | undefined {
  if (!isNotebookPath(path) || !text.includes(SAME_FILE_LINE)) return undefined;
  return text.split(/(?<!\r)\n/).flatMap((row, index) => row.split("\n").map(() => index + 1));
}

/** A line of code belongs to the line of the file on which it starts. */
function codeByFileLine(json: string, cells: readonly Cell[]): string[][] {
  const rows: string[][] = [[]];
  let lineEnd = json.indexOf("\n");
  const rowAt = (offset: number): string[] => {
    for (; lineEnd !== -1 && lineEnd < offset; lineEnd = json.indexOf("\n", lineEnd + 1)) {
      rows.push([]);
    }
    return rows.at(-1) ?? [];
  };
  for (const { type, start, strings } of cells) {
    const isCode = type === "code";
    rowAt(start).push(isCode ? "# %%\n" : `# %% [${type === "markdown" ? type : "raw"}]\n`);
    let unfinishedRow: string[] | undefined;
    for (const { value, start: offset } of strings) {
      const source = isCode ? value : value.replace(INLINE_DATA, "…");
      for (const part of source.split(/(?<=\n)/).filter(Boolean)) {
        const row = unfinishedRow ?? rowAt(offset);
        row.push(unfinishedRow ? `${row.pop()}${part}` : part);
        unfinishedRow = part.endsWith("\n") ? undefined : row;
      }
    }
  }
  rowAt(json.length - 1);
  return rows.map((row) => row.map((line) => line.replace(/\r*\n?$/, "") || " "));
}
