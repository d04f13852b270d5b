import type { Weight } from "./project-check.js";

export interface MatchLocation {
  file: string;
  line: number;
  endLine: number;
}

export interface Match {
  /** Absent where a command names no place. */
  place?: MatchLocation;
  message: string;
  weight: Weight;
  /** Whether the change answers for it. */
  own?: boolean;
}

/** All that one check of the project found in a tree, old and new alike. */
export interface Tally {
  id: string;
  title: string;
  /** For people: the check's file, or its command. */
  source: string;
  advice?: string;
  matches: Match[];
  /** Set where a command counts more than it lists. */
  total?: number;
  /** Set where there is no result. */
  unknown?: { status: "error" | "not-run"; detail: string };
}

export function totalOf({ total, matches }: Tally): number {
  return total ?? matches.length;
}
