// Decides which finders read which shards, and with which rules and leads.
import type { FilePatch } from "../../core/change.js";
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
import { narrowToParts } from "../rereview/edited-parts.js";
import { type Assignment, type ShardWork, distribute, followUp } from "./assignment.js";
import { riskyParts } from "./auto.js";
import { LEVEL_PLANS } from "./levels.js";
import { hasLines, hasRole, pathsOf } from "./shard-facts.js";
import { hasStatefulCode } from "./stateful-code.js";

export interface ReviewPlan {
  /**
   * The shards that models read: none without a model, and only part of the change in fast mode.
   */
  shards: Shard[];
  assignments: Assignment[];
  notSent: { name: string; reason: string }[];
}

type FinderSpec = Pick<Assignment, "name" | "angles" | "job">;

/** The default dimensions of an audit, each with the angles that it covers. */
const DEFAULT_DIMENSIONS = new Map<string, readonly Angle[]>([
  ["correctness", ["line-scan", "cross-file", "state", "peers", "pitfalls", "wrappers"]],
  ["security", ["security"]],
  ["design", LENSES],
]);

interface Trigger {
  applies(snapshot: Snapshot, shard: Shard): boolean;
  /** Why the angle was not sent, for the report. */
  otherwise: string;
}

const ADDS_LINES: Trigger = {
  applies: (_, shard) => hasLines(shard, "+"),
  otherwise: "no line was added",
};

/** The conditions under which an angle is sent. An angle that is not listed is always sent. */
const TRIGGERS: Partial<Record<Angle, Trigger>> = {
  "removed-behaviour": {
    applies: (_, shard) => hasLines(shard, "-"),
    otherwise: "no line was removed",
  },
  spec: { applies: ({ spec }) => spec !== undefined, otherwise: "there is no spec" },
  state: {
    applies: (snapshot, shard) =>
      hasRole(snapshot, shard, "persistence") ||
      extendsStates(snapshot, shard) ||
      hasStatefulCode(shard),
    otherwise: "no persistence file, new state, listener, check across an await or group of writes",
  },
  peers: {
    applies: ({ map }, shard) => holdsAny(shard, map.peers.items),
    otherwise: "no new file has a peer",
  },
  dependencies: {
    applies: ({ map }, shard) => holdsAny(shard, map.dependencies.items),
    otherwise: "no manifest changed a dependency",
  },
  history: {
    applies: (snapshot, shard) => historyText(snapshot, shard) !== "",
    otherwise: "these lines have no earlier fix, finding or note",
  },
  pitfalls: ADDS_LINES,
  wrappers: ADDS_LINES,
  reuse: ADDS_LINES,
  efficiency: ADDS_LINES,
};

export function planFinders(snapshot: Snapshot, rules: SelectedRule[], leads: Lead[]): ReviewPlan {
  if (!snapshot.settings.model) return { shards: [], assignments: [], notSent: [] };
  const shards = shardsToRead(snapshot, rules);

  const open = leads.filter((lead) => !lead.ignored && !lead.carried);
  // A lead in an excluded file must be judged even if no file is to be read, so it gets an empty
  // shard.
  const targets = shards.length === 0 && open.length > 0 ? [[]] : shards;
  const assignments = distribute(targets, rules, open).flatMap((work) => assign(snapshot, work));
  return { shards, assignments, notSent: idleFinders(snapshot, shards, assignments) };
}

/**
 * Fast mode leaves out what an earlier review has read. An edit can bring in a rule that it did not
 * apply, so the files that such a rule governs are read again whole.
 */
function shardsToRead({ shards, rereview }: Snapshot, rules: SelectedRule[]): Shard[] {
  const judged = new Set(rereview?.carriedRules);
  const all = pathsOf(shards.flat());
  const governed = new Set(rules.flatMap(({ id, files = all }) => (judged.has(id) ? [] : files)));
  const carried = new Set(rereview?.carriedFiles);
  const partsOf = new Map(rereview?.reused?.parts);
  const toRead = (patch: FilePatch): FilePatch[] => {
    if (governed.has(patch.path)) return [patch];
    const parts = partsOf.get(patch.path);
    return carried.has(patch.path) ? [] : [parts ? narrowToParts(patch, parts) : patch];
  };
  return shards.map((shard) => shard.flatMap(toRead)).filter((shard) => shard.length > 0);
}

function assign(snapshot: Snapshot, { shard, rules, leads }: ShardWork): Assignment[] {
  const finders = findersFor(snapshot, shard);
  const ownerOf = (...angles: Angle[]): FinderSpec | undefined =>
    angles.map((angle) => finders.find((finder) => finder.angles.includes(angle))).find(Boolean) ??
    finders[0];
  const { cap } = LEVEL_PLANS[snapshot.settings.level];
  const assignments: Assignment[] = finders.map((finder) => ({
    ...finder,
    shard,
    rules: rules.filter(({ owner }) => ownerOf(owner, "conventions") === finder),
    leads: leads.filter(({ owner }) => ownerOf(owner, "line-scan") === finder),
    cap: hasOnlyLenses(finder) ? cap * finder.angles.length : cap,
  }));
  for (const [angle, part] of riskyParts(snapshot, shard)) {
    const opening = prompt(snapshot, "passes/one-of-several");
    const job = paragraphs(opening, angleText(snapshot, part, angle));
    assignments.push({ ...followUp(angle, part, job, cap), angles: [angle] });
  }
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

/** The finders that have something to do in a shard, each with its job. */
function findersFor(snapshot: Snapshot, shard: Shard): FinderSpec[] {
  const finders =
    snapshot.change.kind === "tree" ? auditFinders(snapshot, shard) : diffFinders(snapshot, shard);
  const { browses } = LEVEL_PLANS[snapshot.settings.level];
  return finders.map((finder) => ({
    ...finder,
    job: paragraphs(
      prompt(snapshot, openingOf(finder, finders)),
      finder.job,
      finder.angles.some((angle) => LENSES.includes(angle)) && prompt(snapshot, "lenses/cost"),
      !browses && prompt(snapshot, "passes/no-tools"),
    ),
  }));
}

/**
 * Picks a finder's opening prompt. A finder that has only lenses is told to keep to quality,
 * because it would otherwise repeat the other finders' bugs, and each repeat costs a verification.
 */
function openingOf(finder: FinderSpec, finders: FinderSpec[]): string {
  if (finders.length === 1) return "passes/alone";
  return hasOnlyLenses(finder) ? "passes/quality-only" : "passes/one-of-several";
}

function hasOnlyLenses({ angles }: FinderSpec): boolean {
  return angles.length > 0 && angles.every((angle) => LENSES.includes(angle));
}

function diffFinders(snapshot: Snapshot, shard: Shard): FinderSpec[] {
  const { level } = snapshot.settings;
  const finders = LEVEL_PLANS[level].finders.flatMap(({ name, angles: all }) => {
    const angles = all.filter((angle) => !whyIdle(snapshot, shard, angle));
    const job = paragraphs(...angles.map((angle) => angleText(snapshot, shard, angle)));
    return angles.length > 0 ? [{ name, angles, job }] : [];
  });
  const dimensions = level === "max" ? snapshot.config.dimensions : [];
  const extra = dimensions.map((dimension) => dimensionFinder(snapshot, shard, dimension));
  return uniqueBy([...finders, ...extra], ({ name }) => name);
}

function auditFinders(snapshot: Snapshot, shard: Shard): FinderSpec[] {
  const finders = dimensionsOf(snapshot).map((dimension) =>
    dimensionFinder(snapshot, shard, dimension),
  );
  const [first, ...rest] = LEVEL_PLANS[snapshot.settings.level].finders;
  if (!first || rest.length > 0) return finders;
  const angles = finders.flatMap((finder) => finder.angles);
  return [{ name: first.name, angles, job: paragraphs(...finders.map(({ job }) => job)) }];
}

export function dimensionsOf(snapshot: Snapshot): Dimension[] {
  if (snapshot.config.dimensions.length > 0) return snapshot.config.dimensions;
  return [...DEFAULT_DIMENSIONS.keys()].map((name) => ({
    name,
    owns: prompt(snapshot, `dimensions/${name}`),
  }));
}

function dimensionFinder(snapshot: Snapshot, shard: Shard, dimension: Dimension): FinderSpec {
  const covered = DEFAULT_DIMENSIONS.get(dimension.name) ?? [];
  const angles = covered.filter((angle) => !whyIdle(snapshot, shard, angle));
  const texts = angles.map((angle) => angleText(snapshot, shard, angle));
  return { name: dimension.name, angles, job: paragraphs(dimensionText(dimension), ...texts) };
}

/** Why an angle has nothing to do in a shard, or `undefined` if it has. */
function whyIdle(snapshot: Snapshot, shard: Shard, angle: Angle): string | undefined {
  const trigger = TRIGGERS[angle];
  return !trigger || trigger.applies(snapshot, shard) ? undefined : trigger.otherwise;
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
