/** `AZ-001`, as its prefix and its number. */
const ID = String.raw`\b([A-Z][A-Z\d]*(?:-[A-Z]+){0,3})-(\d+)`;
/** `..012`, `..AZ-012` or ` to AZ-012`. A dash starts an end only where the prefix follows. */
const END = String.raw`(?:\.{2,3}|…| ?(?:\.{2,3}|…|–|-|to) ?\1-)(\d+)`;
const ID_RANGE = new RegExp(String.raw`${ID}(?:${END})?\b`, "gi");

export interface IdRange {
  written: string;
  prefix: string;
  first: number;
  last: number;
}

/** The ids and ranges of ids in a text. One id is a range of one. */
export function idRangesIn(text: string): IdRange[] {
  return [...text.matchAll(ID_RANGE)].map(([written, prefix = "", first, last = first]) => ({
    written,
    prefix: prefix.toUpperCase(),
    first: Number(first),
    last: Number(last),
  }));
}

export function holds({ prefix, first, last }: IdRange, id: string): boolean {
  if (!id.startsWith(`${prefix}-`)) return false;
  const number = Number.parseInt(id.slice(prefix.length + 1), 10);
  return number >= first && number <= last;
}
