// Recognises the refactorings that remove a safeguard's line but keep its effect.
import { wordsIn } from "../../code/syntax/nodes.js";
import { declaredOn } from "../../code/syntax/outline.js";
import { type ChangedSource, linesOfEdit } from "../../core/change.js";
import { splitLines } from "../../support/text.js";
import { enclosingLine, indentOf } from "./changed-text.js";
import { withView } from "./lexer.js";
import { CONTROL_FLOW, GUARD, type Safeguard } from "./safeguard-kinds.js";

/** Gives the body of each function that the change adds, by its name. */
export type NewFunctions = () => Map<string, string[]>;

/** A line with its file or function around it, without comments or string contents. */
export interface LineIn {
  lines: readonly string[];
  index: number;
}

const CONDITION = /^\s*(?:\} )?(?:else )?(if|elif|unless|guard)\b(.*)/;
/** Where the body starts, when it is on the same line as the condition. */
const CONDITION_END = /\{|:(?:\s|$)|\) ?(?!(?:and|or|not|in|is|as|instanceof)\b)[\w$]/;
/** What comes before the condition in `assert a` or in Ruby's `return unless a`. */
const ASSERTION_START = /^.*\b(?:if|unless)\b|^\s*[\w.]+/;
/** Words that one spelling of a condition has and another lacks. */
const FILLER = /^(?:not|is|let|and|or|else|null|nil|None|undefined)$/;
const ELSE = /\b(?:else|elif|elsif|elseif)\b/;
const CONTINUATION = /^\s*(?:[{})\]]|(?:else|elif|elsif|elseif|end)\b)/;
/** A call that is a statement of its own. Rust's `?` passes a failure on. */
const UNUSED_RESULT = /^\s*(?:await )?(?!(?:if|return)\b)[\w$.:>-]+\((?!.*\?;)/;
const GO_METHOD = /^func \([^()]*\) (\w+)/;

/** Most changes remove no safeguard, so the functions are only collected on first use. */
export function newFunctions(sources: readonly ChangedSource[]): NewFunctions {
  let bodies: Map<string, string[]> | undefined;
  return () => (bodies ??= new Map(sources.flatMap(addedFunctionsOf)));
}

function addedFunctionsOf(source: ChangedSource): [string, string[]][] {
  const { after = "", edits } = withView("bare", source);
  const lines = splitLines(after);
  return edits.flatMap((edit) => {
    const added = linesOfEdit(lines, edit, "new");
    return added.flatMap((header, index): [string, string[]][] => {
      const declared = declaredOn(header);
      const name = declared?.kind === "function" ? declared.word : GO_METHOD.exec(header)?.[1];
      if (!name) return [];
      const below = added.slice(index + 1);
      const end = below.findIndex((line) => /\w/.test(line) && indentOf(line) <= indentOf(header));
      return [[name, end === -1 ? below : below.slice(0, end)]];
    });
  });
}

/** Whether the lines that replace a safeguard call a new function that does its work. */
export function isExtracted(
  safeguard: Safeguard,
  removed: LineIn,
  added: LineIn[],
  helpers: NewFunctions,
): boolean {
  return added.some((call) =>
    (textOf(call).match(/\w+(?=\()/g) ?? []).some((name) => {
      const lines = helpers().get(name) ?? [];
      return lines.some(
        (_, index) =>
          safeguard.isAt(lines, index) &&
          (safeguard !== GUARD || takesOverGuard(removed, call, { lines, index })),
      );
    }),
  );
}

/**
 * Whether a guard in a called function tests what the removed one did, and still stops the caller.
 * A return leaves only the called function, so the caller must use the result or end there too.
 */
function takesOverGuard(removed: LineIn, call: LineIn, guard: LineIn): boolean {
  // A function that now returns another's result has handed over its early returns, in any wording.
  if (onlyReturns(removed) && /^\s*return\b/.test(textOf(call))) return true;
  const tested = conditionOf(removed) || textOf(removed).replace(ASSERTION_START, "");
  if (!hasMostWords(tested, [...statementAt(call), ...guard.lines])) return false;
  const isLast = onlyReturns(removed) && endsFunction(call);
  return !onlyReturns(guard) || !UNUSED_RESULT.test(textOf(call)) || isLast;
}

/**
 * Whether an added condition tests all that a removed guard did, and still keeps the code that
 * followed the guard from running on a bad value, as when a guard is inverted.
 */
export function isRestated(removed: LineIn, added: LineIn[]): boolean {
  const old = conditionOf(removed);
  const tested = valuesIn(old.replaceAll("?", ""));
  if (tested.length === 0) return false;

  return added.some((line) => {
    const now = conditionOf(line);
    // `user?.name` tests both `user` and `user.name`.
    const values = valuesIn(`${now} ${now.replaceAll("?", "")}`);
    if (!tested.every((value) => values.includes(value))) return false;

    const statement = statementAt(line);
    const text = statement.join("\n");
    const setsDefault = tested.some((value) => text.includes(`${value} = `));
    if (setsDefault || ELSE.test(text)) return true;
    if (onlyReturns(removed) && endsFunction(removed)) return true;
    const isInverted = !clausesOf(old).every((clause) => clausesOf(now).includes(clause));
    return isInverted && restOfBlock(removed).some((next) => hasMostWords(next, statement));
  });
}

/** The condition that a line opens with, or "" if it has none. `unless a` is given as `!a`. */
function conditionOf(line: LineIn): string {
  const [, keyword, rest = ""] = CONDITION.exec(textOf(line)) ?? [];
  const [condition = ""] = rest.split(CONDITION_END);
  return keyword === "unless" || keyword === "guard" ? `!${condition}` : condition;
}

function clausesOf(condition: string): string[] {
  return condition.split(/&&|\|\||\b(?:and|or)\b/).map((clause) => clause.replace(/[\s()]/g, ""));
}

/** Keeps `user.name` whole, because a test of it says nothing about `user`. */
function valuesIn(condition: string): string[] {
  const values = condition.match(/[\w$]+(?:(?:\.|->)[\w$]+)*/g) ?? [];
  return values.filter((value) => !FILLER.test(value));
}

/** Whether most words of some code are in the lines. Code that moves is often edited a little. */
function hasMostWords(code: string, lines: readonly string[]): boolean {
  const present = new Set(lines.flatMap(wordsIn));
  const words = wordsIn(code).filter((word) => !FILLER.test(word));
  return words.filter((word) => present.has(word)).length > words.length / 2;
}

/** Whether a guard leaves its function or loop without throwing. */
function onlyReturns(guard: LineIn): boolean {
  const text = statementAt(guard).join("\n");
  return /\b(?:return|continue|break)\b/.test(text) && !/\b(?:throw|raise)\b/.test(text);
}

function endsFunction(line: LineIn): boolean {
  const header = enclosingLine(line.lines, line.index + 1);
  return !CONTROL_FLOW.test(header) && restOfBlock(line).length === 0;
}

/** The lines of the statement that starts on a line, with all its branches, going by indentation. */
function statementAt(line: LineIn): string[] {
  const depth = indentOf(textOf(line));
  const below = blockBelow(line);
  const end = below.findIndex((next) => indentOf(next) === depth && !CONTINUATION.test(next));
  return [textOf(line), ...(end === -1 ? below : below.slice(0, end))];
}

/** The lines of a block that follow the statement that starts on a line. */
function restOfBlock(line: LineIn): string[] {
  return blockBelow(line).slice(statementAt(line).length - 1);
}

function blockBelow(line: LineIn): string[] {
  const depth = indentOf(textOf(line));
  const below = line.lines.slice(line.index + 1).filter((next) => next.trim() !== "");
  const end = below.findIndex((next) => indentOf(next) < depth);
  return end === -1 ? below : below.slice(0, end);
}

function textOf({ lines, index }: LineIn): string {
  return lines[index] ?? "";
}
