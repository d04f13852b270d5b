// Notes risky new behaviour for which the map knows no test.
import type { MappedFile } from "../../core/map.js";
import type { Snapshot } from "../../core/snapshot.js";
import { listSome } from "../../support/text.js";
import { RISK_ANGLES } from "../plan/auto.js";

/** One note for the whole change. A missing test is never a finding. */
export function untestedNotes({ map, change, settings }: Snapshot): string[] {
  // A changed test may reach the code through a route or a query, which the map cannot follow.
  const changesTests = map.files.some(({ role, added }) => role === "test" && added > 0);
  if (!settings.model || change.kind === "tree" || changesTests) return [];
  const isUntested = ({ path, role, added }: MappedFile): boolean => {
    if (!RISK_ANGLES.has(role) || added === 0 || /migrat|\.(sql|prisma)$/i.test(path)) return false;
    const symbols = map.symbols.items.filter(({ file }) => file === path);
    const untested = symbols.filter(({ tests }) => tests.items.length === 0);
    return (
      untested.length === symbols.length ||
      untested.some((symbol) => symbol.change === "added" && !symbol.private)
    );
  };
  const paths = map.files.filter(isUntested).map(({ path }) => path);
  return paths.length > 0 ? [`No test was found for the new code in ${listSome(paths)}.`] : [];
}
