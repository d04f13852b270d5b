// Derives an ast-grep check from a recurring finding, and offers it only if it works on the examples.
import { stringify } from "yaml";
import { parseCheck } from "../../checks/project/load.js";
import { validatePatternCheck } from "../../checks/project/patterns.js";
import { languageOf } from "../../code/languages/index.js";
import type { SgNode } from "../../code/syntax/nodes.js";
import { type ParsedSource, parseFile } from "../../code/syntax/parse.js";
import { PROJECT_FOLDER } from "../../config/fields.js";
import type { FileSource } from "../../core/change.js";
import type { LogEntry, NewFile } from "../../core/memory.js";
import { findQuote } from "../../review/answers/quote.js";
import { maskSecrets } from "../../secrets/mask.js";
import { chunk, unique } from "../../support/lists.js";
import { splitLines } from "../../support/text.js";
import type { RecurringFinding } from "./patterns.js";
import { fileNameOf } from "./proposals.js";
import { commonShapes, type Shape } from "./shapes.js";

/**
 * A shape with more matches than this for each known finding is an idiom of the project, not a bug.
 */
const MAX_MATCHES_PER_EXAMPLE = 4;
const FILES_PER_READ = 200;

type Frame = (code: string) => string;

/** Ways to wrap an example, since some grammars parse a bare expression as something else. */
const EXAMPLE_FRAMES: Frame[] = [(code) => code, (code) => `${code};`, (code) => `<?php ${code};`];

interface Example {
  entry: LogEntry;
  parsed: ParsedSource;
  /** The nodes that lie within the quoted lines. */
  nodes: SgNode[];
}

type Rule = { pattern: string | { context: string; selector: string } };

export async function proposeCheck(
  pattern: RecurringFinding,
  files: FileSource,
): Promise<NewFile | undefined> {
  const located = await Promise.all(pattern.histories.map((it) => exampleOf(it.firstFound, files)));
  const examples = located.filter((example) => example !== undefined);
  if (examples.length < located.length) return undefined;
  // Only the most specific shape is tried. Another would leave out shared code that may be the bug.
  const [shape] = commonShapes(examples.map(({ nodes }) => nodes));
  const rule = shape && spellingsOf(shape).find((each) => fits(each, shape, examples));
  if (!rule || (await matchesAFix(rule, examples))) return undefined;
  if (await isIdiom(rule, shape, examples, files)) return undefined;

  for (const frame of EXAMPLE_FRAMES) {
    const file = checkFile(pattern.slug, rule, shape, examples, frame);
    const { check } = parseCheck(file.path, file.text);
    if (check && (await validatePatternCheck(check)).length === 0) return file;
  }
  return undefined;
}

/**
 * Parses the finding's code in its file if the file still has it, and else parses the quote alone.
 */
async function exampleOf(entry: LogEntry, files: FileSource): Promise<Example | undefined> {
  const { file, quote, line } = entry;
  if (!quote) return undefined;
  const text = await maskSecrets((await files.read([file])).get(file) ?? "");
  const inFile = findQuote(splitLines(text), quote, line);
  const parsed = await (inFile ? parseFile(file, text) : parseLines(file, quote));
  if (!parsed) return undefined;
  const { start, end } = inFile ?? { start: 1, end: Infinity };
  const within = (node: SgNode): SgNode[] => {
    const [first, last] = [node.range().start.line + 1, node.range().end.line + 1];
    if (last < start || first > end) return [];
    return [...(first >= start && last <= end ? [node] : []), ...node.children().flatMap(within)];
  };
  return { entry, parsed, nodes: within(parsed.root) };
}

function parseLines(file: string, code: string): Promise<ParsedSource | undefined> {
  const opening = languageOf(file)?.grammar === "php" ? "<?php " : "";
  return parseFile(file, `${opening}${code}${code.endsWith("{") ? "}" : ""}\n`);
}

/** The ways to write the pattern. C, PHP and Go can parse one only inside some surrounding code. */
function spellingsOf({ pattern, nodes }: Shape): Rule[] {
  const selector = String(nodes[0]?.kind());
  const contexts = [
    `${pattern};`,
    `<?php ${pattern};`,
    `func f() { _ = ${pattern} }`,
    `void f() { ${pattern}; }`,
  ];
  return [{ pattern }, ...contexts.map((context) => ({ pattern: { context, selector } }))];
}

function fits(rule: Rule, { nodes }: Shape, examples: Example[]): boolean {
  return examples.every(({ parsed }, index) =>
    matchesIn(parsed, rule).some((match) => match.id() === nodes[index]?.id()),
  );
}

function matchesIn(parsed: ParsedSource | undefined, rule: Rule): SgNode[] {
  try {
    return parsed?.root.findAll({ rule }) ?? [];
  } catch {
    // ast-grep refuses a pattern that this grammar cannot read.
    return [];
  }
}

/** If the suggested fix matches too, the pattern has not captured the bug. */
async function matchesAFix(rule: Rule, examples: Example[]): Promise<boolean> {
  const fixes = await Promise.all(
    examples.map(({ entry }) => parseLines(entry.file, entry.suggestion ?? "")),
  );
  return fixes.some((fix) => matchesIn(fix, rule).length > 0);
}

async function isIdiom(
  rule: Rule,
  shape: Shape,
  examples: Example[],
  files: FileSource,
): Promise<boolean> {
  const languages = new Set(examples.map(({ parsed }) => parsed.language));
  const paths = (await files.list()).filter((path) => {
    const language = languageOf(path);
    return language !== undefined && languages.has(language);
  });
  let matches = 0;
  for (const batch of chunk(paths, FILES_PER_READ)) {
    for (const [path, text] of await files.read(batch)) {
      if (!shape.words.every((word) => text.includes(word))) continue;
      matches += matchesIn(await parseFile(path, text), rule).length;
      if (matches > MAX_MATCHES_PER_EXAMPLE * examples.length) return true;
    }
  }
  return false;
}

function checkFile(
  slug: string,
  rule: Rule,
  shape: Shape,
  examples: Example[],
  frame: Frame,
): NewFile {
  const id = fileNameOf(slug);
  const textsOf = (nodes: SgNode[]): string[] => unique(nodes.map((node) => frame(node.text())));
  const check = {
    id,
    language: unique(examples.map(({ parsed }) => parsed.language.grammar.toLowerCase())),
    // A warning is a lead for a model to judge, so a wrong match never blocks.
    severity: "warning",
    message: `This has the shape of earlier ${id} findings`,
    note: examples.map(({ entry }) => entry.fix?.trim()).find(Boolean),
    rule,
    examples: { invalid: textsOf(shape.nodes), valid: textsOf(partsOf(shape)) },
  };
  return { path: `${PROJECT_FOLDER}/checks/${id}.yml`, text: stringify(check, { lineWidth: 0 }) };
}

/**
 * The largest part of a match serves as the valid example, to show that the whole shape is needed.
 */
function partsOf({ nodes }: Shape): SgNode[] {
  const parts = nodes[0]?.children().filter((child) => child.isNamed()) ?? [];
  return parts.sort((a, b) => b.text().length - a.text().length).slice(0, 1);
}
