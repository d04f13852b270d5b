// Names the fields of an answer that a task has no use for.
import type { Snapshot } from "../../core/snapshot.js";
import type { TaskRequest } from "../../core/task.js";
import type { Role } from "../../core/vocabulary.js";
import { asksForOverview } from "../overview.js";
import { LEVEL_PLANS } from "../plan/levels.js";

/**
 * The schema comes before the brief in a request, so finders whose schemas differ cannot share a
 * cached patch. A field is therefore kept for all the finders of a run if any of them may need it.
 */
export function unusedFields(snapshot: Snapshot, request: TaskRequest<Role>): string[] {
  if (request.role === "verifier" && !snapshot.settings.runsTests) return ["test"];
  if (request.role !== "finder") return [];
  const { rulebook, checks, map, spec, settings } = snapshot;
  const { rules = [], leads = [] } = request.expected;
  const hasRules = [rules, rulebook.prose, rulebook.sections, rulebook.paths].some(
    ({ length }) => length > 0,
  );
  const hasLeads =
    leads.length > 0 || checks.some(({ hits }) => hits.some(({ kind }) => kind === "lead"));
  const hasPeers = map.peers.items.length > 0;
  const hasPredicates = map.predicates.items.length > 0;
  const combines = LEVEL_PLANS[settings.level].followUps.includes("interactions");
  const isUsed = {
    ruleCoverage: hasRules,
    rule: hasRules,
    leads: hasLeads,
    lead: hasLeads,
    section: spec !== undefined,
    peers: hasPeers,
    invariant: hasPeers,
    predicates: hasPredicates,
    parts: combines,
    cascade: combines || hasPredicates,
    reply: request.instructions.includes("`reply`"),
    overview: asksForOverview(snapshot),
  };
  return Object.entries(isUsed).flatMap(([field, used]) => (used ? [] : [field]));
}
