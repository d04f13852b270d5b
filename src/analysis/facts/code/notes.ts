import { groupBy } from "../../../core/lists.js";
import { count, listSome } from "../../../core/text.js";
import { languageOf } from "../../syntax/languages/index.js";
import { hasGrammar } from "../../syntax/parse.js";
import { languageNameOf } from "../../syntax/text-outline.js";
import type { FileChange } from "./file-changes.js";

/** Says which files were read as text and not as syntax, and why. */
export async function plainTextNotes(changes: FileChange[]): Promise<string[]> {
  const plain = changes.filter(({ before, after }) => (after ?? before)?.isPlain);
  const paths = plain.map(({ source }) => source.path);
  const notes = [...groupBy(paths, languageNameOf)].map(async ([name, same]) => {
    const language = languageOf(same[0] ?? "");
    const effect = "symbols come from the text and callers are matched by name";
    if (language && (await hasGrammar(language))) {
      return `Too large to parse, or minified, so ${effect}: ${listSome(same)}.`;
    }
    const remedy = language ? ` Install ${language.package} to parse it.` : "";
    return `No grammar for ${name} (${count(same.length, "file")}): ${effect}.${remedy}`;
  });
  return Promise.all(notes);
}

export function untracedNotes(names: string[]): string[] {
  if (names.length === 0) return [];
  return [`Too many users to follow, so some were not checked, for ${listSome(names)}.`];
}
