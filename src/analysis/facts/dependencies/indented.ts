import { splitLines } from "../../../core/text.js";

/** A line and the lines that are indented below it. */
export interface Entry {
  key: string;
  value: string;
  children: Entry[];
}

/** `key:`, `key: value` or Yarn's `key value`, where either part may be quoted. */
const KEY_AND_VALUE = /^(?:(.*):|("[^"]*"|'[^']*'|\S+?):?\s+(.*))$/;
const CONFLICT_MARKER = /^(<{7}|>{7}) /m;

/**
 * Reads the lockfiles of pnpm and Yarn. Both are written by a program in a small part of YAML, or
 * nearly so, and a full YAML parser takes seconds over a large one.
 */
export function parseIndented(text: string): Entry {
  if (CONFLICT_MARKER.test(text)) throw new Error("it has conflict markers");
  const root: Entry = { key: "", value: "", children: [] };
  const open: { depth: number; entry: Entry }[] = [];
  for (const line of splitLines(text)) {
    const content = line.trim();
    const parts = content.startsWith("#") ? null : KEY_AND_VALUE.exec(content);
    if (!parts) continue;
    const depth = line.search(/\S/);
    const key = unquote(parts[1] ?? parts[2] ?? "");
    const entry: Entry = { key, value: unquote(parts[3] ?? ""), children: [] };
    while ((open.at(-1)?.depth ?? -1) >= depth) open.pop();
    (open.at(-1)?.entry ?? root).children.push(entry);
    open.push({ depth, entry });
  }
  return root;
}

/** What stands below a key. A file of several documents can have the key more than once. */
export function below(entry: Entry, key: string): Entry[] {
  return entry.children.filter((child) => child.key === key).flatMap((child) => child.children);
}

export function field(entry: Entry, key: string): string | undefined {
  return entry.children.find((child) => child.key === key)?.value;
}

export function unquote(text: string): string {
  return text.replace(/^["']|["']$/g, "");
}
