// The read-only tools with which a model looks through the code before and after the change.
import { z } from "zod";
import type { Trees } from "../core/change.js";
import { shownLines } from "../core/notebook/view.js";
import { globMatcher } from "../support/glob.js";
import { unique } from "../support/lists.js";
import { count, splitLines, truncate } from "../support/text.js";

/** The most characters that one tool call returns. */
export const MAX_RESULT_LENGTH = 16_000;

const MAX_LINES = 400;
const MAX_HITS = 60;
const MAX_COMMITS = 15;
const MAX_LINE_LENGTH = 500;

interface Tool {
  /** This is sent, and paid for, with every request, so keep it short. */
  description: string;
  parameters: z.ZodObject;
  run(input: unknown, trees: Trees): Promise<string[]>;
}

function tool<Shape extends z.ZodRawShape>(
  description: string,
  shape: Shape,
  run: (input: z.output<z.ZodObject<Shape>>, trees: Trees) => Promise<string[]>,
): Tool {
  const parameters = z.object(shape);
  return { description, parameters, run: (input, trees) => run(parameters.parse(input), trees) };
}

const side = z.enum(["old", "new"]).optional();
const lineNumber = z.coerce.number().optional();

const read = tool(
  "Read lines of a file. Side old is before the change.",
  { path: z.string(), start: lineNumber, end: lineNumber, side },
  async ({ path, start = 1, end = Infinity, side = "new" }, trees) => {
    const name = fromRoot(path);
    const text = (await trees[side].read([name])).get(name);
    if (text === undefined) return [`No readable file ${name} on the ${side} side.`];
    const lines = splitLines(text);
    const all = shownLines(name, lines);
    const shown = all.filter(({ line }) => line >= start && line <= end).slice(0, MAX_LINES);
    const numbered = shown.map((each) => `${each.line} ${each.text}`);
    if (shown.length === all.length) return numbered;
    return [...numbered, `(The file has ${count(lines.length, "line")}.)`];
  },
);

const search = tool(
  "Find text in the repository. Path is a file, folder or glob.",
  { pattern: z.string(), regex: z.boolean().optional(), path: z.string().optional(), side },
  async ({ pattern, regex, path = "", side = "new" }, trees) => {
    const { hits, truncated } = await trees[side].search({
      patterns: [pattern],
      match: regex ? "regex" : "text",
      paths: fromRoot(path) === "" ? undefined : [fromRoot(path)],
      limit: MAX_HITS,
    });
    const lines = hits.map((hit) => `${hit.path}:${hit.line}: ${hit.text}`);
    return truncated ? [...lines, "(There are more. Narrow the search.)"] : lines;
  },
);

const list = tool(
  "List a folder, or the files that match a glob.",
  { path: z.string().optional() },
  async ({ path = "" }, trees) => {
    const name = fromRoot(path);
    const folder = name === "" ? "" : `${name}/`;
    const paths = await trees.new.list();
    const inside = paths.filter((file) => file.startsWith(folder));
    if (inside.length === 0) {
      return paths.includes(name) ? [name] : paths.filter(globMatcher([name]));
    }
    return unique(
      inside.map((file) => file.slice(0, file.indexOf("/", folder.length) + 1) || file),
    );
  },
);

const history = tool(
  "List earlier commits to a file.",
  { path: z.string() },
  async ({ path }, trees) => {
    const commits = await trees.history(fromRoot(path), MAX_COMMITS);
    return commits.map(
      ({ id, date, subject }) => `${id.slice(0, 10)} ${date.slice(0, 10)} ${subject}`,
    );
  },
);

export const BROWSING_TOOLS = new Map(Object.entries({ read, search, list, history }));

/** Drops the `./` and the slashes that models put around a path. */
function fromRoot(path: string): string {
  return path
    .split("/")
    .filter((part) => part !== "" && part !== ".")
    .join("/");
}

/** Joins as many lines as fit in about `room` characters, and says how many were left out. */
export function fit(lines: string[], room: number): string {
  let text = "";
  for (const [index, line] of lines.entries()) {
    const next = `${truncate(line, MAX_LINE_LENGTH)}\n`;
    if (text.length + next.length > room) {
      return `${text}(No room for ${count(lines.length - index, "more line")}.)`;
    }
    text += next;
  }
  return text.trimEnd() || "Nothing found.";
}
