import type { FindingHit, Hit, Position } from "../../../core/check.js";
import { groupBy } from "../../../core/lists.js";
import { isSamplePath } from "../../../core/path-kinds.js";
import type { Reference } from "../../facts/code/references.js";

/** A use that a changed declaration has left behind. */
export interface Fault {
  reference: Reference;
  summary: string;
  /** The declaration, or the file, that changed. */
  cause: Position;
  /** Present where code has proved the fault. Without it, the fault is a lead. */
  proof?: Pick<FindingHit, "why" | "impact" | "fix">;
}

/** One cause may break hundreds of files. Those past this many become places of the last hit. */
const MOST_HITS_OF_A_CAUSE = { finding: 10, lead: 1 };
const MOST_OTHER_PLACES = 50;

/** Whether nothing about the user's side excuses a use that does not fit. */
export function isBinding({ user, guarded }: Reference): boolean {
  return !guarded && !user.links?.conditional && !isSamplePath(user.path);
}

/** One hit for each file and cause: a finding where it is proved, or else a lead. */
export function hitsOf(faults: Fault[]): Hit[] {
  const byCause = groupBy(faults, ({ cause, proof }) => JSON.stringify([cause, !proof]));
  return [...byCause.values()].flatMap((same) => {
    const byFile = [...groupBy(same, ({ reference }) => reference.user.path).values()];
    const most = MOST_HITS_OF_A_CAUSE[same[0]?.proof ? "finding" : "lead"];
    return [...byFile.slice(0, most - 1), oneOfEachFirst(byFile.slice(most - 1))].flatMap(hitOf);
  });
}

function oneOfEachFirst(groups: Fault[][]): Fault[] {
  return [
    ...groups.flatMap((group) => group.slice(0, 1)),
    ...groups.flatMap((group) => group.slice(1)),
  ];
}

function hitOf([fault, ...others]: Fault[]): Hit[] {
  if (!fault) return [];
  const { reference, cause, summary, proof } = fault;
  const places = others.slice(0, MOST_OTHER_PLACES).map((other) => placeOf(other.reference));
  const hit = { ...placeOf(reference), summary, also: [cause, ...places] };
  return [
    proof ? { ...hit, ...proof, kind: "finding", severity: "high" } : { ...hit, kind: "lead" },
  ];
}

function placeOf({ user, line }: Reference): Position {
  return { file: user.path, line };
}
