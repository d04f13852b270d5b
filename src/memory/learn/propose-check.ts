// A check is drawn from a pattern's places, and offered only after it has been tried on them.
// The most specific ast-grep pattern that several pieces of code have in common.
import { stringify } from "yaml";
import { parseCheck } from "../../checks/project/load.js";
import { validatePatternCheck } from "../../checks/project/patterns.js";
import { languageOf } from "../../code/languages/index.js";
import { field, kindOf, type SgNode } from "../../code/syntax/nodes.js";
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

/** A shape that the repository has this often for each known fault is an idiom, and no fault. */
const MAX_MATCHES_A_PLACE = 4;
const FILES_PER_READ = 200;

type Frame = (code: string) => string;

/** Some grammars read a bare expression as something else. */
const EXAMPLE_FRAMES: Frame[] = [(code) => code, (code) => `${code};`, (code) => `<?php ${code};`];

interface Site {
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
  const located = await Promise.all(pattern.dossiers.map((it) => siteOf(it.firstFound, files)));
  const sites = located.filter((site) => site !== undefined);
  if (sites.length < located.length) return undefined;
  // A lighter shape would leave out part of what the places share, which may be the fault.
  const [shape] = commonShapes(sites.map(({ nodes }) => nodes));
  const rule = shape && spellingsOf(shape).find((each) => fits(each, shape, sites));
  if (!rule || (await matchesAFix(rule, sites))) return undefined;
  if (await isIdiom(rule, shape, sites, files)) return undefined;

  for (const frame of EXAMPLE_FRAMES) {
    const file = checkFile(pattern.slug, rule, shape, sites, frame);
    const { check } = parseCheck(file.path, file.text);
    if (check && (await validatePatternCheck(check)).length === 0) return file;
  }
  return undefined;
}

/** The place in its file while the file has it, and else the quote on its own. */
async function siteOf(entry: LogEntry, files: FileSource): Promise<Site | undefined> {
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

/** C, PHP and Go need a pattern to stand in some context. */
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

function fits(rule: Rule, { nodes }: Shape, sites: Site[]): boolean {
  return sites.every(({ parsed }, index) =>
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

/** If the mended line has the shape too, the fault lies in something else. */
async function matchesAFix(rule: Rule, sites: Site[]): Promise<boolean> {
  const fixes = await Promise.all(
    sites.map(({ entry }) => parseLines(entry.file, entry.suggestion ?? "")),
  );
  return fixes.some((fix) => matchesIn(fix, rule).length > 0);
}

async function isIdiom(
  rule: Rule,
  shape: Shape,
  sites: Site[],
  files: FileSource,
): Promise<boolean> {
  const languages = new Set(sites.map(({ parsed }) => parsed.language));
  const paths = (await files.list()).filter((path) => {
    const language = languageOf(path);
    return language !== undefined && languages.has(language);
  });
  let matches = 0;
  for (const batch of chunk(paths, FILES_PER_READ)) {
    for (const [path, text] of await files.read(batch)) {
      if (!shape.words.every((word) => text.includes(word))) continue;
      matches += matchesIn(await parseFile(path, text), rule).length;
      if (matches > MAX_MATCHES_A_PLACE * sites.length) return true;
    }
  }
  return false;
}

function checkFile(slug: string, rule: Rule, shape: Shape, sites: Site[], frame: Frame): NewFile {
  const id = fileNameOf(slug);
  const examples = (nodes: SgNode[]): string[] => unique(nodes.map((node) => frame(node.text())));
  const check = {
    id,
    language: unique(sites.map(({ parsed }) => parsed.language.grammar.toLowerCase())),
    // A warning is a lead for a model to judge, so a wrong match never blocks.
    severity: "warning",
    message: `This has the shape of earlier ${id} findings`,
    note: sites.map(({ entry }) => entry.fix?.trim()).find(Boolean),
    rule,
    examples: { invalid: examples(shape.nodes), valid: examples(partsOf(shape)) },
  };
  return { path: `${PROJECT_FOLDER}/checks/${id}.yml`, text: stringify(check, { lineWidth: 0 }) };
}

/** The largest part of a match shows that the check needs the whole shape. */
function partsOf({ nodes }: Shape): SgNode[] {
  const parts = nodes[0]?.children().filter((child) => child.isNamed()) ?? [];
  return parts.sort((a, b) => b.text().length - a.text().length).slice(0, 1);
}

export interface Shape {
  pattern: string;
  /** The names and literals that stay as written. */
  words: string[];
  /** How much stays as written, operators included. */
  weight: number;
  /** What it stands for at each place. */
  nodes: SgNode[];
}

/** What merely holds the code at fault, and would tie a pattern to how its result is used. */
const HOLDER =
  /statement|declarat|definition|assignment|program|module|source|unit|block|body|list|arguments|parenthesized|comment|ERROR/;
const LIST = /^(?:arguments|argument_list|statement_block|block)$/;
const VARIABLE = /^(?:identifier|variable_name)$/;
const calleesOf = field("function", "constructor", "name", "macro");
const PUNCTUATION = /^[()[\]{}.,;:"'`]*$/;
/** A lone name, as in `$A.length`, says nothing about a fault. A call of it counts as two. */
const MIN_WEIGHT = 2;

/** `places` holds the nodes of each place. The heaviest shapes come first. */
function commonShapes([first = [], ...others]: SgNode[][]): Shape[] {
  return first
    .filter((node) => node.isNamed() && !node.isLeaf() && !HOLDER.test(kindOf(node)))
    .flatMap((node) => {
      const partners = others.map((nodes) => likeliest(node, nodes));
      const nodes = [node, ...partners.filter((partner) => partner !== undefined)];
      return nodes.length > others.length ? [shapeOf(nodes)] : [];
    })
    .filter(({ words, weight }) => words.length > 0 && weight >= MIN_WEIGHT)
    .sort((a, b) => b.weight - a.weight || a.pattern.length - b.pattern.length);
}

function likeliest(node: SgNode, among: SgNode[]): SgNode | undefined {
  return among
    .filter((other) => areAlike([node, other]))
    .map((other) => ({ other, weight: shapeOf([node, other]).weight }))
    .sort((a, b) => b.weight - a.weight)[0]?.other;
}

function shapeOf(nodes: SgNode[]): Shape {
  const shape: Shape = { pattern: "", words: [], weight: 0, nodes };
  const variables = new Map<string, string>();

  /** What is the same code twice at every place is one variable twice. */
  function variable(row: SgNode[]): string {
    const key = JSON.stringify(row.map((node) => node.text()));
    const name = variables.get(key) ?? `$V${variables.size + 1}`;
    variables.set(key, name);
    return name;
  }

  function write(row: SgNode[], isCallee: boolean): string {
    const [node] = row;
    if (!node) return "";
    const text = node.text();
    if (!areAlike(row)) {
      const isList = row.every((each) => LIST.test(kindOf(each)));
      return isList && /^[({]/.test(text) ? `${text.at(0)}$$$${text.at(-1)}` : variable(row);
    }
    // The name of a local variable is chance, even where all the places share it.
    if (VARIABLE.test(kindOf(node)) && !isCallee && !/^[A-Z]/.test(text)) return variable(row);
    if (!node.isLeaf()) return writeChildren(node, row, isCallee);
    if (node.isNamed()) shape.words.push(text);
    if (!PUNCTUATION.test(text)) shape.weight += isCallee ? 2 : 1;
    return text;
  }

  function writeChildren(node: SgNode, row: SgNode[], isCallee: boolean): string {
    const callees = calleesOf(node).map((callee) => callee.id());
    const columns = row.map((each) => each.children());
    let rest = node.text();
    let written = "";
    for (const [index, child] of node.children().entries()) {
      const gap = rest.indexOf(child.text());
      const column = columns.flatMap((children) => children[index] ?? []);
      const staysCallee = isCallee && !LIST.test(kindOf(child));
      written += rest.slice(0, gap) + write(column, staysCallee || callees.includes(child.id()));
      rest = rest.slice(gap + child.text().length);
    }
    return written + rest;
  }

  shape.pattern = write(nodes, false);
  return shape;
}

/** Whether the nodes differ at most in their named children. */
function areAlike(row: SgNode[]): boolean {
  const skeletonOf = (node: SgNode): string => {
    const children = node.children().map((child) => (child.isNamed() ? "_" : child.text()));
    const isWhole = node.isLeaf() || /string/.test(kindOf(node));
    return JSON.stringify([node.kind(), isWhole ? node.text() : children]);
  };
  return new Set(row.map(skeletonOf)).size === 1;
}
