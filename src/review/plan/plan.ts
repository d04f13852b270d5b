import type { Dimension } from "../../core/config.js";
import type { SelectedRule } from "../../core/rules.js";
import type { Shard, Snapshot } from "../../core/snapshot.js";
import type { Angle } from "../../core/vocabulary.js";
import { uniqueBy } from "../../support/lists.js";
import { paragraphs } from "../../support/text.js";
import { angleText, dimensionText, LENSES } from "../briefs/angle.js";
import { historyText } from "../briefs/context.js";
import { prompt } from "../briefs/text.js";
import type { Lead } from "../find/check-results.js";
import { type Assignment, type Duties, shareOut } from "./assignment.js";
import { LEVEL_PLANS } from "./levels.js";
import { hasLines, hasRole, narrow, pathsOf } from "./shard-facts.js";

export interface ReviewPlan {
  /** What models read in this run: nothing without a model, and less in fast mode. */
  shards: Shard[];
  assignments: Assignment[];
  notSent: { name: string; reason: string }[];
}

export function planFinders(snapshot: Snapshot, rules: SelectedRule[], leads: Lead[]): ReviewPlan {
  if (!snapshot.settings.model) return { shards: [], assignments: [], notSent: [] };
  const carried = carriedFiles(snapshot, rules);
  const shards = snapshot.shards
    .map((shard) => narrow(shard, (path) => !carried.has(path)))
    .filter((shard) => shard.length > 0);

  const open = leads.filter((lead) => !lead.ignored);
  // A lead in an excluded file needs a judge even when no file needs a reader.
  const desks = shards.length === 0 && open.length > 0 ? [[]] : shards;
  const assignments = shareOut(desks, rules, open).flatMap((duties) => assign(snapshot, duties));
  return { shards, assignments, notSent: idleFinders(snapshot, shards, assignments) };
}

/** An edit can open a gap in the rules over files that it did not touch. Those are read again. */
function carriedFiles({ rereview }: Snapshot, rules: SelectedRule[]): Set<string> {
  const judged = new Set(rereview?.carriedRules);
  const governed = new Set(rules.flatMap(({ id, files = [] }) => (judged.has(id) ? [] : files)));
  return new Set(rereview?.carriedFiles.filter((path) => !governed.has(path)));
}

function assign(snapshot: Snapshot, { shard, rules, leads }: Duties): Assignment[] {
  const readers = readersOf(snapshot, shard);
  const ownerOf = (...angles: Angle[]): FinderSpec | undefined =>
    angles.map((angle) => readers.find((reader) => reader.angles.includes(angle))).find(Boolean) ??
    readers[0];
  const assignments = readers.map((reader) => ({
    ...reader,
    shard,
    rules: rules.filter(({ owner }) => ownerOf(owner, "conventions") === reader),
    leads: leads.filter(({ owner }) => ownerOf(owner, "line-scan") === reader),
    cap: LEVEL_PLANS[snapshot.settings.level].cap,
  }));
  return assignments.filter((assignment) => shard.length + assignment.leads.length > 0);
}

function idleFinders(
  snapshot: Snapshot,
  shards: Shard[],
  assignments: Assignment[],
): ReviewPlan["notSent"] {
  const [shard] = shards;
  if (!shard || snapshot.change.kind === "tree") return [];
  const sent = new Set(assignments.flatMap(({ angles }) => angles));
  return LEVEL_PLANS[snapshot.settings.level].finders
    .flatMap(({ angles }) => angles)
    .filter((angle) => !sent.has(angle))
    .map((angle) => ({ name: angle, reason: whyIdle(snapshot, shard, angle) ?? "" }));
}

type FinderSpec = Pick<Assignment, "name" | "angles" | "job">;

/** The dimensions of an audit, where the project names none, with the angles that each owns. */
const DEFAULT_DIMENSIONS = new Map<string, readonly Angle[]>([
  ["correctness", ["line-scan"]],
  ["security", ["security"]],
  ["design", LENSES],
]);

/** The finders that have something to do in a shard, each with its job. */
export function readersOf(snapshot: Snapshot, shard: Shard): FinderSpec[] {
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
function openingOf({ angles }: FinderSpec, readers: FinderSpec[]): string {
  if (readers.length === 1) return "passes/alone";
  const isLens = angles.length > 0 && angles.every((angle) => LENSES.includes(angle));
  return isLens ? "passes/quality-only" : "passes/one-of-several";
}

function diffReaders(snapshot: Snapshot, shard: Shard): FinderSpec[] {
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

function auditors(snapshot: Snapshot): FinderSpec[] {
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

function dimensionReader(snapshot: Snapshot, dimension: Dimension): FinderSpec {
  const angles = DEFAULT_DIMENSIONS.get(dimension.name) ?? [];
  return { name: dimension.name, angles, job: dimensionText(snapshot, dimension) };
}

interface Trigger {
  opens(snapshot: Snapshot, shard: Shard): boolean;
  /** Why the angle was not sent, for the report. */
  otherwise: string;
}

const ADDS_LINES: Trigger = {
  opens: (_, shard) => hasLines(shard, "+"),
  otherwise: "no line was added",
};

/** An angle that is not listed always has something to do. */
const TRIGGERS: Partial<Record<Angle, Trigger>> = {
  "removed-behaviour": {
    opens: (_, shard) => hasLines(shard, "-"),
    otherwise: "no line was removed",
  },
  spec: { opens: ({ spec }) => spec !== undefined, otherwise: "there is no spec" },
  state: {
    opens: (snapshot, shard) =>
      hasRole(snapshot, shard, "persistence") || extendsStates(snapshot, shard),
    otherwise: "no persistence file changed, and no set of states grew",
  },
  peers: {
    opens: ({ map }, shard) => holdsAny(shard, map.peers.items),
    otherwise: "no new file has a peer",
  },
  dependencies: {
    opens: ({ map }, shard) => holdsAny(shard, map.dependencies.items),
    otherwise: "no manifest changed a dependency",
  },
  history: {
    opens: (snapshot, shard) => historyText(snapshot, shard) !== "",
    otherwise: "these lines have no earlier fix, finding or note",
  },
  pitfalls: ADDS_LINES,
  wrappers: ADDS_LINES,
  reuse: ADDS_LINES,
  efficiency: ADDS_LINES,
};

/** Why an angle has nothing to do in a shard, or `undefined` if it has. */
function whyIdle(snapshot: Snapshot, shard: Shard, angle: Angle): string | undefined {
  const trigger = TRIGGERS[angle];
  return !trigger || trigger.opens(snapshot, shard) ? undefined : trigger.otherwise;
}

function holdsAny(shard: Shard, facts: readonly { file: string }[]): boolean {
  const paths = new Set(pathsOf(shard));
  return facts.some(({ file }) => paths.has(file));
}

function extendsStates({ map }: Snapshot, shard: Shard): boolean {
  return map.predicates.items.some(
    ({ added, sites }) => added.length > 0 && holdsAny(shard, sites.items),
  );
}
