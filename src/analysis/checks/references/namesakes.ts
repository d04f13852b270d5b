import type { Evidence } from "../../facts/code/code-facts.js";
import type { ChangedSymbol } from "../../facts/code/file-changes.js";
import { canName } from "../../facts/code/mentions.js";
import type { Declaration } from "../../syntax/declarations.js";

const MOST_NAMESAKE_FILES = 12;

/** The head's other declarations of a symbol's name, which a use matched by name may mean instead. */
export async function namesakesOf(
  symbol: ChangedSymbol,
  evidence: Evidence,
): Promise<Declaration[]> {
  const { inquiry, references } = evidence;
  const { word, file } = symbol;
  const declaring = inquiry.mentions.declaring(word, file).map((hit) => hit.path);
  const isInReach = (path: string): boolean => canName(path, word, file);
  const mentioning = [...inquiry.mentions.byFile(word).keys()].filter(isInReach);
  const using = new Set(
    references.filter((each) => each.word === word).map((each) => each.user.path),
  );
  // A file that has the word and does not use it most likely declares it.
  const silent = mentioning.filter((path) => !using.has(path));
  const paths = new Set([
    file,
    ...[...using].filter(isInReach),
    ...[...declaring, ...silent].slice(0, MOST_NAMESAKE_FILES),
  ]);
  const units = await Promise.all([...paths].map((path) => inquiry.codebases.new.unit(path)));
  return units
    .flatMap((unit) => unit?.declarations ?? [])
    .filter((each) => each.word === word && !symbol.after.includes(each));
}
