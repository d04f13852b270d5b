import type { Section } from "../../core/rulebook.js";
import { sectionsNamed } from "./checklist.js";
import { withoutAsides } from "./markdown.js";

/** `AZ-001`, or a range such as `AZ-001..AZ-012`, `AZ-001…012` or `AZ-001 to AZ-012`. */
const ID_RANGE =
  /\b([A-Z][A-Z\d]*(?:-[A-Z]+)*)-(\d+)(?:(?:\s*(?:\.{2,3}|…|–|to)\s*|-)(?:\1-)?(\d+))?\b/gi;

interface IdRange {
  written: string;
  prefix: string;
  first: number;
  last: number;
}

/** One claim of a path to stand in for a part of the checklists. */
export interface Coverage {
  names: string[];
  ranges: IdRange[];
  line: number;
}

/** Reads `§Section — AZ-001..AZ-012`. Asides are skipped: they often list what is left out. */
export function parseCoverage(written: string, line: number): Coverage | undefined {
  const claim = withoutAsides(written).replace(/[*`]/g, "").trim();
  const ranges = [...claim.matchAll(ID_RANGE)].map((match) => {
    const [range, prefix = "", first, last = first] = match;
    return {
      written: range,
      prefix: prefix.toUpperCase(),
      first: Number(first),
      last: Number(last),
    };
  });
  if (!claim.startsWith("§") && ranges.length === 0) return undefined;
  const [title = ""] = claim.split(/[—–:]|\s-+\s/);
  return { names: title.split("+").map((name) => name.replace("§", "").trim()), ranges, line };
}

/**
 * The sections that a path stands in for. Where it gives ids they decide, and must reach half of a
 * section: a path that borrows one rule of "Authorization" has not covered authorisation.
 */
export function coveredSections(claims: Coverage[], sections: readonly Section[]): Section[] {
  const ranges = claims.flatMap((claim) => claim.ranges);
  const names = claims.flatMap((claim) => (claim.ranges.length === 0 ? claim.names : []));
  const named = new Set(names.flatMap((name) => sectionsNamed(name, sections)));
  return sections.filter((section) => {
    const reached = section.rules.filter(({ id }) => ranges.some((range) => holds(range, id)));
    return named.has(section) || reached.length * 2 >= section.rules.length;
  });
}

export function holds({ prefix, first, last }: IdRange, id: string): boolean {
  if (!id.startsWith(`${prefix}-`)) return false;
  const number = Number.parseInt(id.slice(prefix.length + 1), 10);
  return number >= first && number <= last;
}
