// Turns broken references into hits, and holds the tests that REF-01 and REF-02 share.
import type { Evidence } from "../../code/references/analyze.js";
import { canName } from "../../code/references/mentions.js";
import type { ChangedSymbol } from "../../code/references/file-changes.js";
import type { Reference } from "../../code/references/references.js";
import type { Declaration } from "../../code/syntax/declarations.js";
import type { FindingHit, Hit, Position } from "../../core/check.js";
import { isSamplePath } from "../../core/path-kinds.js";
import { groupBy } from "../../support/lists.js";

/** A use that no longer matches the declaration that it refers to. */
export interface BrokenReference {
  reference: Reference;
  summary: string;
  /** The declaration, or the file, that changed. */
  cause: Position;
  /** Present if the breakage is proved, which makes it a finding. Otherwise it is a lead. */
  proof?: Pick<FindingHit, "why" | "impact" | "fix">;
}

/** One cause may break hundreds of files. Files past this limit are listed under the last hit. */
const MAX_HITS_PER_CAUSE = { finding: 10, lead: 1 };
const MAX_OTHER_LOCATIONS = 50;

const MAX_DECLARING_FILES = 12;

/** Whether the use has to work. Guarded, conditional and sample code may be broken on purpose. */
export function mustResolve({ user, guarded }: Reference): boolean {
  return !guarded && !user.links?.conditional && !isSamplePath(user.path);
}

/** Returns one hit for each file and cause: a finding if it is proved, and otherwise a lead. */
export function hitsOf(broken: BrokenReference[]): Hit[] {
  const byCause = groupBy(broken, ({ cause, proof }) => JSON.stringify([cause, !proof]));
  return [...byCause.values()].flatMap((same) => {
    const byFile = [...groupBy(same, ({ reference }) => reference.user.path).values()];
    const limit = MAX_HITS_PER_CAUSE[same[0]?.proof ? "finding" : "lead"];
    return [...byFile.slice(0, limit - 1), oneOfEachFirst(byFile.slice(limit - 1))].flatMap(hitOf);
  });
}

function oneOfEachFirst(groups: BrokenReference[][]): BrokenReference[] {
  return [
    ...groups.flatMap((group) => group.slice(0, 1)),
    ...groups.flatMap((group) => group.slice(1)),
  ];
}

function hitOf([first, ...others]: BrokenReference[]): Hit[] {
  if (!first) return [];
  const { reference, cause, summary, proof } = first;
  const places = others.slice(0, MAX_OTHER_LOCATIONS).map((other) => placeOf(other.reference));
  const hit = { ...placeOf(reference), summary, also: [cause, ...places] };
  return [
    proof ? { ...hit, ...proof, kind: "finding", severity: "high" } : { ...hit, kind: "lead" },
  ];
}

function placeOf({ user, line }: Reference): Position {
  return { file: user.path, line };
}

/** Finds the head's other declarations of this name, which a use matched by name may refer to. */
export async function sameNameDeclarations(
  symbol: ChangedSymbol,
  evidence: Evidence,
): Promise<Declaration[]> {
  const { context, references } = evidence;
  const { word, file } = symbol;
  const declaring = context.mentions.declaring(word, file).map((hit) => hit.path);
  const isInReach = (path: string): boolean => canName(path, word, file);
  const mentioning = [...context.mentions.byFile(word).keys()].filter(isInReach);
  const using = new Set(
    references.filter((each) => each.word === word).map((each) => each.user.path),
  );
  // A file that contains the word without using it most likely declares it.
  const likelyDeclaring = mentioning.filter((path) => !using.has(path));
  const paths = new Set([
    file,
    ...[...using].filter(isInReach),
    ...[...declaring, ...likelyDeclaring].slice(0, MAX_DECLARING_FILES),
  ]);
  const files = await Promise.all([...paths].map((path) => context.codebases.new.sourceFile(path)));
  return files
    .flatMap((parsed) => parsed?.declarations ?? [])
    .filter((each) => each.word === word && !symbol.after.includes(each));
}
