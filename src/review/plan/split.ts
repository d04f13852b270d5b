// Splits a finder's assignment that is too large for the model into smaller ones.
import { sumOf } from "../../support/lists.js";
import { type Assignment, distribute } from "./assignment.js";
import { halve } from "./shards.js";

const RULES_ONLY =
  "Another reviewer looks for bugs in this change. Report only violations of the rules below.";

/**
 * Halves the rules or the patch, whichever is larger, or else the other. Returns `undefined` if
 * neither can be made smaller.
 */
export function splitAssignment(assignment: Assignment): Assignment[] | undefined {
  const { rules, shard } = assignment;
  const lines = shard.flatMap(({ hunks }) => hunks.flatMap((hunk) => hunk.lines));
  const isMostlyRules =
    sumOf(rules, ({ text }) => text.length) > sumOf(lines, (line) => line.length);
  return isMostlyRules
    ? (splitRules(assignment) ?? splitShard(assignment))
    : (splitShard(assignment) ?? splitRules(assignment));
}

function splitShard(assignment: Assignment): Assignment[] | undefined {
  const { shard, rules, leads } = assignment;
  const halves = halve(shard);
  return halves && distribute(halves, rules, leads).map((work) => ({ ...assignment, ...work }));
}

/**
 * The first task keeps the job and the leads, so the search for bugs is not paid for twice. It may
 * give up its last rule, so that no rule can keep the code from being reviewed.
 */
function splitRules(assignment: Assignment): Assignment[] | undefined {
  const { rules, job } = assignment;
  const middle = Math.floor(rules.length / 2);
  if (rules.length === 0 || (middle === 0 && job === RULES_ONLY)) return undefined;
  return [
    { ...assignment, rules: rules.slice(0, middle) },
    { ...assignment, rules: rules.slice(middle), job: RULES_ONLY, leads: [], candidates: [] },
  ];
}
