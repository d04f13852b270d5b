import type { Section } from "../../core/rulebook.js";
import { sectionsNamed } from "./checklist.js";
import { holds, type IdRange, idRangesIn } from "./id-range.js";
import { withoutAsides } from "./markdown.js";

/** One claim of a path to stand in for a part of the checklists. */
export interface Coverage {
  names: string[];
  ranges: IdRange[];
  line: number;
}

/** Reads `§Section — AZ-001..AZ-012`. Asides are skipped: they often list what is left out. */
export function parseCoverage(written: string, line: number): Coverage | undefined {
  const claim = withoutAsides(written).replace(/[*`]/g, "").trim();
  const ranges = idRangesIn(claim);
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
