import type { Declaration } from "../syntax/declarations.js";
import type { Missing, Module } from "./module-system.js";

export interface Declared {
  state: "declared";
  file: string;
  line: number;
  /** Several for overloads. None for an export whose declaration cannot be read. */
  declarations: Declaration[];
  /** The name may mean something else as well, or instead. */
  doubtful?: boolean;
}

/**
 * What a name leads to. `foreign` is anything outside the repository, or behind a link that is
 * itself broken; `unknown` is anything that cannot be followed.
 */
export type Target = Declared | Module | Missing | { state: "foreign" | "unknown" };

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

/** One answer from several places that may each hold a name. It is missing only if all say so. */
export function merged(targets: Target[]): Target {
  const found = targets.filter((target) => target.state === "declared");
  const [first] = found;
  if (first) {
    const declarations = found.flatMap((target) => target.declarations);
    const doubtful = found.some((target) => target.doubtful || target.declarations.length === 0);
    return { ...first, declarations, doubtful };
  }
  const isDoubtful = targets.some((target) => target.state === "missing" && target.doubtful);
  return targets.find((target) => target.state !== "missing") ?? doubting(MISSING, isDoubtful);
}
