// Finds the enums and unions that a change extends or tests, and the fields that have them.
import { isTestPath } from "../../core/path-kinds.js";
import { unique, uniqueBy } from "../../support/lists.js";
import { escapeRegExp } from "../../support/text.js";
import { languageOf } from "../languages/index.js";
import type { SourceFile } from "../resolve/codebase.js";
import { type Label, testsOn } from "../syntax/branches.js";
import type { Declaration } from "../syntax/declarations.js";
import {
  containsLine,
  field,
  fieldText,
  hasWord,
  isDistinctive,
  linesOf,
  type SgNode,
  wordsIn,
} from "../syntax/nodes.js";
import { ranked, type ReferenceContext } from "./context.js";
import { type FileChange, isEdited } from "./file-changes.js";
import { familyOf } from "./mentions.js";

/** An enum, a union of strings or a group of constants that the change extends or tests. */
export interface VariantType {
  file: string;
  declaration: Declaration;
  values: string[];
  /** The values that the change adds. */
  added: string[];
  /** The quote character around its values, if they are strings. */
  quote?: string;
  /** For an inline union, which has no name, this is the field that declares it. */
  field?: TypedField;
}

/** A field such as `status: Status`. Code can test it without ever naming `Status`. */
export interface TypedField {
  word: string;
  /** The name of the type that has the field. */
  owner: string;
  file: string;
}

/** A value that a changed line tests. */
export interface TestedLabel extends Label {
  user: SourceFile;
  line: number;
}

const MAX_TESTED_LABELS = 24;
const MAX_SEARCHED_STRINGS = 8;
const QUOTES = ['"', "'"];

const MAX_OWNER_FILES = 6;

const STRING = /(["'])(.*?)\1/g;
/** This quick test for a union of strings avoids parsing the files that have none. */
const UNION = String.raw`["']\s*\|\s*["']|Literal\[`;
/** These are the only words that a union of strings may contain besides its strings. */
const UNION_KEYWORD = /^(?:null|undefined|None|Optional|Literal|typing)$/;

export function extendedTypes({ source, before, after }: FileChange): VariantType[] {
  return typesIn(after).flatMap((type) => {
    const old = before?.named(type.declaration.name).flatMap((each) => each.variants ?? []) ?? [];
    const added = type.values.filter((value) => !old.includes(value));
    return old.length > 0 && added.length > 0 ? [{ ...type, file: source.path, added }] : [];
  });
}

function typesIn(sourceFile: SourceFile | undefined): VariantType[] {
  return (sourceFile?.declarations ?? []).flatMap((declaration) => {
    const values = declaration.variants ?? [];
    if (!sourceFile || values.length < 2) return [];
    return [
      {
        file: sourceFile.path,
        declaration,
        values,
        added: [],
        quote: quoteOf(declaration, sourceFile),
      },
    ];
  });
}

/**
 * Returns the quote character of a union of strings. An enum has none, even if it has string
 * values, because code refers to those by their declared names.
 */
function quoteOf(
  { name, variants: [value = ""] = [] }: Declaration,
  sourceFile: SourceFile,
): string | undefined {
  const isDeclared = [`${name}.${value}`, value]
    .flatMap((each) => sourceFile.named(each))
    .some(({ kind }) => kind === "value");
  return isDeclared
    ? undefined
    : QUOTES.find((mark) => sourceFile.text.includes(mark + value + mark));
}

export async function testedLabels(changes: FileChange[]): Promise<TestedLabel[]> {
  const lists = changes.map(async ({ source, after }) => {
    const parsed = await after?.parsed();
    if (!after || !parsed) return [];
    return testsOn(parsed, (lines) => isEdited(source, lines)).flatMap(({ labels, start }) =>
      labels
        .filter(looksConstant)
        .slice(0, 1)
        .map((label) => ({ ...label, user: after, line: start })),
    );
  });
  const labels = (await Promise.all(lists)).flat();
  return uniqueBy(labels, (each) => `${each.qualifier}.${each.value}`).slice(0, MAX_TESTED_LABELS);
}

function looksConstant({ value, quoted }: Label): boolean {
  return quoted ? /^\w[\w-]+$/.test(value) : /^[A-Z]\w/.test(value) && value !== "None";
}

/** Whether a label can be a value of a type. */
export function isValueOf(label: Label, { declaration, values, file }: VariantType): boolean {
  if (!values.includes(label.value)) return false;
  if (label.qualifier === undefined || languageOf(file)?.packageLevelVariants) return true;
  return [declaration.word, "Self", "self"].includes(label.qualifier);
}

/** Finds the type that a tested value belongs to, in the same file or through its imports. */
export async function typeOfLabel(
  label: TestedLabel,
  context: ReferenceContext,
): Promise<VariantType[]> {
  const paths = unique([label.user.path, ...(await declaringFiles(label, context))]);
  const sourceFiles = await Promise.all(
    paths.map((path) => context.codebases.new.sourceFile(path)),
  );
  return sourceFiles
    .flatMap(typesIn)
    .filter((type) => isValueOf(label, type))
    .slice(0, 1);
}

async function declaringFiles(label: TestedLabel, context: ReferenceContext): Promise<string[]> {
  const { value, qualifier, quoted, user, line } = label;
  if (!user.links) {
    return context.mentions
      .declaring(qualifier ?? "", user.path)
      .slice(0, 1)
      .map((hit) => hit.path);
  }
  if (!quoted) {
    const route = qualifier ? [qualifier, value] : [value];
    const target = await context.resolvers.new.use({ route, line }, user, user.path);
    return target.state === "declared" ? [target.file] : [];
  }
  // This matches the string next to a union's `|`, or inside Python's `Literal[…]`.
  const literal = `["']${escapeRegExp(value)}["']`;
  const inUnion = new RegExp(
    `${literal}\\s*\\|[^|]|[^|]\\|\\s*${literal}|Literal\\[[^\\]]*${literal}`,
  );
  const files = unique(user.links.imports.map((each) => each.specifier)).map(async (specifier) => {
    const module = await context.resolvers.new.module(specifier, user.path);
    const [path] = module.state === "module" ? await module.files("") : [];
    return path && inUnion.test((await context.codebases.new.read(path)) ?? "") ? [path] : [];
  });
  return (await Promise.all(files)).flat();
}

/**
 * Lists the words to search for to find where a type is tested. Any old value finds a site that
 * lists them all, but a comparison of a field with a string can be found only by that string.
 */
export function siteWords({ declaration, values, added, quote, field }: VariantType): string[] {
  const old = values.filter((value) => !added.includes(value));
  const rarest = ranked(old, (value) => value.length + (isDistinctive(value) ? 100 : 0));
  const inQuotes = (some: string[]): string[] =>
    quote ? some.slice(0, MAX_SEARCHED_STRINGS).map((value) => quote + value + quote) : [];
  // A field's name, such as `type`, is too common to search for.
  if (field) return inQuotes([...rarest, ...added]);
  return [declaration.word, ...rarest.slice(0, 2), ...inQuotes([...rarest.slice(2), ...added])];
}

/** Finds the fields whose declared type is this union of strings. */
export async function fieldsOf(
  type: VariantType,
  context: ReferenceContext,
): Promise<TypedField[]> {
  if (type.field) return [type.field];
  if (!type.quote) return [];
  const { word } = type.declaration;
  const wrappers = String.raw`(?:(?:Optional|Mapped|Required|NotRequired)\[)*`;
  const pattern = new RegExp(
    String.raw`([\w$]+)[?!]?\s*:\s*${wrappers}["']?${escapeRegExp(word)}(?![\w$[.])`,
  );
  const files = [...context.mentions.byFile(word)].filter(
    ([path, hits]) =>
      familyOf(path) === familyOf(type.file) && hits.some(({ text }) => pattern.test(text)),
  );
  const nearest = ranked(files, ([path]) => Number(path === type.file) - Number(isTestPath(path)));
  const fields = nearest.slice(0, MAX_OWNER_FILES).map(async ([file, hits]) => {
    const sourceFile = await context.codebases.new.sourceFile(file);
    if (!sourceFile || (await meansAnotherType(sourceFile, type, context))) return [];
    // Constructors are left out here so that their parameters count as fields of the class.
    const spans = sourceFile.declarations.filter(
      (each) => each.kind !== "value" && !each.isConstructor,
    );
    return hits.flatMap(({ text, line }) => {
      const name = pattern.exec(text)?.[1];
      const owner = spans.findLast((each) => containsLine(each, line));
      return name && owner?.kind === "type" ? [{ word: name, owner: owner.word, file }] : [];
    });
  });
  return (await Promise.all(fields)).flat();
}

/** Whether a file declares or imports a type that has one of these fields. */
export async function usesOwnerType(
  user: SourceFile,
  fields: TypedField[],
  { resolvers }: ReferenceContext,
): Promise<boolean> {
  for (const { owner, file } of fields) {
    if (file === user.path) return true;
    if (!hasWord(user.text, owner)) continue;
    const target = await resolvers.new.use({ route: [owner], line: 0 }, user, user.path);
    if (target.state === "declared" && target.file === file) return true;
  }
  return false;
}

/** Whether the type's name refers to a different type in this file. */
export async function meansAnotherType(
  user: SourceFile,
  type: VariantType,
  { resolvers }: ReferenceContext,
): Promise<boolean> {
  const { word } = type.declaration;
  if (type.field || user.path === type.file || !hasWord(user.text, word)) return false;
  if (user.named(word).some((each) => each.variants?.length)) return true;
  const target = await resolvers.new.use({ route: [word], line: 0 }, user, user.path);
  const isElsewhere = target.state === "declared" && target.file !== type.file;
  return (
    target.state === "foreign" ||
    (isElsewhere && target.declarations.some((each) => each.variants?.length))
  );
}

/** Finds the inline unions that the change extends, such as `status: "open" | "paid"`. */
export async function extendedFields(change: FileChange): Promise<VariantType[]> {
  const { source, before, after } = change;
  if (!before || !after) return [];
  const edited = (await unionFieldsIn(after)).filter((each) => isEdited(source, each.declaration));
  const earlier = edited.length > 0 ? await unionFieldsIn(before) : [];
  return edited.flatMap((type) => {
    const old = earlier.find(({ declaration }) => declaration.name === type.declaration.name);
    const added = old ? type.values.filter((value) => !old.values.includes(value)) : [];
    return added.length > 0 ? [{ ...type, added }] : [];
  });
}

async function unionFieldsIn(sourceFile: SourceFile): Promise<VariantType[]> {
  const parsed = new RegExp(UNION).test(sourceFile.text) ? await sourceFile.parsed() : undefined;
  const nodes = parsed?.find(parsed.language.typedFields ?? [], UNION) ?? [];
  return nodes.flatMap((node) => unionFieldOf(node, sourceFile) ?? []);
}

function unionFieldOf(node: SgNode, sourceFile: SourceFile): VariantType | undefined {
  const type = fieldText(node, "type") ?? "";
  const strings = [...type.matchAll(STRING)];
  const isUnion = wordsIn(type.replace(STRING, "")).every((word) => UNION_KEYWORD.test(word));
  const word = field("name", "left")(node)[0]?.text();
  const lines = linesOf(node);
  const owner = sourceFile.declarations.findLast(
    (each) => each.kind !== "value" && containsLine(each, lines.start),
  );
  if (!isUnion || strings.length < 2 || !word || owner?.kind !== "type") return undefined;

  const name = `${owner.name}.${word}`;
  const place = { ...lines, line: lines.start };
  const declaration: Declaration = { name, word, kind: "value", level: "member", ...place };
  return {
    file: sourceFile.path,
    declaration,
    values: strings.map(([, , value = ""]) => value),
    added: [],
    quote: strings[0]?.[1],
    field: { word, owner: owner.word, file: sourceFile.path },
  };
}
