// How hard a model is asked to think, and what each level of review asks for by default.
import type { Level, Role } from "./vocabulary.js";

export const EFFORTS = ["none", "low", "medium", "high", "xhigh", "max"] as const;
export type Effort = (typeof EFFORTS)[number];

/** The efforts that the user chose. A role that is left out has its default. */
export type EffortsByRole = Partial<Record<Role, Effort>>;

const LEVEL_EFFORTS: Record<Level, Effort> = {
  inline: "low",
  low: "low",
  medium: "medium",
  high: "high",
  max: "xhigh",
};

export function defaultEffort(role: Role, level: Level): Effort {
  // The matcher only sorts rules by their subject, at any level.
  return role === "matcher" ? "low" : LEVEL_EFFORTS[level];
}

export function lowerEffort(a: Effort, b: Effort): Effort {
  return EFFORTS.indexOf(a) <= EFFORTS.indexOf(b) ? a : b;
}
