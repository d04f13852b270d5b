/** `AZ-001`, or a range such as `AZ-001..AZ-012`, `AZ-001…012` or `AZ-001 to AZ-012`. */
const ID_RANGE =
  /\b([A-Z][A-Z\d]*(?:-[A-Z]+){0,3})-(\d+)(?:(?:\.{2,3}|…|(?: ?(?:\.{2,3}|…|–|-| to ) ?)(?=\1-))(?:\1-)?(\d+))?\b/gi;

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
