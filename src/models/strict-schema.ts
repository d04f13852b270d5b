// OpenAI's strict output has no optional properties: each is required, and may be null instead.

type Schema = Record<string, unknown>;

function isObject(value: unknown): value is Schema {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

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

/** Turns an answer to the strict schema back into one to the original. */
export function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isObject(value)) return value;
  const present = Object.entries(value).filter(([, inner]) => inner !== null);
  return Object.fromEntries(present.map(([name, inner]) => [name, withoutNulls(inner)]));
}
