// What became of each rule and lead. A violation or a confirmation follows its finding.
import type { FileRow, LeadRow, PassRow, Problem, Report, RuleRow } from "../../core/report.js";
import type { SelectedRule } from "../../core/rules.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { AnchoredClaim } from "../../core/task.js";
import { groupBy, sumOf, unique, uniqueBy } from "../../support/lists.js";
import { count, listSome } from "../../support/text.js";
import { placeOf } from "../anchor.js";
import { type Candidate, type Discarded, membersOf } from "../candidate.js";
import type { Lead } from "../find/check-results.js";
import type { Pass } from "../find/pass.js";
import type { StageResults } from "../stage-results.js";
import { blocks } from "./gate.js";

type RuleVerdict = Pick<RuleRow, "verdict" | "reason" | "carried">;
type LeadVerdict = Pick<LeadRow, "verdict" | "reason">;

/** Where shards disagree on a rule, the first of these that any of them gave is the verdict. */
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
  const fate = fateOf(results, (candidate) => candidate.rule?.id === rule.id);
  if (fate === "stands") return { verdict: "violated" };
  if (!snapshot.settings.model) return { verdict: "unjudged" };

  const owners = results.passes.filter(({ rules }) => rules.includes(rule));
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

function leadVerdict(snapshot: Snapshot, results: StageResults, lead: Lead): LeadVerdict {
  if (lead.ignored) return { verdict: "dismissed", reason: lead.ignored };
  if (!snapshot.settings.model) return { verdict: "unjudged" };
  const fate = fateOf(results, (candidate) => candidate.lead === lead.id);
  if (fate === "stands") return { verdict: "confirmed" };
  if (fate) return { verdict: "dismissed", reason: fate.reason };

  const judge = results.passes.find(({ leads }) => leads.includes(lead));
  const row = judge?.result?.leads.find(({ id }) => id === lead.id);
  if (judge?.failure || !row) return { verdict: "unanswered", reason: judge?.failure };
  return row.verdict === "dismissed"
    ? { verdict: "dismissed", reason: row.reason }
    : { verdict: "unanswered", reason: UNPLACED };
}

/** Whether a matching candidate stands or else how one fell; `undefined` if none was ever placed. */
function fateOf(
  { standing, dropped }: StageResults,
  matches: (candidate: Candidate) => boolean,
): "stands" | Discarded | undefined {
  if (standing.some((judged) => membersOf(judged).some(matches))) return "stands";
  return dropped.find(({ candidate }) => candidate && membersOf(candidate).some(matches));
}

type Standing = Omit<FileRow, "path" | "oldPath" | "added" | "removed">;

/** What one pass did with one file. */
interface Reading {
  path: string;
  finder: string;
  status: "reviewed" | "skipped" | "unread";
  reason?: string;
}

/** One row for every changed file. A file is reviewed only if every pass that had it says so. */
export function fileRows(snapshot: Snapshot, passes: readonly Pass[]): FileRow[] {
  const { fileSet, settings, rereview } = snapshot;
  const excluded = new Map(fileSet.excluded.map(({ path, ...why }) => [path, why]));
  const skipped = new Map(fileSet.skipped.map(({ path, ...why }) => [path, why]));
  const carried = new Set(rereview?.carriedFiles);
  const readings = groupBy(passes.flatMap(readingsOf), ({ path }) => path);

  const standingOf = (path: string): Standing => {
    if (excluded.has(path)) return { status: "excluded", ...excluded.get(path), readBy: [] };
    if (skipped.has(path)) return { status: "skipped", ...skipped.get(path), readBy: [] };
    if (!settings.model) return { status: "checked", readBy: [] };
    if (carried.has(path) && !readings.has(path)) {
      return { status: "reviewed", carried: true, readBy: [] };
    }
    return fromReadings(readings.get(path) ?? []);
  };
  return snapshot.change.files.map(({ path, oldPath, added, removed }) => ({
    path,
    oldPath,
    ...standingOf(path),
    added,
    removed,
  }));
}

function readingsOf({ name: finder, shard, result, failure }: Pass): Reading[] {
  const rows = new Map(result?.fileCoverage.map((row) => [row.path, row]));
  return shard.map(({ path }) => {
    const row = rows.get(path);
    if (failure || !row) {
      return { path, finder, status: "unread", reason: `${finder} failed: ${failure}` };
    }
    return { path, finder, status: row.verdict, reason: `${finder} skipped it: ${row.reason}` };
  });
}

function fromReadings(readings: Reading[]): Standing {
  if (readings.length === 0) {
    return { status: "unread", reason: "No finder was given it", readBy: [] };
  }
  const lapses = readings.filter(({ status }) => status !== "reviewed");
  const readBy = unique(readings.map(({ finder }) => finder)).filter(
    (finder) => !lapses.some((lapse) => lapse.finder === finder),
  );
  const worst = lapses.find(({ status }) => status === "unread") ?? lapses[0];
  return worst
    ? { status: worst.status, reason: worst.reason, readBy }
    : { status: "reviewed", readBy };
}

/** One row for each finder over all its shards, and one for each angle that was not sent. */
export function passRows({ rereview }: Snapshot, { passes, plan }: StageResults): PassRow[] {
  const sent = [...groupBy(passes, ({ name }) => name)].map(([name, group]) =>
    sentRow(name, group),
  );
  const idle = plan.notSent.map(
    (entry): PassRow => ({ ...entry, status: "not-sent", candidates: 0 }),
  );
  if (!rereview?.carriedFiles.length) return [...sent, ...idle];
  const reason = `${count(rereview.carriedFiles.length, "file")} unchanged since an earlier complete run`;
  return [...sent, ...idle, { name: "earlier passes", status: "carried", reason, candidates: 0 }];
}

function sentRow(name: string, passes: Pass[]): PassRow {
  const candidates = sumOf(passes, candidatesOf);
  const failed = passes.find(({ failure }) => failure);
  if (failed) return { name, status: "failed", reason: failed.failure, candidates };
  const capped = passes.find((pass) => candidatesOf(pass) - dutiesOf(pass) >= pass.cap);
  const reason = capped && `It reached its cap of ${capped.cap}, so there may be more`;
  return { name, status: "answered", reason, candidates };
}

function candidatesOf({ result }: Pass): number {
  return result ? result.claims.length + result.dropped.length : 0;
}

/** What answers a rule or a lead does not count against the cap. */
function dutiesOf({ result, rules, leads }: Pass): number {
  const isDuty = ({ rule, lead }: AnchoredClaim): boolean =>
    rules.some(({ id }) => id === rule) || leads.some(({ id }) => id === lead);
  return result?.claims.filter(isDuty).length ?? 0;
}

type Rows = Pick<Report, "files" | "rules" | "leads">;

/** Everything that keeps a review from being complete. An empty list is the only way to pass. */
export function problemsOf(snapshot: Snapshot, results: StageResults, rows: Rows): Problem[] {
  const { passes, advice } = results;
  const crashed = snapshot.checks.filter(({ status }) => status === "error");
  const problems = [
    ...crashed.map(({ id, detail }) => ({
      task: id,
      message: detail ?? "The check did not finish",
    })),
    ...passes.flatMap(({ name, failure }) => (failure ? [{ task: name, message: failure }] : [])),
    ...passes.flatMap((pass) => unplacedBlockers(snapshot, pass)),
    ...results.problems,
    ...(advice.failure ? [{ task: "advisor", message: advice.failure }] : []),
    ...(snapshot.settings.model ? omissions(rows) : []),
  ];
  return uniqueBy(problems, (problem) => JSON.stringify(problem));
}

/** No verifier can judge a claim that has no place, so one that would block leaves the run open. */
export function unplacedBlockers({ settings }: Snapshot, { name, rules, result }: Pass): Problem[] {
  return (result?.dropped ?? []).flatMap(({ file, line, summary, reason, claimed }) => {
    if (!claimed) return [];
    const rule = rules.find(({ id }) => id === claimed.rule);
    if (!blocks({ verdict: "confirmed", severity: claimed.severity, rule }, settings.failOn)) {
      return [];
    }
    const message =
      `A claim that would block could not be checked: "${summary}" at ${file}:${line}. ` +
      `${reason}. Read that code, or review again`;
    return [{ task: name, message }];
  });
}

function omissions({ files, rules, leads }: Rows): Problem[] {
  const unreadFiles = files
    .filter(({ status }) => status === "skipped" || status === "unread")
    .map(({ path }) => path);
  const openRules = rules
    .filter(({ verdict }) => verdict === "skipped" || verdict === "unanswered")
    .map(({ id }) => id);
  const openLeads = leads.filter(({ verdict }) => verdict === "unanswered").map(({ id }) => id);
  return [
    ...omission("file", "not fully read", unreadFiles),
    ...omission("rule", "not answered", openRules),
    ...omission("lead", "not answered", openLeads),
  ];
}

function omission(noun: string, what: string, names: string[]): Problem[] {
  if (names.length === 0) return [];
  return [{ message: `${count(names.length, noun)} ${what}: ${listSome(names)}` }];
}
