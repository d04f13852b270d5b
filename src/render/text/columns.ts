// Measures and fits plain text by the columns that it takes in a terminal.

/** East Asian scripts, their punctuation, full-width forms and emoji take two columns. */
const WIDE =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}\u3000-\u303f\u30fc\uff01-\uff60]/u;
const WIDTHLESS = /[\p{Mn}\p{Me}\p{Cf}]/u;

/** Longer than any path. An unbounded match of megabytes would overflow the stack. */
const LONGEST_WORD = 5000;

/** What a line may not break within: a wide character or a word, with the space before it. */
const UNBREAKABLE = new RegExp(
  ` ?(?:${WIDE.source}|(?:(?!${WIDE.source})[^ ]){1,${LONGEST_WORD}})`,
  "gu",
);

export function columns(text: string): number {
  let total = 0;
  for (const character of text) {
    if (WIDE.test(character)) total += 2;
    else if (!WIDTHLESS.test(character)) total += 1;
  }
  return total;
}

/** Cuts code into at most `most` rows of a width, and marks the end if that is not all of it. */
export function slices(text: string, width: number, most: number): string[] {
  const rows: string[] = [];
  let row = "";
  let used = 0;
  for (const character of text) {
    used += columns(character);
    if (used > width) {
      if (rows.length + 1 === most) return [...rows, row.replace(/.$/u, "…")];
      rows.push(row);
      row = "";
      used = columns(character);
    }
    row += character;
  }
  return [...rows, row];
}

/** A word that is wider than a line stays whole, so that a path can still be clicked. */
export function wrap(text: string, width: number): string[] {
  return text
    .trim()
    .split("\n")
    .flatMap((paragraph) => wrapParagraph(paragraph.replace(/[ \t]+/g, " "), width));
}

function wrapParagraph(paragraph: string, width: number): string[] {
  const lines: string[] = [];
  let line = "";
  for (const word of paragraph.match(UNBREAKABLE) ?? []) {
    if (line !== "" && columns(line + word) > width) {
      lines.push(line);
      line = "";
    }
    line = line === "" ? word.trimStart() : line + word;
  }
  return [...lines, line];
}
