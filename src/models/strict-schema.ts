// Converts an answer's JSON Schema to OpenAI's strict mode, and the answer back again.
import { isObject } from "../support/objects.js";

type Schema = Record<string, unknown>;

/**
 * In strict mode no property may be optional, so each optional one becomes required and nullable.
 */
export function strictSchema(schema: Schema): Schema {
  const { $schema: _dialect, ...strict } = schema;
  if (isObject(strict.items)) strict.items = strictSchema(strict.items);
  if (!isObject(strict.properties)) return strict;
  const required: unknown[] = Array.isArray(strict.required) ? strict.required : [];
  const properties = Object.entries(strict.properties).map(([name, property]): [string, Schema] => {
    const inner = strictSchema(property as Schema);
    return [name, required.includes(name) ? inner : { anyOf: [inner, { type: "null" }] }];
  });
  return {
    ...strict,
    properties: Object.fromEntries(properties),
    required: Object.keys(strict.properties),
    additionalProperties: false,
  };
}

/** Removes null properties, so that an answer to the strict schema fits the original schema. */
export function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isObject(value)) return value;
  const present = Object.entries(value).filter(([, inner]) => inner !== null);
  return Object.fromEntries(present.map(([name, inner]) => [name, withoutNulls(inner)]));
}
