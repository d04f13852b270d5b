// Splits long text into pages, because MCP clients cut a long result short, often silently.
import { z } from "zod";
import { UsageError } from "../support/errors.js";
import { count } from "../support/text.js";

/** This is about 12,000 tokens of code. */
const MAX_PAGE_LENGTH = 40_000;

export const pageNumber = z.int().positive().default(1).describe("Long text comes in pages");

/** Returns the page and, if there are several, a line that says whether more follow. */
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
  const hint = number < pages.length ? ` Read on with page ${number + 1}.` : "";
  return [page, `Page ${number} of ${pages.length}.${hint}`];
}

/** Splits at line ends, unless one line is longer than a page. */
function paginate(text: string): string[] {
  const pages: string[] = [];
  let rest = text;
  while (rest.length > MAX_PAGE_LENGTH) {
    const end = rest.lastIndexOf("\n", MAX_PAGE_LENGTH - 1) + 1 || MAX_PAGE_LENGTH;
    pages.push(rest.slice(0, end));
    rest = rest.slice(end);
  }
  return [...pages, rest];
}
