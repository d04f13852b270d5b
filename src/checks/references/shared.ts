import type { Evidence } from "../../code/references/analyze.js";
import { canName } from "../../code/references/context.js";
import type { ChangedSymbol } from "../../code/references/file-changes.js";
import type { Reference } from "../../code/references/references.js";
import type { Declaration } from "../../code/syntax/declarations.js";
import type { FindingHit, Hit, Position } from "../../core/check.js";
import { isSamplePath } from "../../core/path-kinds.js";
import { groupBy } from "../../support/lists.js";

/** A use that a changed declaration has left behind. */
export interface BrokenReference {
  reference: Reference;
  summary: string;
  /** The declaration, or the file, that changed. */
  cause: Position;
  /** Present where code has proved the fault. Without it, the fault is a lead. */
  proof?: Pick<FindingHit, "why" | "impact" | "fix">;
}

/** One cause may break hundreds of files. Those past this many become places of the last hit. */
const MAX_HITS_OF_A_CAUSE = { finding: 10, lead: 1 };
const MAX_OTHER_PLACES = 50;

/** Whether nothing about the user's side excuses a use that does not fit. */
export function isBinding({ user, guarded }: Reference): boolean {
  return !guarded && !user.links?.conditional && !isSamplePath(user.path);
}

/** One hit for each file and cause: a finding where it is proved, or else a lead. */
export function hitsOf(faults: BrokenReference[]): Hit[] {
  const byCause = groupBy(faults, ({ cause, proof }) => JSON.stringify([cause, !proof]));
  return [...byCause.values()].flatMap((same) => {
    const byFile = [...groupBy(same, ({ reference }) => reference.user.path).values()];
    const most = MAX_HITS_OF_A_CAUSE[same[0]?.proof ? "finding" : "lead"];
    return [...byFile.slice(0, most - 1), oneOfEachFirst(byFile.slice(most - 1))].flatMap(hitOf);
  });
}

function oneOfEachFirst(groups: BrokenReference[][]): BrokenReference[] {
  return [
    ...groups.flatMap((group) => group.slice(0, 1)),
    ...groups.flatMap((group) => group.slice(1)),
  ];
}

function hitOf([fault, ...others]: BrokenReference[]): Hit[] {
  if (!fault) return [];
  const { reference, cause, summary, proof } = fault;
  const places = others.slice(0, MAX_OTHER_PLACES).map((other) => placeOf(other.reference));
  const hit = { ...placeOf(reference), summary, also: [cause, ...places] };
  return [
    proof ? { ...hit, ...proof, kind: "finding", severity: "high" } : { ...hit, kind: "lead" },
  ];
}

function placeOf({ user, line }: Reference): Position {
  return { file: user.path, line };
}

const MAX_NAMESAKE_FILES = 12;

/** The head's other declarations of a symbol's name, which a use matched by name may mean instead. */
export async function namesakesOf(
  symbol: ChangedSymbol,
  evidence: Evidence,
): Promise<Declaration[]> {
  const { inquiry: context, references } = evidence;
  const { word, file } = symbol;
  const declaring = context.mentions.declaring(word, file).map((hit) => hit.path);
  const isInReach = (path: string): boolean => canName(path, word, file);
  const mentioning = [...context.mentions.byFile(word).keys()].filter(isInReach);
  const using = new Set(
    references.filter((each) => each.word === word).map((each) => each.user.path),
  );
  // A file that has the word and does not use it most likely declares it.
  const silent = mentioning.filter((path) => !using.has(path));
  const paths = new Set([
    file,
    ...[...using].filter(isInReach),
    ...[...declaring, ...silent].slice(0, MAX_NAMESAKE_FILES),
  ]);
  const units = await Promise.all([...paths].map((path) => context.codebases.new.unit(path)));
  return units
    .flatMap((unit) => unit?.declarations ?? [])
    .filter((each) => each.word === word && !symbol.after.includes(each));
}
