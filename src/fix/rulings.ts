// Which findings go to a fixer.
import type { Finding } from "../core/finding.js";
import type { ArbiterAnswer } from "../core/fix-answers.js";
import { isProsePath } from "../core/path-kinds.js";
import { isOpen } from "../review/report/gate.js";
import { isProvable } from "./attempt.js";
import {
  CHOICES,
  type Docket,
  findingOf,
  isBlocker,
  lacking,
  leaveUnfinished,
  type Order,
  park,
  settle,
} from "./docket.js";
import { type Assignment, type Hearing, need, type Script } from "./script.js";

export interface Ruled extends Pick<ArbiterAnswer, "revisit" | "wholePass"> {
  assignments: Assignment[];
}

/** The findings that an order is about, by rank. */
export function chosen(docket: Docket, { ids, mode }: Pick<Order, "ids" | "mode">): Finding[] {
  const { findings } = docket.report;
  if (ids) return findings.filter(({ id }) => ids.includes(id));
  const open = findings.filter(isOpen);
  if (mode !== "prove") return open.filter((finding) => awaitsFix(docket, finding));
  return open.filter(
    (finding) => isProvable(finding) && finding.category !== "spec" && !finding.proof?.reproduced,
  );
}

function awaitsFix({ unfinished }: Docket, { id, outcome, triage }: Finding): boolean {
  if (triage?.decision === "queue") return false;
  const isRouted = triage?.decision === "route-code" || triage?.decision === "route-spec";
  return !outcome || unfinished.includes(id) || (isRouted && outcome === "parked");
}

/** Settles what code can, and has the arbiter rule on the rest and on the fixes so far. */
export function* rule(
  docket: Docket,
  order: Order,
  findings: Finding[],
  growth: Pick<Hearing, "fixes" | "offersWholePass"> = { fixes: [], offersWholePass: false },
): Script<Ruled> {
  const eligible = findings.filter((finding) => !setAside(docket, order, finding));
  const candidates = eligible.filter((finding) => !isDecided(order, finding));
  const decided = eligible.filter((finding) => isDecided(order, finding));
  const assignments = decided.map((finding): Assignment => ({ finding }));
  if (candidates.length + growth.fixes.length === 0) return { assignments };

  const heard = yield* need("rulings", { tree: docket.tree, candidates, ...growth });
  if (!heard.ok) {
    const ids = candidates.map(({ id }) => id);
    leaveUnfinished(docket, ids, { task: "arbiter", message: heard.reason });
    return { assignments };
  }
  for (const { id, ruling, opinion, keepProof } of heard.result.rulings) {
    if (ruling === "fix") assignments.push({ finding: findingOf(docket, id), opinion, keepProof });
    else decline(docket, id, `The arbiter declined: ${opinion}`);
  }
  const rank = ({ finding }: Assignment): number =>
    eligible.findIndex(({ id }) => id === finding.id);
  return { ...heard.result, assignments: assignments.sort((a, b) => rank(a) - rank(b)) };
}

/** A decline binds, but only the user may let a blocker stand. */
export function decline(docket: Docket, id: string, reason: string): void {
  settle(docket, id, "skipped", reason);
  if (!isBlocker(docket, findingOf(docket, id))) return;
  park(docket, id, reason, [CHOICES.leave(id), `Fix it all the same: \`inquest fix ${id}\``]);
}

export function hasStoredPatch({ proof }: Finding): boolean {
  return proof?.reproduced === true && proof.edits !== undefined;
}

function isDecided({ ids }: Order, finding: Finding): boolean {
  return ids !== undefined || hasStoredPatch(finding) || finding.triage?.decision === "route-code";
}

/** Gives whether the finding was settled with no fixer. */
function setAside(docket: Docket, order: Order, finding: Finding): boolean {
  const { id, category, triage } = finding;
  const lack = lackFor(order, finding);
  if (triage?.decision === "route-spec") {
    settle(docket, id, "routed", "The code stays as it is, and the spec is to be annotated");
  } else if (category === "spec" && triage?.decision !== "route-code") {
    park(docket, id, "The code and the spec differ, and either may be the right one", [
      `Align the code: \`inquest triage ${id} --route code\``,
      `Annotate the spec: \`inquest triage ${id} --route spec\``,
    ]);
  } else if (lack) {
    settle(docket, id, "skipped", lack);
    docket.unfinished.push(id);
  } else {
    return false;
  }
  return true;
}

/** A safe fix may touch only comments, so whether it needs a proof shows once it is written. */
function lackFor(order: Order, finding: Finding): string | undefined {
  const { id, file, safe } = finding;
  if (!order.hasModel && !hasStoredPatch(finding)) {
    return "It has no stored patch, and no model is named";
  }
  if (isProvable(finding)) return order.hasTestRunner || safe ? undefined : lacking("testFile", id);
  return order.hasChecks || isProsePath(file) ? undefined : lacking("check", id);
}
