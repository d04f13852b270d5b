import type { Dimension } from "../../core/config.js";
import { uniqueBy } from "../../core/lists.js";
import type { Shard, Snapshot } from "../../core/snapshot.js";
import type { Angle } from "../../core/vocabulary.js";
import { paragraphs } from "../../core/text.js";
import { angleText, dimensionText, LENSES } from "../brief/angle.js";
import { prompt } from "../brief/prompt.js";
import type { Assignment } from "./assignment.js";
import { LEVEL_PLANS } from "./levels.js";
import { whyIdle } from "./triggers.js";

export type Reader = Pick<Assignment, "name" | "angles" | "job">;

/** The dimensions of an audit, where the project names none, with the angles that each owns. */
const DEFAULT_DIMENSIONS = new Map<string, readonly Angle[]>([
  ["correctness", ["line-scan"]],
  ["security", ["security"]],
  ["design", LENSES],
]);

/** The finders that have something to do in a shard, each with its job. */
export function readersOf(snapshot: Snapshot, shard: Shard): Reader[] {
  const readers =
    snapshot.change.kind === "tree" ? auditors(snapshot) : diffReaders(snapshot, shard);
  const { browses } = LEVEL_PLANS[snapshot.settings.level];
  return readers.map((reader) => ({
    ...reader,
    job: paragraphs(
      prompt(snapshot, openingOf(reader, readers)),
      reader.job,
      reader.angles.some((angle) => LENSES.includes(angle)) && prompt(snapshot, "lenses/cost"),
      !browses && prompt(snapshot, "passes/no-tools"),
    ),
  }));
}

/** Left to itself, a lens retells the bugs that the other finders report, and each costs a verdict. */
function openingOf({ angles }: Reader, readers: Reader[]): string {
  if (readers.length === 1) return "passes/alone";
  const isLens = angles.length > 0 && angles.every((angle) => LENSES.includes(angle));
  return isLens ? "passes/quality-only" : "passes/one-of-several";
}

function diffReaders(snapshot: Snapshot, shard: Shard): Reader[] {
  const { level } = snapshot.settings;
  const readers = LEVEL_PLANS[level].finders.flatMap(({ name, angles: all }) => {
    const angles = all.filter((angle) => !whyIdle(snapshot, shard, angle));
    const job = paragraphs(...angles.map((angle) => angleText(snapshot, shard, angle)));
    return angles.length > 0 ? [{ name, angles, job }] : [];
  });
  const dimensions = level === "max" ? snapshot.config.dimensions : [];
  const extra = dimensions.map((dimension) => dimensionReader(snapshot, dimension));
  return uniqueBy([...readers, ...extra], ({ name }) => name);
}

function auditors(snapshot: Snapshot): Reader[] {
  const readers = dimensionsOf(snapshot).map((dimension) => dimensionReader(snapshot, dimension));
  const [first, ...rest] = LEVEL_PLANS[snapshot.settings.level].finders;
  if (!first || rest.length > 0) return readers;
  const angles = readers.flatMap((reader) => reader.angles);
  return [{ name: first.name, angles, job: paragraphs(...readers.map(({ job }) => job)) }];
}

export function dimensionsOf(snapshot: Snapshot): Dimension[] {
  if (snapshot.config.dimensions.length > 0) return snapshot.config.dimensions;
  return [...DEFAULT_DIMENSIONS.keys()].map((name) => ({
    name,
    owns: prompt(snapshot, `dimensions/${name}`),
  }));
}

function dimensionReader(snapshot: Snapshot, dimension: Dimension): Reader {
  const angles = DEFAULT_DIMENSIONS.get(dimension.name) ?? [];
  return { name: dimension.name, angles, job: dimensionText(snapshot, dimension) };
}
