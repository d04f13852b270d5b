// Finds the definitions of the functions that the new lines call.
import { type Definition } from "../../core/map.js";
import { isTestPath } from "../../core/path-kinds.js";
import { unique, uniqueBy } from "../../support/lists.js";
import { splitLines } from "../../support/text.js";
import { declared, type Target } from "../resolve/resolver.js";
import { isDistinctive } from "../syntax/nodes.js";
import { calleesOn, usesIn } from "../syntax/uses.js";
import { ranked, type ReferenceContext, siteOf } from "./context.js";
import { type FileChange, isEdited } from "./file-changes.js";

/** Following a call may cost a parse, and each name that is searched for slows the search. */
const MAX_FOLLOWED_CALLS = 60;
const MAX_SEARCHED_CALLS = 8;
const MAX_SAME_NAME_DEFINITIONS = 2;

/** A name that new code calls. */
interface Callee {
  word: string;
  calledFrom: string;
  target: Target;
}

export async function calleesOf(
  changes: FileChange[],
  context: ReferenceContext,
): Promise<Callee[]> {
  const share = Math.ceil(MAX_FOLLOWED_CALLS / Math.max(1, changes.length));
  const lists = changes.map(async ({ source, after }): Promise<Callee[]> => {
    const parsed = await after?.parsed();
    if (!after || !parsed) return [];
    const isNew = (line: number): boolean => isEdited(source, { start: line, end: line });
    const imported = new Set(after.links?.imports.map((each) => each.local));
    const words = ranked(
      unique(calleesOn(parsed, (lines) => isEdited(source, lines))),
      (word) => Number(imported.has(word)) * 2 + Number(isDistinctive(word)),
    );
    const uses = usesIn(parsed, after.declarations, new Set(words.slice(0, share)));
    const calls = uniqueBy(
      uses.filter((use) => use.call && isNew(use.line)),
      (use) => use.word,
    );
    const found = calls.map(async (use) => {
      const target = await context.resolvers.new.use(use, after, after.path);
      const own = target.state === "unknown" ? after.named(use.word) : [];
      return {
        word: use.word,
        calledFrom: after.path,
        target: own.length > 0 ? declared(after.path, own) : target,
      };
    });
    return Promise.all(found);
  });
  return (await Promise.all(lists)).flat();
}

/** Lists the called names that imports did not resolve, and that a search may find. */
export function unresolvedWords(callees: Callee[]): string[] {
  const unresolved = callees.filter(({ target }) => target.state === "unknown");
  return unique(unresolved.map(({ word }) => word).filter(isDistinctive)).slice(
    0,
    MAX_SEARCHED_CALLS,
  );
}

/**
 * Lists the definitions of the called names, with those in other files first. Any that the patch
 * already shows are left out.
 */
export async function definitionsOf(
  callees: Callee[],
  context: ReferenceContext,
): Promise<Definition[]> {
  const lists = callees.map(async ({ word, calledFrom, target }): Promise<Definition[]> => {
    if (target.state === "unknown") {
      const hits = context.mentions.declaring(word, calledFrom);
      const sites = hits.map(({ path, line, text }) => siteOf(path, line, text, true));
      return sites.length > MAX_SAME_NAME_DEFINITIONS
        ? []
        : sites.map((site) => ({ ...site, name: word, calledFrom }));
    }
    const [declaration] = target.state === "declared" ? target.declarations : [];
    if (target.state !== "declared" || !declaration) return [];
    const lines = splitLines((await context.codebases.new.read(target.file)) ?? "");
    const site = siteOf(target.file, target.line, lines[target.line - 1] ?? "");
    return [{ ...site, name: declaration.name, calledFrom }];
  });
  const unseen = (await Promise.all(lists)).flat().filter(({ file, line }) => {
    const source = context.changes.get(file)?.source;
    return !source || !isEdited(source, { start: line, end: line });
  });
  const scoreOf = ({ file, calledFrom, byName }: Definition): number =>
    Number(!isTestPath(calledFrom)) * 4 + Number(file !== calledFrom) * 2 + Number(!byName);
  return uniqueBy(ranked(unseen, scoreOf), ({ file, line }) => `${file}\0${line}`);
}
