import type { AnalysisInput } from "../../core/analysis-input.js";
import type { CheckRun } from "../../core/check.js";
import type { ProjectChecksConfig } from "../../core/config.js";
import { type Angle, CATEGORIES, type Category } from "../../core/vocabulary.js";
import { groupBy, sumOf } from "../../support/lists.js";
import type { Check, CheckOutcome } from "../check.js";
import { runChecks } from "../run.js";
import { doubtAbout, evaluateMatches } from "./results.js";
import { type Tally, totalOf } from "./tally.js";

export interface ProjectResults {
  checks: CheckRun[];
  /** What the project's people should look into. */
  notes: string[];
}

/** Gives one result for each id that the project's patterns and commands have reported on. */
export async function judgeTallies(
  reported: readonly Tally[],
  subject: AnalysisInput,
  config: ProjectChecksConfig,
  debt: boolean,
): Promise<ProjectResults> {
  const reviewed = new Set(subject.reviewed.map(({ path }) => path));
  const isWhole = config.scan === "repository";
  // A baseline is a count of the whole repository.
  const baselines = new Map(isWhole ? Object.entries(config.baselines) : []);
  const tallies = isWhole
    ? addUp([...reported, ...silent(reported, [...baselines.keys()])])
    : addUp(reported).map((tally) => within(reviewed, tally));

  const checks = tallies.map((tally): Check<AnalysisInput> => {
    const owner = routeOf(tally.id, config.routes);
    const run = (): CheckOutcome =>
      evaluateMatches(tally, { reviewed, baseline: baselines.get(tally.id), debt });
    return { id: tally.id, title: tally.title, owner, category: categoryOf(owner), run };
  });
  const notes = tallies.flatMap((tally) => {
    const doubt = doubtAbout(tally, baselines.get(tally.id));
    return doubt ? [`Check ${tally.id} has ${doubt}`] : [];
  });
  return { checks: await runChecks(checks, subject), notes };
}

function within(files: ReadonlySet<string>, tally: Tally): Tally {
  const matches = tally.matches.filter(({ place }) => !place || files.has(place.file));
  return matches.length === tally.matches.length ? tally : { ...tally, matches, total: undefined };
}

/** A linter says nothing of a rule that has no match, or that has stopped working. */
function silent(tallies: readonly Tally[], expected: string[]): Tally[] {
  if (tallies.some(({ unknown }) => unknown)) return [];
  const reported = new Set(tallies.map(({ id }) => id));
  return expected
    .filter((id) => !reported.has(id))
    .map((id) => ({ id, title: "A check with a baseline", source: "the config", matches: [] }));
}

function addUp(tallies: readonly Tally[]): Tally[] {
  return [...groupBy(tallies, ({ id }) => id).values()].flatMap((parts) =>
    parts.slice(0, 1).map((first) => ({
      ...first,
      matches: parts.flatMap(({ matches }) => matches),
      total: sumOf(parts, totalOf),
      unknown: parts.find(({ unknown }) => unknown)?.unknown,
    })),
  );
}

/** The longest prefix wins. One that ends in a letter ends a word: `S` is not the start of `SIM1`. */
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
