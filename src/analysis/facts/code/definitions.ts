import { unique, uniqueBy } from "../../../core/lists.js";
import type { Definition } from "../../../core/map.js";
import { splitLines } from "../../../core/text.js";
import { declared, type Target } from "../../imports/target.js";
import { calleesOn, usesIn } from "../../syntax/uses.js";
import { isDistinctive } from "../../syntax/words.js";
import { type FileChange, isEdited } from "./file-changes.js";
import { type Inquiry, ranked, siteOf } from "./inquiry.js";

/** Following a call may cost a parse, and searching for one makes the search slower. */
const MOST_FOLLOWED = 60;
const MOST_SEARCHED = 8;
const MOST_NAMESAKES = 2;

/** A name that new code calls. */
export interface Callee {
  word: string;
  calledFrom: string;
  target: Target;
}

export async function calleesOf(changes: FileChange[], inquiry: Inquiry): Promise<Callee[]> {
  const share = Math.ceil(MOST_FOLLOWED / Math.max(1, changes.length));
  const lists = changes.map(async ({ source, after }): Promise<Callee[]> => {
    const parsed = await after?.parsed();
    if (!after || !parsed) return [];
    const isNew = (line: number): boolean => isEdited(source, { start: line, end: line });
    const imported = new Set(after.links?.imports.map((each) => each.local));
    const words = ranked(
      unique(calleesOn(parsed, isNew)),
      (word) => Number(imported.has(word)) * 2 + Number(isDistinctive(word)),
    );
    const uses = usesIn(parsed, after.declarations, new Set(words.slice(0, share)));
    const calls = uniqueBy(
      uses.filter((use) => use.call && isNew(use.line)),
      (use) => use.word,
    );
    const found = calls.map(async (use) => {
      const target = await inquiry.resolvers.new.use(use, after, after.path);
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

/** The names that imports did not lead to, and that a search may find. */
export function unplacedWords(callees: Callee[]): string[] {
  const unplaced = callees.filter(({ target }) => target.state === "unknown");
  return unique(unplaced.map(({ word }) => word).filter(isDistinctive)).slice(0, MOST_SEARCHED);
}

/** Definitions in other files come first. Those that the patch itself shows are left out. */
export async function definitionsOf(callees: Callee[], inquiry: Inquiry): Promise<Definition[]> {
  const lists = callees.map(async ({ word, calledFrom, target }): Promise<Definition[]> => {
    if (target.state === "unknown") {
      const hits = inquiry.mentions.declaring(word, calledFrom);
      const sites = hits.map(({ path, line, text }) => siteOf(path, line, text, true));
      return sites.length > MOST_NAMESAKES
        ? []
        : sites.map((site) => ({ ...site, name: word, calledFrom }));
    }
    const [declaration] = target.state === "declared" ? target.declarations : [];
    if (target.state !== "declared" || !declaration) return [];
    const lines = splitLines((await inquiry.codebases.new.read(target.file)) ?? "");
    const site = siteOf(target.file, target.line, lines[target.line - 1] ?? "");
    return [{ ...site, name: declaration.name, calledFrom }];
  });
  const unseen = (await Promise.all(lists)).flat().filter(({ file, line }) => {
    const source = inquiry.changes.get(file)?.source;
    return !source || !isEdited(source, { start: line, end: line });
  });
  const distinct = uniqueBy(unseen, ({ file, line }) => `${file}\0${line}`);
  return ranked(
    distinct,
    (each) => Number(each.file !== each.calledFrom) * 2 + Number(!each.byName),
  );
}
