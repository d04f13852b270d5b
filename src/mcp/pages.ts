// Splits long text into pages, because MCP clients cut a long result short, often silently.
import { z } from "zod";
import { UsageError } from "../support/errors.js";
import { count } from "../support/text.js";

/**
 * Codex cuts a result at about 10,000 tokens. The limit is in bytes, since they follow tokens more
 * closely than characters do in scripts such as Chinese.
 */
const MAX_PAGE_BYTES = 24_000;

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

/** For a tool that has no pages, and is asked for less instead. */
export function firstPageOf(text: string): string[] {
  const [page = "", ...rest] = paginate(text);
  return rest.length === 0 ? [page] : [page, "There is no room for the rest. Ask for less."];
}

/** Splits at line ends, unless one line is longer than a page. */
function paginate(text: string): string[] {
  const pages: string[] = [];
  let rest = text;
  for (;;) {
    const fitting = new TextEncoder().encodeInto(rest, new Uint8Array(MAX_PAGE_BYTES)).read;
    if (fitting === rest.length) return [...pages, rest];
    const end = rest.lastIndexOf("\n", fitting - 1) + 1 || fitting;
    pages.push(rest.slice(0, end));
    rest = rest.slice(end);
  }
}
