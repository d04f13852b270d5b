// The field types of the settings schemas, which accept the variants that people write by hand.
import { posix } from "node:path";
import { z } from "zod";
import { isObject } from "../support/objects.js";
import { suggest } from "../support/text.js";

/** Where a repository keeps its own settings. A pack is any folder laid out like it. */
export const PROJECT_FOLDER = ".inquest";

/** Longer than any real glob, and far below what the glob library refuses. */
export const MAX_GLOB_LENGTH = 1000;

/** One piece of a comma-separated list. A comma inside braces does not end it. */
const PIECE = /(?:\{[^{}]*\}|[^,\n])+/g;
const SURROUNDING_QUOTES = /^["'“”‘’]|["'“”‘’]$/g;
/**
 * Matches a Windows path separator. A backslash before a bracket or a brace is an escape, and is
 * kept.
 */
const WINDOWS_SEPARATOR = /\\(?=[\w*.]|$)/g;

/** Splits `a, "b", *.{c,d}` into its three pieces. */
export function splitList(written: string): string[] {
  const pieces = written.match(PIECE) ?? [];
  return pieces.map((piece) => piece.trim().replace(SURROUNDING_QUOTES, "")).filter(Boolean);
}

/** Reads `./src/`, `/src/**` and `src\**` all as `src/**`. */
export function tidyGlob(written: string): string {
  return written
    .replace(WINDOWS_SEPARATOR, "/")
    .replace(/^(!?)\.?\/(?=.)/, "$1")
    .replace(/\/$/, "/**");
}

/**
 * A field whose text is normalised before it is validated. This is how a schema accepts another
 * letter case or a quoted number, and still gives one form.
 */
export function tidied<T extends z.ZodType>(
  tidy: (written: string) => unknown,
  schema: T,
): z.ZodType<z.output<T>> {
  const isScalar = (value: unknown): value is string | number | boolean =>
    ["string", "number", "boolean"].includes(typeof value);
  return z.preprocess((value) => (isScalar(value) ? tidy(String(value).trim()) : value), schema);
}

export const text = tidied((written) => written, z.string().min(1, "Write a value for it."));

export function wholeNumber(min: number): z.ZodType<number> {
  const error = `Write a whole number, ${min} or more.`;
  const digits = /^\d+(?:_\d+)*$/;
  return tidied(
    (written) => (digits.test(written) ? Number(written.replaceAll("_", "")) : written),
    z.int({ error }).min(min, { error }),
  );
}

export const date = tidied(
  (written) => written,
  z.iso.date({ error: "Write a date as year-month-day, such as 2026-12-01." }),
);

export function oneOf<const T extends readonly string[]>(words: T): z.ZodType<T[number]> {
  return tidied((written) => written.toLowerCase().replace(/[\s_]+/g, "-"), z.enum(words));
}

export function listOf<T extends z.ZodType>(item: T): z.ZodType<z.output<T>[]> {
  const asList = (value: unknown): unknown =>
    value === undefined ? value : [value].flat().filter((entry) => entry !== null);
  return z.preprocess(asList, z.array(item));
}

/** A list whose items hold no comma, so that `a, b` can stand for it too. */
export function commaListOf<T extends z.ZodType>(item: T): z.ZodType<z.output<T>[]> {
  const split = (entry: unknown): unknown => (typeof entry === "string" ? splitList(entry) : entry);
  return z.preprocess(
    (value) => (Array.isArray(value) ? value.flatMap(split) : split(value)),
    listOf(item),
  );
}

export const globs = commaListOf(
  tidied(tidyGlob, z.string().max(MAX_GLOB_LENGTH, "Write a shorter glob.")),
);

/**
 * A map with fixed keys, where a key with no value counts as absent. `adviceOn` may give a better
 * remedy for an unknown key than the nearest known one.
 */
export function mapOf<Shape extends z.ZodRawShape>(
  shape: Shape,
  adviceOn: (key: string) => string | undefined = () => undefined,
): z.ZodType<z.output<z.ZodObject<Shape, z.core.$strict>>> {
  const known = Object.keys(shape);
  return z.preprocess((value, context) => {
    if (!isObject(value)) return value;
    for (const key of Object.keys(value).filter((written) => !known.includes(written))) {
      const message = adviceOn(key) ?? suggest(key, known);
      context.addIssue({ code: "custom", path: [key], message, params: { unknownKey: true } });
    }
    return Object.fromEntries(Object.entries(value).filter(([, entry]) => entry !== null));
  }, z.strictObject(shape));
}

/** A map from some of the given keys to one kind of value. */
export function keyedBy<Key extends string, Value>(
  keys: readonly Key[],
  value: z.ZodType<Value>,
): z.ZodType<Partial<Record<Key, Value>>> {
  const shape = Object.fromEntries(keys.map((key) => [key, value.optional()]));
  return mapOf(shape) as z.ZodType<Partial<Record<Key, Value>>>;
}

/**
 * Resolves a path as people write it (`./a/`, `..\b`) against a folder, giving a path from the
 * repository's root.
 */
export function resolveFrom(folder: string, written: string): string {
  return posix.join(folder, written.replaceAll("\\", "/")).replace(/^\/|\/$/g, "");
}
