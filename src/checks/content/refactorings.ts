// Recognises the refactorings that remove a safeguard's line but keep its effect.
import { declaredOn } from "../../code/syntax/outline.js";
import { type ChangedSource, linesOfEdit } from "../../core/change.js";
import { splitLines } from "../../support/text.js";
import { indentOf } from "./changed-text.js";
import { withView } from "./lexer.js";
import type { Safeguard } from "./safeguard-kinds.js";

/** Gives the body of each function that the change adds, by its name. */
export type NewFunctions = () => Map<string, string[]>;

const CONDITION =
  /^\s*(?:\} )?(?:else )?(?:if|elif|unless|guard)\b(.*?)(?:\b(?:return|throw|raise|continue|break)\b|$)/;
const NEGATION = /^(?:not|is|let)$/;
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

/** Whether the lines that replace a safeguard call a new function that has one of the same kind. */
export function isExtracted(safeguard: Safeguard, added: string[], helpers: NewFunctions): boolean {
  return (added.join("\n").match(/\w+(?=\()/g) ?? []).some((name) => {
    const body = helpers().get(name) ?? [];
    return body.some((_, index) => safeguard.isAt(body, index));
  });
}

/** Whether an added condition tests all that a removed one did, as when a guard is inverted. */
export function isRestated(removed: string, added: string[]): boolean {
  const tested = termsOf(removed);
  return (
    tested.length > 0 &&
    added.map(termsOf).some((terms) => tested.every((term) => terms.includes(term)))
  );
}

function termsOf(line: string): string[] {
  const terms = CONDITION.exec(line)?.[1]?.match(/[\w$]+/g) ?? [];
  return terms.filter((term) => !NEGATION.test(term));
}
