import { type Document, isSeq, parseDocument } from "yaml";
import { projectFileSchema } from "../config/project-schema.js";
import { parseSettings } from "../settings/yaml.js";

/** The config with more items in its lists, and with its comments and line ends as they were. */
export function withListItems(
  file: string,
  text: string,
  additions: { ignore: object[]; slugs: string[] },
): string {
  const document: Document = parseDocument(text);
  for (const [key, items] of Object.entries(additions)) {
    if (items.length > 0) append(document, key, items);
  }
  const edited = document.toString({ lineWidth: 0, flowCollectionPadding: text.includes("{ ") });
  // Throws, and so nothing is written, if the edit has met a form that it spoils.
  parseSettings(file, edited, projectFileSchema);
  return text.includes("\r\n") ? edited.replace(/\r?\n/g, "\r\n") : edited;
}

/** A single value may stand where a list is expected. */
function append(document: Document, key: string, items: unknown[]): void {
  const present = document.get(key);
  if (isSeq(present)) for (const item of items) present.add(document.createNode(item));
  else document.set(key, document.createNode([present ?? [], items].flat()));
}
