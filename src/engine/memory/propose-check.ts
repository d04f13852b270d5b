// A check is drawn from a pattern's places, and offered only after it has been tried on them.
import { stringify } from "yaml";
import { faultsOf } from "../../analysis/checks/project/patterns.js";
import { maskSecrets } from "../../analysis/secrets/mask.js";
import { languageOf } from "../../analysis/syntax/languages/index.js";
import type { SgNode } from "../../analysis/syntax/nodes.js";
import { type Parsed, parseFile } from "../../analysis/syntax/parse.js";
import { chunk, unique } from "../../core/lists.js";
import type { LogEntry, NewFile } from "../../core/memory.js";
import { splitLines } from "../../core/text.js";
import type { FileSource } from "../../core/trees.js";
import { parseCheck } from "../../project/checks/check-files.js";
import type { Pattern } from "../../project/memory/patterns.js";
import { fileNameOf } from "../../project/memory/proposals.js";
import { PROJECT_FOLDER } from "../../project/settings/folder.js";
import { findQuote } from "../../review/submit/quote.js";
import { commonShapes, type Shape } from "./shape.js";

/** A shape that the repository has this often for each known fault is an idiom, and no fault. */
const MOST_MATCHES_A_PLACE = 4;
const FILES_PER_READ = 200;

type Frame = (code: string) => string;

/** Some grammars read a bare expression as something else. */
const EXAMPLE_FRAMES: Frame[] = [(code) => code, (code) => `${code};`, (code) => `<?php ${code};`];

interface Site {
  entry: LogEntry;
  parsed: Parsed;
  /** The nodes that lie within the quoted lines. */
  nodes: SgNode[];
}

type Rule = { pattern: string | { context: string; selector: string } };

export async function proposeCheck(
  pattern: Pattern,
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
    if (check && (await faultsOf(check)).length === 0) return file;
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

function parseLines(file: string, code: string): Promise<Parsed | undefined> {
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

function matchesIn(parsed: Parsed | undefined, rule: Rule): SgNode[] {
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
      if (matches > MOST_MATCHES_A_PLACE * sites.length) return true;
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
