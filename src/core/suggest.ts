import { diffChars } from "diff/lib/diff/character.js";

/** Two swapped letters and one wrong letter each take two edits. */
const FEWEST_EDITS_ALLOWED = 2;
const LETTERS_PER_EDIT = 3;

/** The known word that a misspelt one was probably meant to be. */
export function nearest(written: string, known: readonly string[]): string | undefined {
  const ranked = known
    .map((word) => ({ word, edits: editsBetween(bare(written), bare(word)) }))
    .sort((a, b) => a.edits - b.edits);
  return ranked.find(({ edits }) => edits < Infinity)?.word;
}

/** A remedy: the likely word, or else all of them. */
export function suggest(written: string, known: readonly string[]): string {
  const likely = nearest(written, known);
  return likely ? `Did you mean "${likely}"?` : `Use one of: ${known.join(", ")}.`;
}

function bare(word: string): string {
  return word.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

function editsBetween(written: string, word: string): number {
  const maxEditLength = Math.max(FEWEST_EDITS_ALLOWED, Math.floor(word.length / LETTERS_PER_EDIT));
  const changes = diffChars(written, word, { maxEditLength });
  if (!changes) return Infinity;
  const edits = changes.filter(({ added, removed }) => added || removed);
  return edits.map(({ value }) => value).join("").length;
}
