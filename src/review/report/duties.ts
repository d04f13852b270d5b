// What became of each rule and lead. A violation or a confirmation follows its finding.
import type { LeadRow, RuleRow } from "../../core/report.js";
import type { SelectedRule } from "../../core/rule-selection.js";
import type { Snapshot } from "../../core/snapshot.js";
import { placeOf } from "../anchor.js";
import { type Candidate, type Discarded, membersOf } from "../candidate.js";
import type { Lead } from "../find/check-results.js";
import type { Pass } from "../find/pass.js";
import type { Proceedings } from "../proceedings.js";

type RuleVerdict = Pick<RuleRow, "verdict" | "reason" | "carried">;
type LeadVerdict = Pick<LeadRow, "verdict" | "reason">;

/** Where shards disagree on a rule, the first of these that any of them gave is the verdict. */
const RULE_VERDICTS: RuleRow["verdict"][] = ["unanswered", "skipped", "pass", "not-applicable"];
const UNPLACED = "The finding that it rested on was malformed, or quoted code that is not there";

export function ruleRows(snapshot: Snapshot, proceedings: Proceedings): RuleRow[] {
  const { selected, undecided } = proceedings.rules;
  return [
    ...selected.map((rule) => ({
      id: rule.id,
      source: rule.source,
      because: rule.because,
      ...ruleVerdict(snapshot, proceedings, rule),
    })),
    ...undecided.map((entry) => ({ ...entry, verdict: "undecided" as const })),
  ];
}

export function leadRows(snapshot: Snapshot, proceedings: Proceedings): LeadRow[] {
  return proceedings.leads.map((lead) => ({
    id: lead.id,
    check: lead.check,
    ...placeOf(lead.anchor),
    summary: lead.summary,
    ...leadVerdict(snapshot, proceedings, lead),
    also: lead.also.map(placeOf),
  }));
}

function ruleVerdict(
  snapshot: Snapshot,
  proceedings: Proceedings,
  rule: SelectedRule,
): RuleVerdict {
  const fate = fateOf(proceedings, (candidate) => candidate.rule?.id === rule.id);
  if (fate === "stands") return { verdict: "violated" };
  if (!snapshot.settings.model) return { verdict: "unjudged" };

  const owners = proceedings.passes.filter(({ rules }) => rules.includes(rule));
  const verdicts = owners.map((pass) => ruleVerdictOf(pass, rule, fate));
  const worst = RULE_VERDICTS.flatMap((wanted) =>
    verdicts.filter(({ verdict }) => verdict === wanted),
  )[0];
  if (worst) return worst;
  if (snapshot.rereview?.mode === "fast") return { verdict: "pass", carried: true };
  return { verdict: "not-applicable", reason: "None of the files that it governs is reviewed" };
}

function ruleVerdictOf(
  { result, failure }: Pass,
  rule: SelectedRule,
  fall: Discarded | undefined,
): RuleVerdict {
  const row = result?.ruleCoverage.find(({ id }) => id === rule.id);
  if (failure || !row) return { verdict: "unanswered", reason: failure };
  if (row.verdict !== "violated") return { verdict: row.verdict, reason: row.reason };
  // That another shard's finding fell says nothing of this one's.
  const wasPlaced = result?.claims.some((claim) => claim.rule === rule.id);
  if (fall && wasPlaced) return { verdict: "pass", reason: fall.reason };
  return { verdict: "unanswered", reason: UNPLACED };
}

function leadVerdict(snapshot: Snapshot, proceedings: Proceedings, lead: Lead): LeadVerdict {
  if (lead.ignored) return { verdict: "dismissed", reason: lead.ignored };
  if (!snapshot.settings.model) return { verdict: "unjudged" };
  const fate = fateOf(proceedings, (candidate) => candidate.lead === lead.id);
  if (fate === "stands") return { verdict: "confirmed" };
  if (fate) return { verdict: "dismissed", reason: fate.reason };

  const judge = proceedings.passes.find(({ leads }) => leads.includes(lead));
  const row = judge?.result?.leads.find(({ id }) => id === lead.id);
  if (judge?.failure || !row) return { verdict: "unanswered", reason: judge?.failure };
  return row.verdict === "dismissed"
    ? { verdict: "dismissed", reason: row.reason }
    : { verdict: "unanswered", reason: UNPLACED };
}

/** Whether a matching candidate stands or else how one fell; `undefined` if none was ever placed. */
function fateOf(
  { standing, dropped }: Proceedings,
  matches: (candidate: Candidate) => boolean,
): "stands" | Discarded | undefined {
  if (standing.some((judged) => membersOf(judged).some(matches))) return "stands";
  return dropped.find(({ candidate }) => candidate && membersOf(candidate).some(matches));
}
