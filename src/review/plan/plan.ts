import type { SelectedRule } from "../../core/rule-selection.js";
import type { Shard, Snapshot } from "../../core/snapshot.js";
import type { Angle } from "../../core/vocabulary.js";
import type { Lead } from "../find/check-results.js";
import { type Assignment, type Duties, shareOut } from "./assignment.js";
import { LEVEL_PLANS } from "./levels.js";
import { type Reader, readersOf } from "./readers.js";
import { narrow } from "./shard-facts.js";
import { whyIdle } from "./triggers.js";

export interface Plan {
  /** What models read in this run: nothing without a model, and less in fast mode. */
  shards: Shard[];
  assignments: Assignment[];
  notSent: { name: string; reason: string }[];
}

export function planFinders(snapshot: Snapshot, rules: SelectedRule[], leads: Lead[]): Plan {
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
  const ownerOf = (...angles: Angle[]): Reader | undefined =>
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
): Plan["notSent"] {
  const [shard] = shards;
  if (!shard || snapshot.change.kind === "tree") return [];
  const sent = new Set(assignments.flatMap(({ angles }) => angles));
  return LEVEL_PLANS[snapshot.settings.level].finders
    .flatMap(({ angles }) => angles)
    .filter((angle) => !sent.has(angle))
    .map((angle) => ({ name: angle, reason: whyIdle(snapshot, shard, angle) ?? "" }));
}
