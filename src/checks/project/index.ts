// Turns the matches of a project's own checks into check results.
import type { AnalysisInput } from "../../core/analysis-input.js";
import type { CheckRun } from "../../core/check.js";
import type { ProjectChecksConfig } from "../../core/config.js";
import { type Angle, CATEGORIES, type Category } from "../../core/vocabulary.js";
import { groupBy, sumOf } from "../../support/lists.js";
import type { Check, CheckOutcome } from "../check.js";
import { runChecks } from "../run.js";
import { baselineWarning, evaluateMatches } from "./results.js";
import { type Tally, totalOf } from "./tally.js";

export interface ProjectResults {
  checks: CheckRun[];
  /** Warnings for the project's maintainers, such as a count that fell below its baseline. */
  notes: string[];
}

/** Returns one result for each id that the project's patterns and commands reported. */
export async function judgeTallies(
  reported: readonly Tally[],
  input: AnalysisInput,
  config: ProjectChecksConfig,
  debt: boolean,
): Promise<ProjectResults> {
  const reviewed = new Set(input.reviewed.map(({ path }) => path));
  const isWhole = config.scan === "repository";
  // A baseline counts matches in the whole repository, so it only applies to a full scan.
  const baselines = new Map(isWhole ? Object.entries(config.baselines) : []);
  const tallies = isWhole
    ? mergeById([...reported, ...emptyTallies(reported, [...baselines.keys()])])
    : mergeById(reported).map((tally) => within(reviewed, tally));

  const checks = tallies.map((tally): Check<AnalysisInput> => {
    const owner = routeOf(tally.id, config.routes);
    const run = (): CheckOutcome =>
      evaluateMatches(tally, { reviewed, baseline: baselines.get(tally.id), debt });
    return { id: tally.id, title: tally.title, owner, category: categoryOf(owner), run };
  });
  const notes = tallies.flatMap((tally) => {
    const warning = baselineWarning(tally, baselines.get(tally.id));
    return warning ? [`Check ${tally.id} has ${warning}`] : [];
  });
  return { checks: await runChecks(checks, input), notes };
}

function within(files: ReadonlySet<string>, tally: Tally): Tally {
  const matches = tally.matches.filter(({ place }) => !place || files.has(place.file));
  return matches.length === tally.matches.length ? tally : { ...tally, matches, total: undefined };
}

/**
 * Returns an empty tally for each expected id that was not reported. A linter prints nothing for a
 * rule that has no matches, or that has stopped working.
 */
function emptyTallies(tallies: readonly Tally[], expected: string[]): Tally[] {
  if (tallies.some(({ unknown }) => unknown)) return [];
  const reported = new Set(tallies.map(({ id }) => id));
  return expected
    .filter((id) => !reported.has(id))
    .map((id) => ({ id, title: "A check with a baseline", source: "the config", matches: [] }));
}

function mergeById(tallies: readonly Tally[]): Tally[] {
  return [...groupBy(tallies, ({ id }) => id).values()].flatMap((parts) =>
    parts.slice(0, 1).map((first) => ({
      ...first,
      matches: parts.flatMap(({ matches }) => matches),
      total: sumOf(parts, totalOf),
      unknown: parts.find(({ unknown }) => unknown)?.unknown,
    })),
  );
}

/**
 * Picks the angle for a check by the longest matching prefix of its id. A prefix that ends in a
 * letter must end a word, so `S` does not match `SIM1`.
 */
function routeOf(id: string, routes: ProjectChecksConfig["routes"]): Angle {
  const name = id.toLowerCase();
  const fitting = Object.entries(routes)
    .map(([written, angle]) => ({ prefix: written.toLowerCase().replace(/\*$/, ""), angle }))
    .filter(({ prefix }) => name.startsWith(prefix))
    .filter(({ prefix }) => !/^[a-z]{2}$/.test(`${prefix.slice(-1)}${name.charAt(prefix.length)}`));
  return fitting.sort((a, b) => b.prefix.length - a.prefix.length)[0]?.angle ?? "conventions";
}

function categoryOf(owner: Angle): Category {
  if (owner === "dependencies") return "dependency";
  return CATEGORIES.find((category) => category === owner) ?? "correctness";
}
