// Finds one file's references to given names, and resolves each on both sides of the change.
import type { Side } from "../../core/change.js";
import { unique } from "../../support/lists.js";
import { splitLines } from "../../support/text.js";
import { moduleSystemOf } from "../languages/index.js";
import type { SourceFile } from "../resolve/codebase.js";
import type { Import } from "../resolve/module-system.js";
import type { Target } from "../resolve/resolver.js";
import { containsLine, wordsIn } from "../syntax/nodes.js";
import { type Use, usesIn } from "../syntax/uses.js";
import type { ReferenceContext } from "./context.js";
import { isGone } from "./importers.js";

/** A use in the head, with what it resolves to there and what it would resolve to in the base. */
export interface Reference extends Use {
  user: SourceFile;
  text: string;
  /** The module's specifier, if the use is an import. */
  specifier?: string;
  now: Target;
  before: Target;
}

interface SearchWords {
  words: Set<string>;
  /** The words by which the changed files are imported. */
  importWords: Set<string>;
}

type Targets = Pick<Reference, "now" | "before">;

/** Finds a file's references to the given words, including those through an import's alias. */
export async function referencesIn(
  path: string,
  sought: SearchWords,
  context: ReferenceContext,
): Promise<Reference[]> {
  const user = await context.codebases.new.sourceFile(path);
  const parsed = await user?.parsed();
  if (!user || !parsed) return [];
  const lines = splitLines(user.text);
  const source = context.changes.get(path)?.source;
  const oldPath = source?.oldPath ?? path;

  const relevant = (user.links?.imports ?? []).filter(
    (each) => (source && isGone(source)) || isRelevantImport(each, sought),
  );
  const imports = await Promise.all(
    relevant.map(async (each) => {
      const { new: head, old: base } = context.resolvers;
      return { each, ...(await onBothSides(head.import(each, path), base.import(each, oldPath))) };
    }),
  );
  const aliases = imports.flatMap(({ each, now, before }) =>
    each.local && [now, before].some((target) => declaresAny(target, sought.words))
      ? each.local
      : [],
  );
  const words = new Set([
    ...wordsIn(user.text).filter((word) => sought.words.has(word)),
    ...aliases,
  ]);
  const uses = usesIn(parsed, user.declarations, words).filter(
    (use) => !user.links || use.role !== "import",
  );

  const resolve = useResolver(user, oldPath, context);
  const found = [
    ...imports.map(({ each, now, before }) => ({ ...useOf(each), now, before })),
    ...(await Promise.all(uses.map(async (use) => ({ ...use, ...(await resolve(use)) })))),
  ];
  return found.map((each) => ({ ...each, user, text: lines[each.line - 1] ?? "" }));
}

function isRelevantImport(
  { specifier, names }: Import,
  { words, importWords }: SearchWords,
): boolean {
  if (names.some((name) => name !== "default" && words.has(name))) return true;
  // Following a name may cost a parse, so other imports are followed only into changed files.
  const parts = [...specifier.split(/[./]/), ...names];
  return /^[./]+$/.test(specifier) || parts.some((part) => importWords.has(part));
}

function declaresAny(target: Target, words: Set<string>): boolean {
  return target.state === "declared" && target.declarations.some((each) => words.has(each.word));
}

async function onBothSides(inHead: Promise<Target>, inBase: Promise<Target>): Promise<Targets> {
  const [now, before] = await Promise.all([inHead, inBase]);
  return { now, before };
}

function useOf({ specifier, names, line, guarded }: Import): Use & { specifier: string } {
  return { word: names.at(-1) ?? specifier, line, role: "import", via: "name", guarded, specifier };
}

/** Returns a function that resolves uses. It caches by the dotted name, role and enclosing type. */
function useResolver(
  user: SourceFile,
  oldPath: string,
  context: ReferenceContext,
): (use: Use) => Promise<Targets> {
  const types = user.declarations.filter((each) => each.kind === "type");
  const known = new Map<string, Promise<Targets>>();
  async function on(side: Side, from: string, use: Use): Promise<Target> {
    const resolver = context.resolvers[side];
    const target = await resolver.use(use, user, from);
    return use.call ? resolver.called(target) : target;
  }
  return (use) => {
    const holder = types.findLast((type) => containsLine(type, use.line));
    const key = JSON.stringify([use.route, use.role, holder?.name]);
    const targets =
      known.get(key) ?? onBothSides(on("new", user.path, use), on("old", oldPath, use));
    known.set(key, targets);
    return targets;
  };
}

/**
 * Finds the aliases under which these words are re-exported, each with the file that exports it.
 */
export function renamedExports(references: Reference[], words: Set<string>): Map<string, string> {
  const renamed = new Map<string, string>();
  for (const { user, role, line, word, now, before } of references) {
    if (role !== "import" || ![now, before].some((target) => declaresAny(target, words))) continue;
    const isFacade = !moduleSystemOf(user.path)?.reexportsIncidentally?.(user.path);
    const imported = user.links?.imports.find(
      (each) => each.line === line && each.names[0] === word,
    );
    const offers = [...(isFacade ? (user.links?.exports ?? []) : [])].filter(
      ([, { from, local }]) =>
        imported && (from === imported || (local && local === imported.local)),
    );
    for (const name of unique(offers.map(([each]) => each))) {
      if (!words.has(name) && name !== "default") renamed.set(name, user.path);
    }
  }
  return renamed;
}
