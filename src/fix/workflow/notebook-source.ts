// Writes a cell's new source into a notebook's JSON, and leaves every other byte as it was.
import type { Cell } from "../../core/notebook/cells.js";
import { groupBy } from "../../support/lists.js";

/** The cell must have some source already. Its layout is kept: one string, or a list of lines. */
export function withCellSource(json: string, cell: Cell, source: string): string {
  const { strings, isList } = cell;
  const [start, end] = [strings[0]?.start ?? 0, strings.at(-1)?.end ?? 0];
  const isListOfLines = isList && strings.every(({ value }) => !/\n[^]/.test(value));
  const values = isListOfLines ? source.split(/(?<=\n)/) : [source];
  // Editors differ in what they escape, so an unedited line keeps its original JSON text.
  const unedited = groupBy(strings, ({ value }) => value);
  const written = values.map((value) => {
    const same = unedited.get(value)?.shift();
    return same ? json.slice(same.start, same.end) : JSON.stringify(value);
  });
  const separator = strings[1]
    ? json.slice(strings[0]?.end, strings[1].start)
    : `,${json.slice(cell.start + 1, start)}`;
  return json.slice(0, start) + written.join(separator) + json.slice(end);
}
