// What a scan of the whole repository means for one change.
// Which matches a change answers for: those on its lines, and those that it causes near them.
import type { ChangedFile, Edit } from "../../core/change.js";
import type { Hit, Position } from "../../core/check.js";
import type { ProjectChecksConfig } from "../../core/config.js";
import { groupBy, sumOf } from "../../support/lists.js";
import { count } from "../../support/text.js";
import type { CheckOutcome } from "../check.js";
import type { Weight } from "./project-check.js";
import { type Match, type MatchLocation, type Tally, totalOf } from "./tally.js";

type Baseline = ProjectChecksConfig["baselines"][string];

interface Standard {
  reviewed: ReadonlySet<string>;
  baseline?: Baseline;
  debt: boolean;
}

/** Beyond this many, a check gives one finding for each file. */
const MAX_SINGLE_FINDINGS = 10;

/** Matches that the change does not answer for count against a baseline only. */
export function evaluateMatches(
  tally: Tally,
  { reviewed, baseline, debt }: Standard,
): CheckOutcome {
  if (tally.unknown) return { ...tally.unknown, hits: [] };
  const total = totalOf(tally);
  const own = tally.matches.filter((match) => match.own);
  if (baseline && total > baseline.count) return aboveBaseline(tally, reviewed, baseline);

  const weightOf = ({ weight, place }: Match): Weight => {
    if (weight === "info" && !debt) return "info";
    // Within the baseline, a match on a changed line may be an old one that has moved.
    if (baseline) return place ? "lead" : "info";
    return weight === "info" ? "lead" : weight;
  };
  const weighed = own.map((match) => ({ ...match, weight: weightOf(match) }));
  const hits = hitsOf(tally, weighed, `The project's check ${tally.id} fails.`);
  const doubt = doubtAbout(tally, baseline);
  if (doubt) return { hits, status: "warn", detail: doubt };
  if (baseline) return { hits, detail: against(total, "at", baseline) };
  if (total === 0 && own.length === 0) return { hits };
  const placed = own.filter(({ place }) => place).length;
  const detail = `${count(total, "match", "matches")}, ${placed} from this change`;
  return { hits, detail, ...(hits.length === 0 && { status: "info" }) };
}

/** Fewer matches than were accepted is progress, or a check that no longer sees the code. */
export function doubtAbout(tally: Tally, baseline: Baseline | undefined): string | undefined {
  if (!baseline || tally.unknown || totalOf(tally) >= baseline.count) return undefined;
  const fact = against(totalOf(tally), "below", baseline);
  return `${fact} Confirm that it still works, then lower the baseline.`;
}

function against(total: number, relation: string, { count: accepted, date }: Baseline): string {
  return `${count(total, "match", "matches")}, ${relation} the baseline of ${accepted} from ${date}.`;
}

/** Where no match is known to be new, one finding stands for all, in a changed file if it can. */
function aboveBaseline(
  tally: Tally,
  reviewed: ReadonlySet<string>,
  baseline: Baseline,
): CheckOutcome {
  const detail = against(totalOf(tally), "above", baseline);
  const impact = `The project's check ${tally.id} has ${detail}`;
  const asFinding = (match: Match): Match =>
    match.weight === "lead" || match.weight === "info" ? { ...match, weight: "high" } : match;
  const placed = tally.matches.filter(({ place }) => place);
  const fresh = placed.filter(({ own }) => own);
  if (fresh.length > 0) return { detail, hits: hitsOf(tally, fresh.map(asFinding), impact) };

  const isNear = ({ place }: Match): number => Number(reviewed.has(place?.file ?? ""));
  const [first, ...others] = placed.toSorted((a, b) => isNear(b) - isNear(a));
  const shown = asFinding(first ?? { message: tally.title, weight: "high" });
  const caveat = first ? " None was traced to this change, so this place may be an old one." : "";
  return { detail, hits: [hitOf(tally, shown, others, `${impact}${caveat}`)] };
}

function hitsOf(tally: Tally, matches: Match[], impact: string): Hit[] {
  const leads = matches.filter(({ weight }) => weight === "lead");
  const proved = matches.filter(({ weight }) => weight !== "lead" && weight !== "info");
  const groups =
    proved.length > MAX_SINGLE_FINDINGS
      ? [...groupBy(proved, ({ place, weight }) => `${place?.file}\0${weight}`).values()]
      : proved.map((match) => [match]);
  return [...groups, ...leads.map((match) => [match])].flatMap(([first, ...others]) =>
    first ? [hitOf(tally, first, others, impact)] : [],
  );
}

function hitOf(tally: Tally, match: Match, others: Match[], impact: string): Hit {
  const positionOf = ({ place }: Match): Position =>
    place ? { file: place.file, line: place.line } : { file: `(${tally.id})`, line: 1 };
  const seen = { ...positionOf(match), summary: match.message, also: others.map(positionOf) };
  if (match.weight === "lead") return { ...seen, kind: "lead" };
  return {
    ...seen,
    kind: "finding",
    severity: match.weight,
    why: `Reported by ${tally.source}.`,
    impact,
    fix: tally.advice ?? `Change the code so that ${tally.source} no longer reports it.`,
  };
}

/** Scans the base again, for these sources and at least these paths. */
type BaseScan = (sources: ReadonlySet<string>, paths: string[]) => Promise<Tally[]>;

/**
 * Sets `own` on the head's matches. A change can cause one on a line that it leaves alone, as by
 * removing the last use of an import, so the base is asked about the other lines of changed files.
 */
export async function blame(
  head: readonly Tally[],
  reviewed: readonly ChangedFile[],
  scanBase: BaseScan,
): Promise<Tally[]> {
  const files = new Map(reviewed.map((file) => [file.path, file]));
  const isTouched = (place: MatchLocation): boolean =>
    files.get(place.file)?.edits.some((edit) => overlaps(edit, place)) ?? false;
  const inDoubt = head.flatMap(({ id, source, matches }) =>
    matches.flatMap((match) => {
      const file = match.place && files.get(match.place.file);
      if (!match.place || !file || match.weight === "info" || isTouched(match.place)) return [];
      return [{ id, source, match, before: placeBefore(match.place, file) }];
    }),
  );

  const sources = new Set(inDoubt.map(({ source }) => source));
  const paths = new Set(inDoubt.map(({ before }) => before.file));
  const base = inDoubt.length > 0 ? await scanBase(sources, [...paths]) : [];
  const known = new Set(
    base.flatMap(({ id, matches }) => matches.map(({ place }) => place && keyOf(id, place))),
  );
  // A check that does not work on the base says nothing of what is old.
  const broken = new Set(base.filter(({ unknown }) => unknown).map(({ source }) => source));
  const caused = new Set(
    inDoubt
      .filter(({ id, source, before }) => !broken.has(source) && !known.has(keyOf(id, before)))
      .map(({ match }) => match),
  );

  // A match with no place cannot be shown to be old.
  const isOwn = (match: Match): boolean =>
    !match.place || isTouched(match.place) || caused.has(match);
  return head.map((tally) => ({
    ...tally,
    matches: tally.matches.map((match) => ({ ...match, own: isOwn(match) })),
  }));
}

function overlaps({ newStart, newLines }: Edit, { line, endLine }: MatchLocation): boolean {
  return newStart <= endLine && newStart + newLines > line;
}

/** Where a line that no edit touches stood in the base. */
function placeBefore(
  { line }: MatchLocation,
  { path, oldPath, edits }: ChangedFile,
): Omit<MatchLocation, "endLine"> {
  const above = edits.filter(({ newStart }) => newStart <= line);
  const shift = sumOf(above, ({ oldLines, newLines }) => oldLines - newLines);
  return { file: oldPath ?? path, line: line + shift };
}

function keyOf(id: string, { file, line }: Omit<MatchLocation, "endLine">): string {
  return `${id}\0${file}\0${line}`;
}
