// Finds the edits that only repeat a rename which the change has already made elsewhere.
import { type ChangedSource, type Edit, linesOfEdit } from "../../core/change.js";
import { groupBy, unique } from "../../support/lists.js";
import { splitLines } from "../../support/text.js";

const MIN_REPEATS = 3;
const NAME = /([A-Za-z_$][\w$]*)/;
/** Replacing one of these changes what the code does, however often it is done. */
const KEYWORD =
  /^(true|false|null|nil|none|undefined|and|or|not|break|continue|return|let|var|const)$/i;

/** The first edit of each rename is not among them, so that it is still shown in its setting. */
export function repeatedRenames(sources: readonly ChangedSource[]): Set<Edit> {
  const renames = sources.flatMap(({ before = "", after = "", edits }) => {
    const [oldLines, newLines] = [splitLines(before), splitLines(after)];
    return edits.flatMap((edit) => {
      const removed = linesOfEdit(oldLines, edit, "old");
      const added = linesOfEdit(newLines, edit, "new");
      const rename = renameBetween(removed.join("\n"), added.join("\n"));
      return rename ? [{ edit, rename }] : [];
    });
  });
  const repeated = [...groupBy(renames, ({ rename }) => rename).values()]
    .filter(({ length }) => length >= MIN_REPEATS)
    .flatMap((group) => group.slice(1));
  return new Set(repeated.map(({ edit }) => edit));
}

/** The old and new name, if the texts differ in nothing else. */
function renameBetween(before: string, after: string): string | undefined {
  // Splitting on a captured name leaves the names at the odd indexes.
  const [old, now] = [before.split(NAME), after.split(NAME)];
  if (old.length !== now.length) return undefined;
  const swaps = old.flatMap((part, index) => {
    const other = now[index] ?? "";
    if (part === other) return [];
    const isName = index % 2 === 1 && !KEYWORD.test(part) && !KEYWORD.test(other);
    return [isName ? `${part} ${other}` : undefined];
  });
  return unique(swaps).length === 1 ? swaps[0] : undefined;
}
