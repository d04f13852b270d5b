// Tells plain objects apart from the other values in parsed JSON, YAML or TOML.

/** Whether a value is an object with keys, which rules out `null` and arrays. */
export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
