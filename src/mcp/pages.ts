// Clients cut a long result short, often in silence, so long text goes out a page at a time.
import { z } from "zod";
import { UsageError } from "../core/errors.js";
import { count } from "../core/text.js";

/** Some 12,000 tokens of code. */
const PAGE_CHARACTERS = 40_000;

export const pageNumber = z.int().positive().default(1).describe("Long text comes in pages");

/** The page, and then a line that says whether more follow. */
export function pageOf(text: string, number: number): string[] {
  const pages = paginate(text);
  const page = pages[number - 1];
  if (page === undefined) {
    throw new UsageError(
      `There is no page ${number}.`,
      `The text has ${count(pages.length, "page")}.`,
    );
  }
  if (pages.length === 1) return [page];
  const sequel = number < pages.length ? ` Read on with page ${number + 1}.` : "";
  return [page, `Page ${number} of ${pages.length}.${sequel}`];
}

/** Breaks after a line, unless that line alone fills the page. */
function paginate(text: string): string[] {
  const pages: string[] = [];
  let rest = text;
  while (rest.length > PAGE_CHARACTERS) {
    const end = rest.lastIndexOf("\n", PAGE_CHARACTERS - 1) + 1 || PAGE_CHARACTERS;
    pages.push(rest.slice(0, end));
    rest = rest.slice(end);
  }
  return [...pages, rest];
}
