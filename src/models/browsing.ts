// The read-only tools with which a model looks through the code before and after the change.
import { z } from "zod";
import type { BrowsableCode } from "../core/browsable.js";
import type { LineRange, SearchHit, Side, Tree } from "../core/change.js";
import { shownLines } from "../core/notebook/view.js";
import { isProsePath } from "../core/path-kinds.js";
import { globMatcher } from "../support/glob.js";
import { groupBy, unique } from "../support/lists.js";
import { count, escapeRegExp, splitLines, truncate } from "../support/text.js";

/** The most characters that one tool call returns. */
export const MAX_RESULT_LENGTH = 16_000;
export const MAX_TOOL_ROUNDS = 16;
export const MAX_CALLS_PER_ROUND = 12;

const MAX_LINES = 400;
const MAX_HITS = 60;
const MAX_CONTEXT = 10;
/** A symbol is looked for on this many lines that may declare it, and this many are shown whole. */
const MAX_DECLARING_LINES = 100;
const MAX_DECLARATIONS = 3;
/** A line that starts like this declares nothing, and a much-used name has hundreds of them. */
const ONLY_USES = /^\s*(?:import|from|use|await|return|throw|raise|assert|if|for|while)\s/;
const MAX_COMMITS = 15;
const MAX_LINE_LENGTH = 500;
/**
 * What looks like a call but may come before a declared name: a Go receiver, `pub(crate)`, an
 * annotation or attribute, and the owner in `def self.name`.
 */
const MODIFIERS =
  /(?:^func |\bpub ?|@[\w.]+|\[[\w.]+|\b__\w+)\((?:[^()]|\([^()]*\))*\)|\b(?:def|fun|function) [\w.]+\./g;

export const RESULT_LIMITS = `A result is cut at ${MAX_RESULT_LENGTH} characters, and a line at ${MAX_LINE_LENGTH}.`;
export const CALL_LIMITS = `Before it, you have at most ${MAX_TOOL_ROUNDS} rounds of ${MAX_CALLS_PER_ROUND} calls.`;

interface Tool {
  /** This is sent, and paid for, with every request, so keep it short. */
  description: string;
  parameters: z.ZodObject;
  run(input: unknown, code: BrowsableCode): Promise<string[]>;
}

function tool<Shape extends z.ZodRawShape>(
  description: string,
  shape: Shape,
  run: (input: z.output<z.ZodObject<Shape>>, code: BrowsableCode) => Promise<string[]>,
): Tool {
  const parameters = z.object(shape);
  return { description, parameters, run: (input, code) => run(parameters.parse(input), code) };
}

const text = z.string().optional();
const number = z.coerce.number().optional();

const read = tool(
  `Read up to ${MAX_LINES} lines of a file, or the declaration of a symbol such as Cart.total ` +
    "(path is then optional). Side old is before the change; patch is the file's diff. " +
    "Package is the import name of an installed dependency to read instead.",
  {
    path: text,
    symbol: text,
    start: number,
    end: number,
    side: z.enum(["old", "new", "patch"]).optional(),
    package: text,
  },
  async ({ path = "", symbol, start = 1, end = Infinity, side = "new", ...place }, code) => {
    if (!path && !symbol && !place.package) throw new Error("Give a path or a symbol.");
    const name = fromRoot(path);
    if (side === "patch") {
      const lines = await code.patch(name);
      return lines.length > 0 ? patchPage(lines, start) : [`No readable patch of ${name}.`];
    }
    const tree = await treeOf(code, place.package, side);
    if (symbol) return declarationsOf(symbol, name, tree, code);
    const content = (await tree.read([name])).get(name);
    if (content === undefined) {
      const entries = entriesOf(name, await tree.list());
      return entries.length > 0 ? entries : [`No readable file ${name} on the ${side} side.`];
    }
    const lines = splitLines(content);
    const shown = numbered(name, lines, { start, end });
    const isWhole = shown.length === shownLines(name, lines).length;
    return isWhole ? shown : [...shown, `(The file has ${count(lines.length, "line")}.)`];
  },
);

const search = tool(
  `Find text: up to ${MAX_HITS} hits, with up to ${MAX_CONTEXT} lines of context. ` +
    "Path is a file, folder or glob. A package is searched for plain text only, with no regex.",
  {
    pattern: z.string(),
    regex: z.boolean().optional(),
    path: text,
    context: number,
    side: z.enum(["old", "new"]).optional(),
    package: text,
  },
  async ({ pattern, regex, path = "", context = 0, side = "new", ...place }, code) => {
    const tree = await treeOf(code, place.package, side);
    const { hits, truncated } = await tree.search({
      patterns: [pattern],
      match: regex ? "regex" : "text",
      paths: fromRoot(path) === "" ? undefined : [fromRoot(path)],
      limit: MAX_HITS,
    });
    const lines =
      context > 0
        ? await withContext(hits, Math.min(context, MAX_CONTEXT), tree)
        : hits.map((hit) => `${hit.path}:${hit.line}: ${hit.text}`);
    return truncated ? [...lines, "(There are more. Narrow the search.)"] : lines;
  },
);

const list = tool(
  "List a folder, or the files that match a glob.",
  { path: text },
  async ({ path = "" }, code) => {
    const name = fromRoot(path);
    const paths = await code.new.list();
    const entries = entriesOf(name, paths);
    if (entries.length > 0) return entries;
    return paths.includes(name) ? [name] : paths.filter(globMatcher([name]));
  },
);

const history = tool(
  `List the last ${MAX_COMMITS} commits to a file.`,
  { path: z.string() },
  async ({ path }, code) => {
    const commits = await code.history(fromRoot(path), MAX_COMMITS);
    return commits.map(
      ({ id, date, subject }) => `${id.slice(0, 10)} ${date.slice(0, 10)} ${subject}`,
    );
  },
);

export const BROWSING_TOOLS = new Map(Object.entries({ read, search, list, history }));

async function treeOf(code: BrowsableCode, name: string | undefined, side: Side): Promise<Tree> {
  const tree = name ? await code.installed(name) : code[side];
  if (!tree) throw new Error(`No dependency named ${name} is installed here.`);
  return tree;
}

function numbered(path: string, lines: string[], range: LineRange): string[] {
  return shownLines(path, lines)
    .filter(({ line }) => line >= range.start && line <= range.end)
    .slice(0, MAX_LINES)
    .map((each) => `${each.line} ${each.text}`);
}

/** A patch has two sets of line numbers, so `start` counts the lines of the patch itself. */
function patchPage(lines: string[], start: number): string[] {
  const from = Math.max(0, start - 1);
  const page = lines.slice(from, from + MAX_LINES);
  if (page.length === lines.length) return page;
  return [`(The patch has ${count(lines.length, "line")}, which start counts.)`, ...page];
}

/** The files and folders that lie directly in a folder. */
function entriesOf(name: string, paths: string[]): string[] {
  const folder = name === "" ? "" : `${name}/`;
  const inside = paths.filter((file) => file.startsWith(folder));
  return unique(inside.map((file) => file.slice(0, file.indexOf("/", folder.length) + 1) || file));
}

/** Shows the declarations of a name. Past the first few, it only says where they are. */
async function declarationsOf(
  symbol: string,
  path: string,
  tree: Tree,
  code: BrowsableCode,
): Promise<string[]> {
  const name = symbol.replace(/::|#|->/g, ".").replace(/\(\)$/, "");
  const word = name.slice(name.lastIndexOf(".") + 1);
  const named = path === "" ? new Map<string, string>() : await tree.read([path]);
  const files =
    named.size > 0 ? named : await tree.read(await filesThatMayDeclare(word, path, tree));
  const found: { heading: string; body: string[] }[] = [];
  for (const [file, content] of files) {
    for (const span of await code.outline(file, content)) {
      if (!`.${span.name}`.endsWith(`.${name}`)) continue;
      const heading = `${file}:${span.start}-${span.end} ${span.name}`;
      found.push({ heading, body: numbered(file, splitLines(content), span) });
    }
  }
  if (found.length === 0) return [`Found no declaration of ${symbol}. Give a path, or search.`];
  if (found.length <= MAX_DECLARATIONS) {
    return found.flatMap((each) => [each.heading, ...each.body]);
  }
  return ["Several match. Give a path or lines.", ...found.map(({ heading }) => heading)];
}

/** Parsing every file that mentions a common word would be slow, so the lines are looked at first. */
async function filesThatMayDeclare(word: string, path: string, tree: Tree): Promise<string[]> {
  const name = escapeRegExp(word);
  // In a declaration, no call or assignment comes before the name, and it is not a method's call.
  const mayDeclare = new RegExp(String.raw`^[^=(]*(?<![\w$])(?!(?<=\.)${name}\()${name}(?![\w$])`);
  const { hits } = await tree.search({
    patterns: [word],
    match: "word",
    paths: path === "" ? undefined : [path],
    prefilter: {
      path: (file) => !isProsePath(file),
      line: (line) =>
        !ONLY_USES.test(line) &&
        mayDeclare.test(line.slice(0, MAX_LINE_LENGTH).replace(MODIFIERS, " ")),
    },
    limit: MAX_DECLARING_LINES,
  });
  return unique(hits.map((hit) => hit.path));
}

/** Names each file once, and puts a colon after the number of each line that matched. */
async function withContext(hits: SearchHit[], context: number, tree: Tree): Promise<string[]> {
  const byPath = groupBy(hits, ({ path }) => path);
  const contents = await tree.read([...byPath.keys()]);
  return [...byPath].flatMap(([path, own]) => {
    const lines = shownLines(path, splitLines(contents.get(path) ?? ""))
      .filter(({ line }) => own.some((hit) => Math.abs(hit.line - line) <= context))
      .map(
        (each) =>
          `${each.line}${own.some(({ line }) => line === each.line) ? ":" : " "} ${each.text}`,
      );
    return [path, ...lines];
  });
}

/** Drops the `./` and the slashes that models put around a path. */
function fromRoot(path: string): string {
  return path
    .split("/")
    .filter((part) => part !== "" && part !== ".")
    .join("/");
}

/** Whether `fit` left lines out of this text. */
export function lacksRoom(result: string): boolean {
  return /\(No room for [^()]+\)$/.test(result);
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
