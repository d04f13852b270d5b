import { groupBy } from "../../../core/lists.js";
import { listSome } from "../../../core/text.js";
import { languageOf } from "../../syntax/languages/index.js";
import { hasGrammar } from "../../syntax/parse.js";
import { languageNameOf } from "../../syntax/text-outline.js";

/** Says which files were read as text and not as syntax, and why. */
export async function unparsedNotes(paths: string[]): Promise<string[]> {
  const notes = [...groupBy(paths, languageNameOf)].map(async ([name, same]) => {
    const language = languageOf(same[0] ?? "");
    if (language && (await hasGrammar(language))) {
      return `Too large to parse, or minified, so symbols and callers may be missing: ${listSome(same)}.`;
    }
    const effect = "symbols come from the text and callers are matched by name";
    const remedy = language ? ` Install ${language.package} to parse it.` : "";
    return `No grammar for ${name}, so ${effect}: ${listSome(same)}.${remedy}`;
  });
  return Promise.all(notes);
}

export function untracedNotes(names: string[]): string[] {
  if (names.length === 0) return [];
  return [`Too many users to follow, so some were not checked, for ${listSome(names)}.`];
}
