// Clients cut a long result short, often in silence, so long text goes out a page at a time.
import { z } from "zod";
import type { Invocation } from "../core/options.js";
import { UsageError } from "../support/errors.js";
import { count } from "../support/text.js";

/** One call of a tool. The server keeps nothing from one call to the next. */
export interface Call {
  invocation: Invocation;
  /** The user's say, given when the server was started. It is never a model's to give. */
  allowCommands?: boolean;
}

/** Data goes out as JSON, and text as it is. */
export type ToolResult = { data: object; isError?: boolean } | { texts: string[] };

export interface Tool<Shape extends z.ZodRawShape = z.ZodRawShape> {
  name: string;
  description: string;
  /** Lets a client skip asking the user. */
  isReadOnly: boolean;
  /** The server adds `directory`. */
  input: Shape;
  run(input: z.output<z.ZodObject<Shape>>, call: Call): Promise<ToolResult>;
}

/** Infers the type of a tool's input from its schema. */
export function tool<Shape extends z.ZodRawShape>(definition: Tool<Shape>): Tool {
  return definition;
}

export const runId = z.string().describe("The run's id, from review_start");
export const taskId = z.string().describe("The task's id");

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
