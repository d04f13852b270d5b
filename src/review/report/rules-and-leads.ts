// The report's rows for rules and leads, whose verdicts follow what became of their findings.
import type { LeadRow, RuleRow } from "../../core/report.js";
import type { SelectedRule } from "../../core/rules.js";
import type { Snapshot } from "../../core/snapshot.js";
import { placeOf } from "../anchor.js";
import { type Candidate, type Discarded, membersOf } from "../candidate.js";
import type { Lead } from "../find/check-results.js";
import type { Pass } from "../find/pass.js";
import type { StageResults } from "../stage-results.js";

type RuleVerdict = Pick<RuleRow, "verdict" | "reason" | "carried">;
type LeadVerdict = Pick<LeadRow, "verdict" | "reason">;

/** When shards disagree on a rule, the verdict that comes first in this list wins. */
const RULE_VERDICTS: RuleRow["verdict"][] = ["unanswered", "skipped", "pass", "not-applicable"];
const UNPLACED = "The finding that it rested on was malformed, or quoted code that is not there";

export function ruleRows(snapshot: Snapshot, results: StageResults): RuleRow[] {
  const { selected, undecided } = results.rules;
  return [
    ...selected.map((rule) => ({
      id: rule.id,
      source: rule.source,
      because: rule.because,
      ...ruleVerdict(snapshot, results, rule),
    })),
    ...undecided.map((entry) => ({ ...entry, verdict: "undecided" as const })),
  ];
}

export function leadRows(snapshot: Snapshot, results: StageResults): LeadRow[] {
  return results.leads.map((lead) => ({
    id: lead.id,
    check: lead.check,
    ...placeOf(lead.anchor),
    summary: lead.summary,
    ...leadVerdict(snapshot, results, lead),
    also: lead.also.map(placeOf),
  }));
}

function ruleVerdict(snapshot: Snapshot, results: StageResults, rule: SelectedRule): RuleVerdict {
  const outcome = outcomeOf(results, (candidate) => candidate.rule?.id === rule.id);
  if (outcome === "kept") return { verdict: "violated" };
  if (!snapshot.settings.model) return { verdict: "unjudged" };

  const owners = results.passes.filter(({ rules }) => rules.includes(rule));
  const verdicts = owners.map((pass) => ruleVerdictOf(pass, rule, outcome));
  const worst = RULE_VERDICTS.flatMap((wanted) =>
    verdicts.filter(({ verdict }) => verdict === wanted),
  )[0];
  if (worst) return worst;
  if (snapshot.rereview?.mode === "fast") return carriedVerdict(snapshot, rule);
  return { verdict: "not-applicable", reason: "None of the files that it governs is reviewed" };
}

/** A rule whose violation is no longer among the findings passes. */
function carriedVerdict({ rereview }: Snapshot, rule: SelectedRule): RuleVerdict {
  const earlier = rereview?.reused?.rules?.find(({ id }) => id === rule.id);
  if (!earlier || earlier.verdict === "violated") return { verdict: "pass", carried: true };
  return { verdict: earlier.verdict, reason: earlier.reason, carried: true };
}

function ruleVerdictOf(
  { result, failure }: Pass,
  rule: SelectedRule,
  droppedRow: Discarded | undefined,
): RuleVerdict {
  const row = result?.ruleCoverage.find(({ id }) => id === rule.id);
  if (failure || !row) return { verdict: "unanswered", reason: failure };
  if (row.verdict !== "violated") return { verdict: row.verdict, reason: row.reason };
  // The rule passes only if this pass's own claim was located. That another shard's claim was
  // dropped says nothing about this one.
  const wasPlaced = result?.claims.some((claim) => claim.rule === rule.id);
  if (droppedRow && wasPlaced) return { verdict: "pass", reason: droppedRow.reason };
  return { verdict: "unanswered", reason: UNPLACED };
}

function leadVerdict(snapshot: Snapshot, results: StageResults, lead: Lead): LeadVerdict {
  if (lead.ignored) return { verdict: "dismissed", reason: lead.ignored };
  if (!snapshot.settings.model) return { verdict: "unjudged" };
  if (lead.carried) return lead.carried;
  const outcome = outcomeOf(results, (candidate) => candidate.lead === lead.id);
  if (outcome === "kept") return { verdict: "confirmed" };
  if (outcome) return { verdict: "dismissed", reason: outcome.reason };

  const owner = results.passes.find(({ leads }) => leads.includes(lead));
  const row = owner?.result?.leads.find(({ id }) => id === lead.id);
  if (owner?.failure || !row) return { verdict: "unanswered", reason: owner?.failure };
  return row.verdict === "dismissed"
    ? { verdict: "dismissed", reason: row.reason }
    : { verdict: "unanswered", reason: UNPLACED };
}

/**
 * Returns `"kept"` if a matching candidate is reported, or else its dropped row. Returns
 * `undefined` if no matching claim was ever located in the code.
 */
function outcomeOf(
  { kept, dropped }: StageResults,
  matches: (candidate: Candidate) => boolean,
): "kept" | Discarded | undefined {
  if (kept.some((judged) => membersOf(judged).some(matches))) return "kept";
  return dropped.find(({ candidate }) => candidate && membersOf(candidate).some(matches));
}
