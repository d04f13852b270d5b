// GIT-02: finds a JSON, YAML or TOML file that parsed before the change and no longer does.
import type { ParseError } from "jsonc-parser";
import { posix } from "node:path";
import type { AnalysisInput } from "../../core/analysis-input.js";
import type { ChangedSource } from "../../core/change.js";
import { addedLines } from "../../core/changed-lines.js";
import type { Hit } from "../../core/check.js";
import { splitLines } from "../../support/text.js";
import type { Check } from "../check.js";
import { lineCounter } from "./changed-text.js";
import { hasConflictMarker } from "./conflict-markers.js";
import { isTestOrSamplePath, isWorkflowPath } from "./lexer.js";

/** `{{ name }}`, `{% if %}`, `<%= name %>`, and `${name}` or `@name@` in place of a value. */
const TEMPLATE_TAG = /(?<!\$)\{\{|\{%|<%|[:=] {0,9}(?:\$\{\w|@[\w.-]{1,80}@)/;
const QUOTED = /"[^"\\]*(?:\\.[^"\\]*)*"?|'[^']*'?/g;

interface SyntaxProblem {
  line: number;
  /** The parser's name for the error. It never quotes the file, which may hold a secret. */
  cause: string;
}

interface DataFormat {
  name: string;
  findError(text: string, path: string): Promise<SyntaxProblem | undefined>;
}

const YAML: DataFormat = { name: "YAML", findError: yamlSyntaxError };
const FORMATS = new Map<string, DataFormat>([
  [".json", { name: "JSON", findError: jsonSyntaxError }],
  [".yml", YAML],
  [".yaml", YAML],
  [".toml", { name: "TOML", findError: tomlSyntaxError }],
]);

function dataFormatOf(path: string): DataFormat | undefined {
  return FORMATS.get(posix.extname(path));
}

const STRICT_JSON = /(^|\/)(package|package-lock|composer)\.json$/;
/** Files that are read by tools which accept comments and trailing commas. */
const LENIENT_JSON =
  /(^|\/)(\.(vscode|devcontainer|zed)\/.*|([jt]sconfig|\.?devcontainer|\.\w+rc|deno|turbo|knip|typedoc|tslint|wrangler|renovate|api-extractor|appsettings|language-configuration)[^/]*)\.json$/;

export const brokenData: Check<AnalysisInput> = {
  id: "GIT-02",
  title: "Data files that no longer parse",
  owner: "line-scan",
  category: "correctness",
  async run({ reviewed }) {
    // A file that a merge conflict broke is left to GIT-01, which names the real cause.
    const candidates = reviewed.filter((file) => file.kind === "text" && !hasConflictMarker(file));
    return (await Promise.all(candidates.map(breakageOf))).flat();
  },
};

async function breakageOf(source: ChangedSource): Promise<Hit[]> {
  const { path, oldPath = path, before, after } = source;
  const format = dataFormatOf(path);
  if (!format || format !== dataFormatOf(oldPath)) return [];
  if (before === undefined || after === undefined || becameTemplate(source)) return [];
  const error = await format.findError(after, path);
  if (!error || (await format.findError(before, oldPath))) return [];

  // At an unexpected end of file, a parser may report a line that does not exist.
  const line = Math.max(1, Math.min(error.line, splitLines(after).length));
  const summary = `The file is no longer valid ${format.name}: ${error.cause}`;
  if (isTestOrSamplePath(path)) return [{ kind: "lead", file: path, line, summary }];
  return [
    {
      kind: "finding",
      file: path,
      line,
      summary,
      severity: "high",
      why: `It parsed before the change, and now the parser stops at line ${line}.`,
      impact: "Whatever loads the file fails.",
      fix: "Correct the syntax at this line, or just before it.",
    },
  ];
}

function becameTemplate(source: ChangedSource): boolean {
  if (isWorkflowPath(source.path)) return false;
  return addedLines(source).some(({ text }) => TEMPLATE_TAG.test(text.replace(QUOTED, "")));
}

async function jsonSyntaxError(text: string, path: string): Promise<SyntaxProblem | undefined> {
  if (isJson(text)) return undefined;
  const lines = splitLines(text);
  if (!isJsonLines(lines, path)) return jsonValueSyntaxError(text, path);
  const index = lines.findIndex((line) => line.trim() !== "" && !isJson(line));
  const error = index === -1 ? undefined : await jsonValueSyntaxError(lines[index] ?? "", path);
  return error && { ...error, line: index + 1 };
}

/**
 * Whether the file holds one record per line, as logs and data sets named `.json` often do. A
 * tool's settings file never does.
 */
function isJsonLines(lines: string[], path: string): boolean {
  if (STRICT_JSON.test(path) || LENIENT_JSON.test(path)) return false;
  const [first = "", second = ""] = lines.filter((line) => line.trim() !== "");
  return isJson(first) && [first, second].every((line) => /^\s*[{[]/.test(line));
}

async function jsonValueSyntaxError(
  text: string,
  path: string,
): Promise<SyntaxProblem | undefined> {
  const { parse, printParseErrorCode, stripComments } = await import("jsonc-parser");
  const hasComments = stripComments(text) !== text;
  const isLenient = !STRICT_JSON.test(path) && (hasComments || LENIENT_JSON.test(path));
  const errors: ParseError[] = [];
  try {
    parse(text, errors, {
      disallowComments: !isLenient,
      allowTrailingComma: isLenient,
      allowEmptyContent: isLenient,
    });
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return { line: 1, cause: "it nests too deeply" };
  }
  const [error] = errors;
  if (!error) return undefined;
  const words = printParseErrorCode(error.error).replace(/\B[A-Z]/g, " $&");
  return { line: lineCounter(text)(error.offset), cause: words.toLowerCase() };
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

async function yamlSyntaxError(text: string): Promise<SyntaxProblem | undefined> {
  const { parseAllDocuments } = await import("yaml");
  const { exceededYamlLimit: yamlExcess } = await import("../../support/yaml-limits.js");
  if (yamlExcess(text)) return undefined;
  // Most readers accept a repeated key, and looking for one takes quadratic time.
  const documents = parseAllDocuments(text, { uniqueKeys: false, prettyErrors: false });
  const [error] = documents.flatMap((document) => document.errors);
  if (!error) return undefined;
  const cause = error.code.toLowerCase().replaceAll("_", " ");
  return { line: lineCounter(text)(error.pos[0]), cause };
}

async function tomlSyntaxError(text: string): Promise<SyntaxProblem | undefined> {
  const { parse, TomlError } = await import("smol-toml");
  try {
    parse(text, { integersAsBigInt: "asNeeded" });
    return undefined;
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const [headline = ""] = error.message.split("\n");
    return { line: error.line, cause: headline.replace("Invalid TOML document: ", "") };
  }
}
