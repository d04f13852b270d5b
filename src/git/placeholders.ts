import { type Entry, MODES } from "./entry.js";
import { type Objects, writeObject } from "./objects.js";

const WITHHELD = ["secret", "too-large", "nested-repository", "lfs"] as const;

/** What is never stored. A frozen tree has a placeholder at its path, so it still shows as changed. */
export type Withheld = (typeof WITHHELD)[number];

export function placeholder(objects: Objects, kind: Withheld): Entry {
  return { mode: MODES.file, id: writeObject(objects, "blob", Buffer.from(textOf(kind))) };
}

/** The kind of file that this text stands in for, if it is a placeholder. */
export function withheldKind(text: string): Withheld | undefined {
  return WITHHELD.find((kind) => text === textOf(kind));
}

function textOf(kind: Withheld): string {
  return `Inquest did not store this file (${kind}).\n`;
}
