// Parses a YAML settings file against a schema, with errors that give the line and a remedy.
import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  type Scalar,
  visit,
  type YAMLMap,
} from "yaml";
import type { z } from "zod";
import type { SettingProblem } from "../core/rules.js";
import { messageOf, UsageError } from "../support/errors.js";
import { lineNumberAt, suggest, truncate } from "../support/text.js";
import { exceededYamlLimit } from "../support/yaml-limits.js";

type KeyPath = readonly PropertyKey[];

interface SyntaxProblem {
  offset: number;
  cause: string;
  remedy: string;
}

const MAX_QUOTED_VALUE_LENGTH = 40;
const MAX_ISSUES_TO_LOCATE = 100;
const QUOTING_REMEDY = 'Put quotes round a value that starts with *, !, @ or ` or that holds ": ".';
const SYNTAX_REMEDIES: Partial<Record<string, string>> = {
  MULTIPLE_DOCS: "Remove the --- line.",
  TAB_AS_INDENT: "Indent with spaces.",
  TAG_RESOLVE_FAILED: QUOTING_REMEDY,
};
const SHAPE_REMEDIES: Partial<Record<string, string>> = {
  object: 'Write "key: value" lines here.',
  record: 'Write "key: value" lines here.',
  string: "Write one piece of text here, in quotes if need be.",
};

export interface ParsedYaml<T> {
  value: T;
  /** The line of a key, or of the nearest enclosing key that the file has. */
  lineOf(...path: KeyPath): number;
}

/**
 * A settings or rule file that cannot be used. It stops a review, whereas lint lists it and
 * continues.
 */
export class SettingError extends UsageError {
  readonly problem: SettingProblem;

  constructor({ file, line, message }: SettingProblem, remedy: string) {
    super(`${file}:${line}: ${message}`, remedy);
    this.problem = { file, line, message: `${message}. ${remedy}` };
  }
}

/** Reads YAML as a schema's value, or throws a `SettingError` with line, key and remedy. */
export function parseSettings<T>(file: string, text: string, schema: z.ZodType<T>): ParsedYaml<T> {
  refuseExcess(file, text);
  const lineCounter = new LineCounter();
  // Duplicate keys are found by our own check, because the library's takes quadratic time.
  const options = { lineCounter, merge: true, prettyErrors: false, uniqueKeys: false };
  const document = parseDocument(text, options);
  const lineAt = (offset: number): number => Math.max(1, lineCounter.linePos(offset).line);
  const lineOf = (...path: KeyPath): number => lineAt(offsetOf(document.contents, path));

  const syntax = findSyntaxProblem(document);
  if (syntax && /^\s*```/.test(text)) {
    const message = "this file starts with a Markdown code fence";
    throw new SettingError({ file, line: 1, message }, "Remove the two lines of backticks.");
  }
  if (syntax) {
    const message = `this is not valid YAML (${syntax.cause})`;
    throw new SettingError({ file, line: lineAt(syntax.offset), message }, syntax.remedy);
  }
  const result = schema.safeParse(dataOf(file, document), { reportInput: true });
  if (result.success) return { value: result.data, lineOf };

  const errors = result.error.issues.slice(0, MAX_ISSUES_TO_LOCATE).map((issue) => {
    const problem = { file, line: lineOf(...issue.path), message: causeOf(issue) };
    return new SettingError(problem, remedyFor(issue));
  });
  throw errors.reduce((first, error) => (error.problem.line < first.problem.line ? error : first));
}

function refuseExcess(file: string, text: string): void {
  const excess = exceededYamlLimit(text);
  if (!excess) return;
  const line = lineNumberAt(text, excess.offset);
  const message = `this is not usable YAML (${excess.cause})`;
  throw new SettingError({ file, line, message }, "Write the values out plainly.");
}

/**
 * The first syntax problem. Warnings count too, because YAML reads an unquoted `!docs/**` as a tag
 * on an empty value.
 */
function findSyntaxProblem(document: Document): SyntaxProblem | undefined {
  const [error] = [...document.errors, ...document.warnings];
  if (!error) return findNameProblem(document);
  const remedy = SYNTAX_REMEDIES[error.code] ?? `Check the indentation. ${QUOTING_REMEDY}`;
  const cause = error.code === "MULTIPLE_DOCS" ? "a second document starts" : error.message;
  return { offset: error.pos[0], cause, remedy };
}

/** Finds the first duplicate key, or the first alias that names no anchor. */
function findNameProblem(document: Document): SyntaxProblem | undefined {
  const anchors = new Set<string | undefined>();
  let problem: SyntaxProblem | undefined;
  visit(document, {
    Node(_key, node) {
      anchors.add(node.anchor);
      const repeated = isMap(node) ? repeatedKey(node) : undefined;
      if (repeated) {
        const offset = repeated.range?.[0] ?? 0;
        problem = { offset, cause: "Map keys must be unique", remedy: "Keep one of the two." };
      } else if (isAlias(node) && !anchors.has(node.source)) {
        const offset = node.range?.[0] ?? 0;
        problem = {
          offset,
          cause: "a value starts with *, but names no anchor",
          remedy: QUOTING_REMEDY,
        };
      }
      return problem && visit.BREAK;
    },
  });
  return problem;
}

function repeatedKey({ items }: YAMLMap): Scalar | undefined {
  const seen = new Set<unknown>();
  for (const key of items.map((pair) => pair.key).filter(isScalar)) {
    if (seen.has(key.value)) return key;
    seen.add(key.value);
  }
  return undefined;
}

function dataOf(file: string, document: Document): unknown {
  try {
    return document.toJS() ?? {};
  } catch (error) {
    const message = `this is not usable YAML (${messageOf(error)})`;
    throw new SettingError({ file, line: 1, message }, "Write the values out, without aliases.");
  }
}

function offsetOf(node: unknown, path: KeyPath, enclosing = 0): number {
  const [step, ...rest] = path;
  if (step === undefined) return enclosing;
  if (typeof step === "number") {
    // One value may stand for a list of one.
    const item = isSeq(node) ? node.items[step] : node;
    return offsetOf(item, rest, (isNode(item) ? item.range?.[0] : undefined) ?? enclosing);
  }
  const pairs = isMap(node) ? node.items : [];
  const pair = pairs.find(({ key }) => isScalar(key) && String(key.value) === step);
  if (!pair || !isNode(pair.key)) return enclosing;
  return offsetOf(pair.value, rest, pair.key.range?.[0]);
}

function causeOf(issue: z.core.$ZodIssue): string {
  const key = issue.path.filter((step) => typeof step === "string").join(".");
  if (key === "") return "this is not a map of settings";
  if (issue.code === "custom" && issue.params?.unknownKey) return `unknown key "${key}"`;
  if (issue.input === undefined) return `"${key}" is missing`;
  if (issue.code !== "invalid_value") return `"${key}" has a bad value`;
  return `"${key}" cannot be ${truncate(JSON.stringify(issue.input), MAX_QUOTED_VALUE_LENGTH)}`;
}

function remedyFor(issue: z.core.$ZodIssue): string {
  if (issue.code === "invalid_value") {
    return suggest(typeof issue.input === "string" ? issue.input : "", issue.values.map(String));
  }
  if (issue.code !== "invalid_type") return issue.message;
  if (issue.input === undefined) return "Add it.";
  return SHAPE_REMEDIES[issue.expected] ?? issue.message;
}
