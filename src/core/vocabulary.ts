// The fixed lists of severities, levels, categories, angles and roles.
/** Most severe first. */
export const SEVERITIES = ["critical", "high", "medium", "low", "info"] as const;
export type Severity = (typeof SEVERITIES)[number];

/** What a maintainer would do about a true claim: hold the merge, ask for a fix, or let it go. */
export const HARMS = ["serious", "real", "minor"] as const;
export type Harm = (typeof HARMS)[number];

export const FAIL_ON = ["critical", "high", "medium", "low", "never"] as const;
export type FailOn = (typeof FAIL_ON)[number];

export const LEVELS = ["inline", "low", "medium", "high", "max"] as const;
export type Level = (typeof LEVELS)[number];

export const CATEGORIES = [
  "correctness",
  "security",
  "spec",
  "dependency",
  "reuse",
  "simplification",
  "efficiency",
  "design",
  "conventions",
] as const;
export type Category = (typeof CATEGORIES)[number];

/** The ways of reading a change. Each has a prompt, and may own rules and leads. */
export const ANGLES = [
  "line-scan",
  "removed-behaviour",
  "cross-file",
  "security",
  "spec",
  "state",
  "peers",
  "dependencies",
  "history",
  "pitfalls",
  "wrappers",
  "reuse",
  "simplification",
  "efficiency",
  "design",
  "conventions",
] as const;
export type Angle = (typeof ANGLES)[number];

export const ROLES = ["finder", "verifier", "matcher", "advisor", "arbiter", "fixer"] as const;
export type Role = (typeof ROLES)[number];

export function isAtLeast(severity: Severity, floor: Severity): boolean {
  return SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(floor);
}

/** Whether a finding says that the code is wrong, rather than that it could be better. */
export function isDefect(category: Category): boolean {
  return ["correctness", "security", "spec", "dependency"].includes(category);
}
