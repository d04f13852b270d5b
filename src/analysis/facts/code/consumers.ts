import { posix } from "node:path";
import { isTestPath } from "../../../core/path-kinds.js";
import { stemOf } from "../../paths.js";
import { isDistinctive } from "../../syntax/words.js";
import type { Importers } from "./candidates.js";
import type { ChangedSymbol, FileChange } from "./file-changes.js";
import type { Inquiry } from "./inquiry.js";
import { familyOf } from "./mentions.js";
import type { Users } from "./users.js";

/** How many files, tests aside, import each changed file or use one of its changed symbols. */
export function consumersOf(
  inquiry: Inquiry,
  importers: Importers,
  usersOf: (symbol: ChangedSymbol) => Users,
): Map<string, number> {
  const counts = [...inquiry.changes].map(([path, change]): [string, number] => {
    const references = change.symbols.flatMap((symbol) => {
      const { resolved, byName } = usersOf(symbol);
      return isDistinctive(symbol.word) ? [...resolved, ...byName] : resolved;
    });
    // An import in Go names a whole package, and so says nothing of any one file.
    const importing = path.endsWith(".go") ? [] : (importers.get(path) ?? []);
    const users = [
      ...importing,
      ...references.map(({ user }) => user.path),
      ...neighbours(change, inquiry),
    ];
    return [path, new Set(users.filter((user) => user !== path && !isTestPath(user))).size];
  });
  return new Map(counts);
}

/** A class that has its file's name can be used from its own folder with no import. */
function neighbours({ source: { path }, after }: FileChange, { mentions }: Inquiry): string[] {
  if (after?.links?.home === undefined) return [];
  return [...mentions.byFile(stemOf(path)).keys()].filter(
    (user) => posix.dirname(user) === posix.dirname(path) && familyOf(user) === familyOf(path),
  );
}
