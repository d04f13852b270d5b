// INJ-01: finds invisible Unicode characters that can hide text or disguise code.
import type { AnalysisInput } from "../../core/analysis-input.js";
import type { ChangedSource, NumberedLine } from "../../core/change.js";
import { addedLines } from "../../core/changed-lines.js";
import type { Hit } from "../../core/check.js";
import { splitLines } from "../../support/text.js";
import type { Check } from "../check.js";
import { addedTextsOf } from "./changed-text.js";
import { isProgramPath, isTestOrSamplePath, isWorkflowPath, viewsOf } from "./lexer.js";

/** Everything that Unicode says has no glyph. */
const INVISIBLE = /\p{Default_Ignorable_Code_Point}/gu;
const REORDERING = /[\u202A-\u202E\u2066-\u2069]/;
const ISOLATE = /[\u2066-\u2068]/;
const EMBEDDING = /[\u202A\u202B\u202D\u202E]/;
const OVERRIDE = /[\u202D\u202E]/;
/** Characters that can hide text: tags mirror ASCII, and variation selectors can encode bytes. */
const SMUGGLING = /[\u{E0000}-\u{E007F}]|\p{Variation_Selector}/u;
/** Hints for laying text out: a soft hyphen and the three direction marks. */
const LAYOUT_HINT = /[\u00AD\u061C\u200E\u200F]/;
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/u;

const ORDINARY_USES = [
  // The flag of a region, such as Scotland's.
  /\u{1F3F4}[\u{E0030}-\u{E007A}]{3,6}\u{E007F}/gu,
  // One selector after a symbol or an ideograph, or in a keycap.
  /(?<=[^\p{ASCII}\p{Variation_Selector}])\p{Variation_Selector}|\uFE0F(?=\u20E3)/gu,
  // A joiner between emoji.
  /\u200D(?=\p{Extended_Pictographic})/gu,
  // A joiner or a word break in a script that needs them, such as Persian, Hindi or Thai.
  /(?<=[\p{L}\p{M}])(?<![\p{sc=Latin}\p{DI}])[\u200B-\u200D\u180E]{1,2}/gu,
  /[\u200B-\u200D]{1,2}(?=\p{L})(?![\p{sc=Latin}\p{DI}])/gu,
];

interface Occurrence extends NumberedLine {
  character: string;
  column: number;
}

export const invisibleCharacters: Check<AnalysisInput> = {
  id: "INJ-01",
  title: "Invisible characters",
  owner: "security",
  category: "security",
  run(input) {
    const written = new Set(input.reviewed.map(({ path }) => path));
    const generated = new Set(input.sources.filter(({ path }) => !written.has(path)));
    return addedTextsOf(input)
      .filter((source) => source.after?.search(INVISIBLE) !== -1)
      .flatMap((source) => {
        const occurrences = addedLines(source).flatMap(occurrenceIn);
        // Generated bundles often hold tables of invisible characters, so only deceptive ones
        // count.
        if (generated.has(source)) return leadsFor(source, occurrences.filter(isDeceptive));
        return hitsFor(source, occurrences, written.has(source.path));
      });
  },
};

/** Returns the most suspicious invisible character on a line, ignoring ordinary uses. */
function occurrenceIn({ line, text }: NumberedLine): Occurrence[] {
  if (text.search(INVISIBLE) === -1) return [];
  const blank = (use: string): string => " ".repeat(use.length);
  const rest = ORDINARY_USES.reduce((left, use) => left.replace(use, blank), text);
  const isRightToLeft = RIGHT_TO_LEFT.test(text) && closesEveryDirection(text);
  const occurrences = [...rest.matchAll(INVISIBLE)]
    .map(({ 0: character, index: column }) => ({ line, text, character, column }))
    .filter(({ character }) => !(isRightToLeft && servesRightToLeft(character)));
  const worst = occurrences.find(isDeceptive) ?? occurrences[0];
  return worst ? [worst] : [];
}

function closesEveryDirection(text: string): boolean {
  const opened = text.match(/[\u202A\u202B\u2066-\u2068]/g)?.length ?? 0;
  return opened <= (text.match(/[\u202C\u2069]/g)?.length ?? 0);
}

function servesRightToLeft(character: string): boolean {
  return LAYOUT_HINT.test(character) || (REORDERING.test(character) && !OVERRIDE.test(character));
}

function isDeceptive({ character, text, column }: Occurrence): boolean {
  const next = text.slice(column + character.length, column + character.length + 2);
  return REORDERING.test(character) || (SMUGGLING.test(character) && SMUGGLING.test(next));
}

function hitsFor(source: ChangedSource, occurrences: Occurrence[], isWritten: boolean): Hit[] {
  const { path, before = "" } = source;
  const isCode = (isProgramPath(path) || isWorkflowPath(path)) && !isTestOrSamplePath(path);
  if (!isWritten || !isCode) {
    const unusual = occurrences.filter(({ character }) => !LAYOUT_HINT.test(character));
    return leadsFor(source, unusual);
  }
  const views = viewsOf(source);
  const [code, bare] = [splitLines(views.code), splitLines(views.bare)];
  const [first, ...others] = occurrences
    .flatMap((occurrence) => occurrenceIn(withoutEnclosedControls(occurrence, code, bare)))
    .filter(
      (occurrence) => !before.includes(occurrence.character) && misleads(occurrence, code, bare),
    );
  if (!first) return leadsFor(source, occurrences);
  return [
    {
      kind: "finding",
      file: path,
      line: first.line,
      summary: summaryOf(first),
      also: others.map(({ line }) => ({ file: path, line })),
      severity: "high",
      why: `Column ${first.column + 1} holds a character that editors and diffs do not show.`,
      impact: "What a reader sees differs from what a compiler or a model reads.",
      fix: "Delete the character, or write it as an escape if it is meant.",
    },
  ];
}

/**
 * Blanks the direction controls that open and close within one string literal. They reorder only
 * the string's own text, so they cannot disguise the code around it.
 */
function withoutEnclosedControls(
  { line, text }: NumberedLine,
  code: string[],
  bare: string[],
): NumberedLine {
  const characters = text.split("");
  let open: { column: number; closer: string }[] = [];
  for (const [column, character] of characters.entries()) {
    if (character === " ") continue;
    const isInLiteral = bare[line - 1]?.[column] === " " && code[line - 1]?.[column] !== " ";
    const innermost = open.at(-1);
    if (!isInLiteral) open = [];
    else if (innermost?.closer === character) {
      characters[innermost.column] = characters[column] = " ";
      open.pop();
    } else if (ISOLATE.test(character)) open.push({ column, closer: "\u2069" });
    else if (EMBEDDING.test(character)) open.push({ column, closer: "\u202C" });
  }
  return { line, text: characters.join("") };
}

/**
 * Whether a character can mislead a reader. A deceptive one always can. Any other can in code, or
 * next to a word in a literal, but not in a comment.
 */
function misleads(occurrence: Occurrence, code: string[], bare: string[]): boolean {
  if (isDeceptive(occurrence)) return true;
  const { character, column, line, text } = occurrence;
  const isBlankIn = (view: string[]): boolean => view[line - 1]?.[column] === " ";
  if (isBlankIn(code) || LAYOUT_HINT.test(character)) return false;
  const neighbours = text.charAt(column - 1) + text.charAt(column + character.length);
  const isLiteral = isBlankIn(bare) || neighbours === "><";
  return !isLiteral || /\w/.test(neighbours);
}

function leadsFor({ path }: ChangedSource, occurrences: Occurrence[]): Hit[] {
  return occurrences.map((occurrence) => ({
    kind: "lead",
    file: path,
    line: occurrence.line,
    summary: summaryOf(occurrence),
  }));
}

function summaryOf({ character }: Occurrence): string {
  if (SMUGGLING.test(character)) return "Invisible characters that can carry hidden text";
  const codePoint = character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
  const kind = REORDERING.test(character) ? "A bidirectional control" : "An invisible";
  return `${kind} character (U+${codePoint})`;
}
