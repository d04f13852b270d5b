// Runs a project's ast-grep checks over a tree, and validates them against their examples.
import type { NapiConfig } from "@ast-grep/napi";
import { languageOf, LANGUAGES } from "../../code/languages/index.js";
import type { Language } from "../../code/syntax/language.js";
import type { SgNode } from "../../code/syntax/nodes.js";
import { grammarNamed, parseFile } from "../../code/syntax/parse.js";
import type { FileSource } from "../../core/change.js";
import { extensionsOfLanguage } from "../../core/file-types.js";
import type { SettingProblem } from "../../core/rules.js";
import { messageOf } from "../../support/errors.js";
import { globMatcher } from "../../support/glob.js";
import { chunk } from "../../support/lists.js";
import { truncate } from "../../support/text.js";
import type { PatternCheck } from "./project-check.js";
import type { Match, Tally } from "./tally.js";

const FILES_PER_READ = 200;
const MAX_CAPTURE_LENGTH = 60;

interface Scanner {
  check: PatternCheck;
  problems: SettingProblem[];
  reads(path: string): boolean;
  matches: Match[];
}

/** Runs the checks over these files of a tree, each of which is parsed once. */
export async function scanPatterns(
  checks: readonly PatternCheck[],
  paths: readonly string[],
  tree: FileSource,
  signal?: AbortSignal,
): Promise<Tally[]> {
  const scanners = await Promise.all(checks.map(scannerFor));
  const working = scanners.filter(({ problems }) => problems.length === 0);
  const wanted = paths.filter((path) => working.some((scanner) => scanner.reads(path)));
  for (const batch of chunk(wanted, FILES_PER_READ)) {
    signal?.throwIfAborted();
    for (const [path, text] of await tree.read(batch)) {
      await scanFile(path, text, working);
    }
  }
  return scanners.map(tallyOf);
}

async function scanFile(path: string, text: string, scanners: Scanner[]): Promise<void> {
  const parsed = await parseFile(path, text);
  if (!parsed) return;
  for (const { check, matches } of scanners.filter((scanner) => scanner.reads(path))) {
    for (const node of find(check, parsed.root)) matches.push(matchAt(check, path, node));
  }
}

/** Returns the problems of a check: ast-grep rejects it, or it gets one of its examples wrong. */
export async function validatePatternCheck(check: PatternCheck): Promise<SettingProblem[]> {
  const problem = (line: number, text: string): SettingProblem => ({
    file: check.source,
    line,
    message: `check ${check.id} ${text}`,
  });
  try {
    const languages = check.languages.map(languageNamed);
    // Every language is tried, so that one that rejects the rule fails here and not during a scan.
    const isMatched = async (code: string): Promise<boolean> =>
      (await Promise.all(languages.map((each) => matchesIn(check, each, code)))).includes(true);
    const problems: SettingProblem[] = [];
    for (const { code, line } of check.examples.invalid) {
      if (!(await isMatched(code))) problems.push(problem(line, "misses this invalid example."));
    }
    for (const { code, line } of check.examples.valid) {
      if (await isMatched(code)) problems.push(problem(line, "matches this valid example."));
    }
    return problems;
  } catch (error) {
    return [
      problem(check.line, `cannot run: ${messageOf(error).replace(/\s*(?:\|->|\n)\s*/g, " ")}`),
    ];
  }
}

function languageNamed(name: string): Language {
  const grammar = grammarNamed(name);
  const language = LANGUAGES.find((each) => each.grammar === grammar);
  if (language) return language;
  const known = LANGUAGES.map((each) => each.name).join(", ");
  throw new Error(`no grammar for "${name}" is installed. The languages are ${known}.`);
}

async function matchesIn(check: PatternCheck, language: Language, code: string): Promise<boolean> {
  const parsed = await parseFile(`example.${extensionsOfLanguage(language.name)[0]}`, `${code}\n`);
  return parsed !== undefined && find(check, parsed.root).length > 0;
}

function find({ matcher }: PatternCheck, root: SgNode): SgNode[] {
  return root.findAll(matcher as unknown as NapiConfig);
}

async function scannerFor(check: PatternCheck): Promise<Scanner> {
  const grammars = check.languages.map(grammarNamed);
  const isWanted = globMatcher(check.paths);
  const reads = (path: string): boolean => {
    const language = languageOf(path);
    return language !== undefined && grammars.includes(language.grammar) && isWanted(path);
  };
  return { check, problems: await validatePatternCheck(check), reads, matches: [] };
}

function matchAt({ message, weight }: PatternCheck, file: string, node: SgNode): Match {
  const { start, end } = node.range();
  const filledIn = message.replace(/\$([A-Z][A-Z\d_]*)/g, (written, name: string) => {
    const captured = node.getMatch(name)?.text() ?? node.getTransformed(name) ?? written;
    return truncate(captured.replace(/\s+/g, " "), MAX_CAPTURE_LENGTH);
  });
  return {
    place: { file, line: start.line + 1, endLine: end.line + 1 },
    message: filledIn,
    weight,
  };
}

function tallyOf({ check, problems: [problem], matches }: Scanner): Tally {
  const { id, message: title, source, note: advice } = check;
  if (!problem) return { id, title, source, advice, matches };
  const detail = `${problem.file}:${problem.line}: ${problem.message}`;
  return { id, title, source, matches: [], unknown: { status: "error", detail } };
}
