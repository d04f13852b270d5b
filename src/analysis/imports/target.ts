import type { Position } from "../../core/check.js";
import type { Declaration } from "../syntax/declarations.js";
import type { Missing, Module } from "./module-system.js";

export interface Declared {
  state: "declared";
  file: string;
  line: number;
  /** Several for overloads. None for an export whose declaration cannot be read. */
  declarations: Declaration[];
  /** The re-exports that lead to it, from the user's side. */
  through?: Position[];
  /** The name may mean something else as well, or instead. */
  doubtful?: boolean;
}

/**
 * What a name leads to. `foreign` is anything outside the repository, or behind a link that is
 * itself broken; `unknown` is anything that cannot be followed.
 */
export type Target = Declared | Module | Missing | { state: "foreign" } | { state: "unknown" };

export const UNKNOWN: Target = { state: "unknown" };
export const FOREIGN: Target = { state: "foreign" };
export const MISSING: Target = { state: "missing" };

export function declared(file: string, declarations: Declaration[]): Target {
  const [first] = declarations;
  return first ? { state: "declared", file, line: first.line, declarations } : MISSING;
}

export function doubting(target: Target, isDoubtful: boolean | undefined): Target {
  const canDoubt = target.state !== "foreign" && target.state !== "unknown";
  return isDoubtful && canDoubt ? { ...target, doubtful: true } : target;
}

export function passedOn(target: Target, file: string, line: number): Target {
  if (target.state !== "declared") return target;
  return { ...target, through: [{ file, line }, ...(target.through ?? [])] };
}

/** One answer from several places that may each hold a name. It is missing only if all say so. */
export function merged(targets: Target[]): Target {
  const found = targets.filter((target) => target.state === "declared");
  const [first] = found;
  if (first) {
    const declarations = found.flatMap((target) => target.declarations);
    // A rival whose declaration cannot be read may be the one that is meant.
    const hasHiddenRival = found.length > 1 && found.some((each) => each.declarations.length === 0);
    const doubtful = hasHiddenRival || found.some((target) => target.doubtful);
    return { ...first, declarations, doubtful };
  }
  const isDoubtful = targets.some((target) => target.state === "missing" && target.doubtful);
  return targets.find((target) => target.state !== "missing") ?? doubting(MISSING, isDoubtful);
}
