/** Parsed JSON, TOML or YAML. Its shape is whatever the file says, so each step down is checked. */
export type Table = Record<string, unknown>;

export function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function valueAt(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((held, key) => (isTable(held) ? held[key] : undefined), value);
}

export function textAt(value: unknown, ...keys: string[]): string | undefined {
  const found = valueAt(value, ...keys);
  return typeof found === "string" ? found : undefined;
}

export function entriesAt(value: unknown, ...keys: string[]): [string, unknown][] {
  const found = valueAt(value, ...keys);
  return isTable(found) ? Object.entries(found) : [];
}

export function listAt(value: unknown, ...keys: string[]): unknown[] {
  const found = valueAt(value, ...keys);
  return Array.isArray(found) ? found : [];
}

export function textsAt(value: unknown, ...keys: string[]): string[] {
  return listAt(value, ...keys).filter((item) => typeof item === "string");
}

export async function parseToml(text: string): Promise<unknown> {
  const { parse } = await import("smol-toml");
  return parse(text, { integersAsBigInt: "asNeeded" });
}

/** Throws for a format newer than its reader, which would misread it. Old files may state none. */
export function checkFormatVersion(version: unknown, maxMajor: number): void {
  if (version === undefined) return;
  const isScalar = typeof version === "string" || typeof version === "number";
  if (isScalar && Number.parseInt(String(version), 10) <= maxMajor) return;
  throw new Error(`its format is not one of the known versions (up to ${maxMajor})`);
}
