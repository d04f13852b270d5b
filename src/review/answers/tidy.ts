// Normalises a model's raw answer before validation, and parses its lists row by row.
import type { z } from "zod";
import { LIMITS } from "../../core/limits.js";
import { sumOf } from "../../support/lists.js";
import { isObject } from "../../support/objects.js";
import { count } from "../../support/text.js";

const WORD_FIELDS = new Set([
  "verdict",
  "harm",
  "severity",
  "category",
  "side",
  "ruling",
  "outcome",
  "invariant",
  "cascade",
  "status",
]);
const NUMBER_FIELDS = new Set(["line", "confidence"]);
/** No answer nests this deep, so deeper data is cut off instead of being followed. */
const MAX_DEPTH = 8;

export type Fields = Record<string, unknown>;

/**
 * Normalises what does not change the meaning: `null` for a field that is left out, `"Not
 * applicable"` for `"not-applicable"`, and `"12"` for `12`.
 */
export function tidy(value: unknown, field = "", depth = 0): unknown {
  if (depth > MAX_DEPTH) return undefined;
  if (Array.isArray(value)) return value.map((item) => tidy(item, "", depth + 1));
  if (isObject(value)) {
    const given = Object.entries(value).filter(([, item]) => item !== null);
    return Object.fromEntries(given.map(([key, item]) => [key, tidy(item, key, depth + 1)]));
  }
  if (typeof value !== "string") return value;
  if (WORD_FIELDS.has(field)) return asWord(value);
  return NUMBER_FIELDS.has(field) && /^\d+$/.test(value) ? Number(value) : value;
}

function asWord(text: string): string {
  const lowerCase = text.trim().toLowerCase();
  return lowerCase.replace(/[\s_]+/g, "-");
}

/**
 * An error for an answer that is within the byte limit, but has so many values that checking it
 * would take minutes.
 */
export function answerSizeError(answer: unknown): string | undefined {
  if (valuesIn(answer) <= LIMITS.answerValues) return undefined;
  return `the answer is over the limit of ${count(LIMITS.answerValues, "value")}`;
}

function valuesIn(value: unknown): number {
  const isNested = typeof value === "object" && value !== null;
  return 1 + (isNested ? sumOf(Object.values(value), valuesIn) : 0);
}

export function describeIssues(error: z.ZodError, within: PropertyKey[] = []): string[] {
  return error.issues.map(({ path, message }) => {
    const where = [...within, ...path].map(String).join(".") || "the answer";
    return `${where}: ${message}`;
  });
}

/** The well-formed rows of a list, and an error for each of the others. A missing list is empty. */
export function parseRows<T>(
  answer: Fields,
  field: string,
  schema: z.ZodType<T>,
): { rows: T[]; errors: string[] } {
  const list = answer[field] ?? [];
  if (!Array.isArray(list)) return { rows: [], errors: [`${field}: expected a list`] };
  const parsed = list.map((row) => schema.safeParse(row));
  return {
    rows: parsed.flatMap((row) => (row.success ? [row.data] : [])),
    errors: parsed.flatMap((row, index) =>
      row.success ? [] : describeIssues(row.error, [field, index]),
    ),
  };
}
