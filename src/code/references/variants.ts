import { isTestPath } from "../../core/path-kinds.js";
import { unique, uniqueBy } from "../../support/lists.js";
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
import { familyOf, ranked, type ReferenceContext } from "./context.js";
import { type FileChange, isEdited } from "./file-changes.js";
import { escapeRegExp } from "../../support/text.js";

/** An enum, a union of strings or a group of constants that the change extends or tests. */
export interface VariantType {
  file: string;
  declaration: Declaration;
  values: string[];
  /** The values that the change adds. */
  added: string[];
  /** The mark around its values, if they are strings. */
  quote?: string;
  /** A union with no name of its own is known by the field that it is written at. */
  field?: TypedField;
}

/** `status: Status` in an interface or a class. Code tests it without ever naming `Status`. */
export interface TypedField {
  word: string;
  /** The type that has the field, and its file. */
  holder: string;
  file: string;
}

/** A value that a changed line tests. */
export interface TestedLabel extends Label {
  user: SourceFile;
  line: number;
}

const MAX_TESTED_LABELS = 24;
const MAX_SOUGHT_STRINGS = 8;
const QUOTES = ['"', "'"];

export function extendedTypes({ source, before, after }: FileChange): VariantType[] {
  return typesIn(after).flatMap((type) => {
    const old = before?.named(type.declaration.name).flatMap((each) => each.variants ?? []) ?? [];
    const added = type.values.filter((value) => !old.includes(value));
    return old.length > 0 && added.length > 0 ? [{ ...type, file: source.path, added }] : [];
  });
}

function typesIn(unit: SourceFile | undefined): VariantType[] {
  return (unit?.declarations ?? []).flatMap((declaration) => {
    const values = declaration.variants ?? [];
    if (!unit || values.length < 2) return [];
    return [{ file: unit.path, declaration, values, added: [], quote: quoteOf(declaration, unit) }];
  });
}

/** The values of an enum are declarations of their own, even where each stands for a string. */
function quoteOf(
  { name, variants: [value = ""] = [] }: Declaration,
  unit: SourceFile,
): string | undefined {
  const isDeclared = [`${name}.${value}`, value]
    .flatMap((each) => unit.named(each))
    .some(({ kind }) => kind === "value");
  return isDeclared ? undefined : QUOTES.find((mark) => unit.text.includes(mark + value + mark));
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

/** The type that a tested value belongs to, if the user's file or its imports lead to one. */
export async function typeOfLabel(
  label: TestedLabel,
  context: ReferenceContext,
): Promise<VariantType[]> {
  const paths = unique([label.user.path, ...(await homesOf(label, context))]);
  const units = await Promise.all(paths.map((path) => context.codebases.new.unit(path)));
  return units
    .flatMap(typesIn)
    .filter((type) => isValueOf(label, type))
    .slice(0, 1);
}

async function homesOf(label: TestedLabel, context: ReferenceContext): Promise<string[]> {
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
  // The string beside a union's bar, or in a list of literals.
  const literal = `["']${escapeRegExp(value)}["']`;
  const inUnion = new RegExp(
    `${literal}\\s*\\|[^|]|[^|]\\|\\s*${literal}|Literal\\[[^\\]]*${literal}`,
  );
  const homes = unique(user.links.imports.map((each) => each.specifier)).map(async (specifier) => {
    const module = await context.resolvers.new.module(specifier, user.path);
    const [path] = module.state === "module" ? await module.files("") : [];
    return path && inUnion.test((await context.codebases.new.read(path)) ?? "") ? [path] : [];
  });
  return (await Promise.all(homes)).flat();
}

/**
 * Words to find a type's sites by. A site that lists all the old values has each of them, but one
 * that tests a field against a string may have that string and nothing else.
 */
export function siteWords({ declaration, values, added, quote, field }: VariantType): string[] {
  const old = values.filter((value) => !added.includes(value));
  const rarest = ranked(old, (value) => value.length + (isDistinctive(value) ? 100 : 0));
  const inQuotes = (some: string[]): string[] =>
    quote ? some.slice(0, MAX_SOUGHT_STRINGS).map((value) => quote + value + quote) : [];
  // A field's name, such as `type`, is too common to search for.
  if (field) return inQuotes([...rarest, ...added]);
  return [declaration.word, ...rarest.slice(0, 2), ...inQuotes([...rarest.slice(2), ...added])];
}

const MAX_HOLDER_FILES = 6;

/** The fields that are declared with a union of strings. */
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
  const fields = nearest.slice(0, MAX_HOLDER_FILES).map(async ([file, hits]) => {
    const unit = await context.codebases.new.unit(file);
    if (!unit || (await hasNamesake(unit, type, context))) return [];
    // A constructor's parameters become fields, and those of other functions do not.
    const spans = unit.declarations.filter((each) => each.kind !== "value" && !each.isConstructor);
    return hits.flatMap(({ text, line }) => {
      const name = pattern.exec(text)?.[1];
      const holder = spans.findLast((each) => containsLine(each, line));
      return name && holder?.kind === "type" ? [{ word: name, holder: holder.word, file }] : [];
    });
  });
  return (await Promise.all(fields)).flat();
}

/** Whether a file declares or imports a type that has one of these fields. */
export async function knowsHolder(
  user: SourceFile,
  fields: TypedField[],
  { resolvers }: ReferenceContext,
): Promise<boolean> {
  for (const { holder, file } of fields) {
    if (file === user.path) return true;
    if (!hasWord(user.text, holder)) continue;
    const target = await resolvers.new.use({ route: [holder], line: 0 }, user, user.path);
    if (target.state === "declared" && target.file === file) return true;
  }
  return false;
}

/** Whether the type's name means another type in this file. */
export async function hasNamesake(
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

const STRING = /(["'])(.*?)\1/g;
/** A sign of a union of strings that needs no parsing. */
const UNION = String.raw`["']\s*\|\s*["']|Literal\[`;
/** All that may stand in a union's type beside its strings. */
const FRAME_WORD = /^(?:null|undefined|None|Optional|Literal|typing)$/;

/** The unions with no name that the change extends, such as `status: "open" | "paid"`. */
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

async function unionFieldsIn(unit: SourceFile): Promise<VariantType[]> {
  const parsed = new RegExp(UNION).test(unit.text) ? await unit.parsed() : undefined;
  const nodes = parsed?.find(parsed.language.typedFields ?? [], UNION) ?? [];
  return nodes.flatMap((node) => unionFieldOf(node, unit) ?? []);
}

function unionFieldOf(node: SgNode, unit: SourceFile): VariantType | undefined {
  const type = fieldText(node, "type") ?? "";
  const strings = [...type.matchAll(STRING)];
  const isUnion = wordsIn(type.replace(STRING, "")).every((word) => FRAME_WORD.test(word));
  const word = field("name", "left")(node)[0]?.text();
  const lines = linesOf(node);
  const holder = unit.declarations.findLast(
    (each) => each.kind !== "value" && containsLine(each, lines.start),
  );
  if (!isUnion || strings.length < 2 || !word || holder?.kind !== "type") return undefined;

  const name = `${holder.name}.${word}`;
  const place = { ...lines, line: lines.start };
  const declaration: Declaration = { name, word, kind: "value", level: "member", ...place };
  return {
    file: unit.path,
    declaration,
    values: strings.map(([, , value = ""]) => value),
    added: [],
    quote: strings[0]?.[1],
    field: { word, holder: holder.word, file: unit.path },
  };
}
