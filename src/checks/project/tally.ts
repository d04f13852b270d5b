// The types for the matches that a project's own check finds.
import type { Weight } from "./project-check.js";

export interface MatchLocation {
  file: string;
  line: number;
  endLine: number;
}

export interface Match {
  /** Absent if a command reported no location. */
  place?: MatchLocation;
  message: string;
  weight: Weight;
  /** Whether the change is responsible for the match. `blame` sets this. */
  own?: boolean;
  /** Set if it may be the change's, but the check failed on the base, which would have told. */
  uncompared?: boolean;
}

/** Everything that one project check found in a tree, whether the change caused it or not. */
export interface Tally {
  id: string;
  title: string;
  /** The check's file or command, as shown in messages. */
  source: string;
  advice?: string;
  matches: Match[];
  /** The number of matches, if a command counts more than it lists. */
  total?: number;
  /** Set if the check failed or did not run. */
  unknown?: { status: "error" | "not-run"; detail: string };
}

export function totalOf({ total, matches }: Tally): number {
  return total ?? matches.length;
}
