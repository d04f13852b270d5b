import { unique, uniqueBy } from "../../../core/lists.js";
import type { Unit } from "../../imports/codebase.js";
import { testsOn } from "../../syntax/branchings.js";
import type { Declaration } from "../../syntax/declarations.js";
import type { Label } from "../../syntax/labels.js";
import { escapeRegExp, isDistinctive } from "../../syntax/words.js";
import { type FileChange, isEdited } from "./file-changes.js";
import { type Inquiry, ranked } from "./inquiry.js";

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
  user: Unit;
  line: number;
}

const MOST_TESTED_LABELS = 24;
const MOST_SOUGHT_STRINGS = 8;
const QUOTES = ['"', "'"];

export function extendedTypes({ source, before, after }: FileChange): VariantType[] {
  return typesIn(after).flatMap((type) => {
    const old = before?.named(type.declaration.name).flatMap((each) => each.variants ?? []) ?? [];
    const added = type.values.filter((value) => !old.includes(value));
    return old.length > 0 && added.length > 0 ? [{ ...type, file: source.path, added }] : [];
  });
}

function typesIn(unit: Unit | undefined): VariantType[] {
  return (unit?.declarations ?? []).flatMap((declaration) => {
    const values = declaration.variants ?? [];
    if (!unit || values.length < 2) return [];
    return [{ file: unit.path, declaration, values, added: [], quote: quoteOf(declaration, unit) }];
  });
}

/** The values of an enum are declarations of their own, even where each stands for a string. */
function quoteOf(
  { name, variants: [value = ""] = [] }: Declaration,
  unit: Unit,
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
  return uniqueBy(labels, (each) => `${each.qualifier}.${each.value}`).slice(0, MOST_TESTED_LABELS);
}

function looksConstant({ value, quoted }: Label): boolean {
  return quoted ? /^\w[\w-]+$/.test(value) : /^[A-Z]\w/.test(value) && value !== "None";
}

/** Whether a label can be a value of a type. */
export function isValueOf(label: Label, { declaration, values, file }: VariantType): boolean {
  if (!values.includes(label.value)) return false;
  // Go's constants are qualified by their package, and not by their type.
  if (label.qualifier === undefined || file.endsWith(".go")) return true;
  return [declaration.word, "Self", "self"].includes(label.qualifier);
}

/** The type that a tested value belongs to, if the user's file or its imports lead to one. */
export async function typeOfLabel(label: TestedLabel, inquiry: Inquiry): Promise<VariantType[]> {
  const paths = unique([label.user.path, ...(await homesOf(label, inquiry))]);
  const units = await Promise.all(paths.map((path) => inquiry.codebases.new.unit(path)));
  return units
    .flatMap(typesIn)
    .filter((type) => isValueOf(label, type))
    .slice(0, 1);
}

async function homesOf(label: TestedLabel, inquiry: Inquiry): Promise<string[]> {
  const { value, qualifier, quoted, user, line } = label;
  if (!user.links) {
    return inquiry.mentions
      .declaring(qualifier ?? "", user.path)
      .slice(0, 1)
      .map((hit) => hit.path);
  }
  if (!quoted) {
    const route = qualifier ? [qualifier, value] : [value];
    const target = await inquiry.resolvers.new.use({ route, line }, user, user.path);
    return target.state === "declared" ? [target.file] : [];
  }
  // The string beside a union's bar, or in a list of literals.
  const literal = `["']${escapeRegExp(value)}["']`;
  const inUnion = new RegExp(
    `${literal}\\s*\\|[^|]|[^|]\\|\\s*${literal}|Literal\\[[^\\]]*${literal}`,
  );
  const homes = unique(user.links.imports.map((each) => each.specifier)).map(async (specifier) => {
    const module = await inquiry.resolvers.new.module(specifier, user.path);
    const [path] = module.state === "module" ? await module.files("") : [];
    return path && inUnion.test((await inquiry.codebases.new.read(path)) ?? "") ? [path] : [];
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
    quote ? some.slice(0, MOST_SOUGHT_STRINGS).map((value) => quote + value + quote) : [];
  // A field's name, such as `type`, is too common to search for.
  if (field) return inQuotes([...rarest, ...added]);
  return [declaration.word, ...rarest.slice(0, 2), ...inQuotes([...rarest.slice(2), ...added])];
}
