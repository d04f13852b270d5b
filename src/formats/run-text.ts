// The wording that all formats share for a run as a whole. The text is not escaped yet.
import type { Finding } from "../core/finding.js";
import { isShownAsResolved } from "../core/finding-status.js";
import type { FileRow, Report } from "../core/report.js";
import type { Usage } from "../core/usage.js";
import { groupBy, unique } from "../support/lists.js";
import { count, listSome, withCommas } from "../support/text.js";
import { DROP_REASON_LABELS, openFindings, withReason } from "./finding-text.js";

/** The overall result, which picks a report's colour and icon. Only `clear` may be green. */
export type Tone = "blocked" | "partial" | "open" | "clear" | "empty";

export const NO_MODEL = "No model read this change: add --model, or use the agent skill.";

export function lacksModel({ status, model }: Report): boolean {
  return status === "checks-only" || (status === "incomplete" && model === undefined);
}

export function toneOf(report: Report): Tone {
  if (report.blockers > 0) return "blocked";
  if (report.loop?.ending === "stopped" || warnings(report).length > 0) return "partial";
  if (report.status === "empty") return "empty";
  if (report.status !== "complete") return "partial";
  return openFindings(report.findings).length > 0 ? "open" : "clear";
}

export function headline(report: Report): string {
  const found = report.findings.length > 0 ? findingsPhrase(report) : undefined;
  switch (report.status) {
    case "empty":
      return "Nothing to review";
    case "incomplete":
      return `Incomplete review: ${found ?? "this is not a pass"}`;
    case "checks-only":
      return `Checks only: ${found ?? "no fault proved"}${leadsPhrase(report)}`;
    case "complete":
      return found ?? "No findings";
  }
}

function findingsPhrase({ findings, blockers }: Report): string {
  const closed = findings.filter(isShownAsResolved).length;
  const total = count(findings.length, "finding");
  if (closed === findings.length) return `${total}, none open`;
  const blocking = `${blockers || "none"} blocking`;
  return closed > 0 ? `${total}, ${closed} closed, ${blocking}` : `${total}, ${blocking}`;
}

function leadsPhrase({ leads }: Report): string {
  const unjudged = leads.filter(({ verdict }) => verdict === "unjudged").length;
  return unjudged > 0 ? `, ${count(unjudged, "lead")} to judge` : "";
}

/**
 * The reasons why the result cannot be relied on. A problem that several tasks share is listed
 * once.
 */
export function warnings({ problems, gate }: Report): string[] {
  const sentences = [...groupBy(problems, ({ message }) => message)].map(([message, group]) => {
    const tasks = group.flatMap(({ task }) => task ?? []);
    return tasks.length > 0 ? `${message} (${listSome(tasks, 2)})` : message;
  });
  if (gate.exclusionsBroken) sentences.push("The exclusion list is broken, so none of it applied.");
  if (gate.publishFailed) sentences.push("Publishing failed.");
  return sentences;
}

/** Counts equal words, as in "2 refuted, 1 misquoted". */
export function tally(words: string[]): string {
  const groups = [...groupBy(words, (word) => word)];
  return groups.map(([word, group]) => count(group.length, word, word)).join(", ");
}

export function wasRead({ status }: FileRow): boolean {
  return status === "reviewed" || status === "checked";
}

function filesSentence(report: Report): string {
  const { files, scope } = report;
  const verb = lacksModel(report) ? "checked" : "reviewed";
  const done = files.filter(({ status }) => status === verb);
  const carried = done.filter((file) => file.carried).map(() => "carried over");
  const others = files.filter(({ status }) => status !== verb).map(({ status }) => status);
  const rest = tally([...carried, ...others, ...scope.leftOut.map(() => "outside --path")]);
  const main = `${withCommas(done.length)} of ${count(files.length, "file")} ${verb}`;
  return rest ? `${main} (${rest})` : main;
}

function funnelSentence({ candidates, merged, dropped, findings }: Report): string {
  const lost = [
    merged > 0 ? `${merged} merged` : "",
    tally(dropped.map(({ by }) => DROP_REASON_LABELS[by])),
  ].filter(Boolean);
  const main = `${count(candidates, "candidate")} → ${count(findings.length, "finding")}`;
  return lost.length > 0 ? `${main} (${lost.join(", ")})` : main;
}

const CENT = 0.01;

function compact(amount: number): string {
  return amount.toLocaleString("en-US", { notation: "compact" });
}

export function price({ costUsd }: Usage): string {
  if (costUsd === null) return "unknown";
  return costUsd > 0 && costUsd < CENT ? "under $0.01" : `$${costUsd.toFixed(2)}`;
}

function costSentence({ model, usage }: Report): string {
  if (model === "host") return "not counted (the host agent answered the tasks)";
  const reused = usage.reusedTasks > 0 ? `${count(usage.reusedTasks, "answer")} reused` : "";
  if (usage.requests === 0) return `none (${reused || "no model was called"})`;
  const cached = usage.cachedTokens > 0 ? ` (${compact(usage.cachedTokens)} cached)` : "";
  const tokens = `${compact(usage.inputTokens)} tokens in${cached}, ${compact(usage.outputTokens)} out`;
  const isCounted = usage.inputTokens + usage.outputTokens > 0;
  const parts = [price(usage), count(usage.requests, "request"), isCounted ? tokens : "", reused];
  return parts.filter(Boolean).join(" · ");
}

function debtSentence({ debt }: Report): string | undefined {
  if (!debt) return undefined;
  const parts = Object.entries(debt.byDimension).map(([name, points]) => `${name} ${points}`);
  return `${debt.score} of 100, ${debt.band}${parts.length > 0 ? ` (${parts.join(", ")})` : ""}`;
}

function loopSentence({ loop }: Report): string | undefined {
  return loop && `${loop.ending} after ${count(loop.rounds, "round")}: ${loop.reason}`;
}

/** The mode describes what the finders read, so it is left out when no model ran. */
function rereviewSentence({ rereview, model }: Report): string | undefined {
  if (!rereview || model === undefined) return undefined;
  return `${rereview.mode} re-review after ${rereview.earlierRun}: ${rereview.reason}`;
}

function rulesSentence({ rules }: Report): string | undefined {
  if (rules.length === 0) return undefined;
  return `${rules.length} loaded (${tally(rules.map(({ verdict }) => verdict))})`;
}

/** This check runs only on request, so its absence matters only if a dependency has changed. */
const ADVISORY_CHECK = "DEP-05";

function advisoriesSentence({ checks, map }: Report): string | undefined {
  const isOff = checks.some(({ id, status }) => id === ADVISORY_CHECK && status === "not-run");
  const names = map.dependencies.items
    .filter(({ change }) => change === "added" || change === "bumped")
    .map(({ name }) => name);
  if (!isOff || names.length === 0) return undefined;
  return `advisories not looked up for ${listSome(unique(names))}: add --advisories to ask OSV`;
}

function checksSentence(report: Report): string | undefined {
  const notRun = report.checks.filter(
    ({ id, status }) => status === "not-run" && id !== ADVISORY_CHECK,
  );
  const byReason = [...groupBy(notRun, ({ detail }) => detail)].map(([detail, group]) =>
    withReason(`${listSome(group.map(({ id }) => id))} not run`, detail),
  );
  return [...byReason, advisoriesSentence(report)].filter(Boolean).join("; ");
}

export type Fact = [label: string, value: string];

/** Keeps the facts that have a value. */
export function factsOf(rows: [string, string | undefined][]): Fact[] {
  return rows.flatMap(([label, value]): Fact[] => (value ? [[label, value]] : []));
}

/** The statistics of a run, as labelled lines. */
export function runFacts(report: Report): Fact[] {
  if (report.status === "empty") {
    const hasFiles = report.files.length + report.scope.leftOut.length > 0;
    return hasFiles ? [["Files", filesSentence(report)]] : [];
  }
  return factsOf([
    ["Files", filesSentence(report)],
    ["Level", report.levelReason],
    ["Rules", rulesSentence(report)],
    ["Checks", checksSentence(report)],
    ["Tests", report.tests],
    ["Found", funnelSentence(report)],
    ["Mode", rereviewSentence(report)],
    ["Loop", loopSentence(report)],
    ["Debt", debtSentence(report)],
    ["Cost", costSentence(report)],
  ]);
}

/** The parts of a report's header: what was reviewed, by which model and at which level. */
export function headerParts({ scope, model, level }: Report): string[] {
  return model === undefined ? [scope.description] : [scope.description, model, `level ${level}`];
}

/** The most useful next step for the user, with commands between backticks. */
export function suggestNextStep(report: Report): string {
  if (report.status === "empty") return "name a scope, such as `--commit HEAD` or `--base main`";
  if (report.status === "incomplete") return nextStepForIncompleteRun(report);
  const open = openFindings(report.findings);
  const parked = open.find(({ outcome, triage }) => outcome === "parked" && !triage);
  if (parked) {
    const resumeHint = report.loop ? `; \`${resumeCommand(report)}\` then goes on` : "";
    return `decide on ${parked.id}, and record it with \`inquest triage ${parked.id}\`${resumeHint}`;
  }
  if (report.loop && report.loop.ending !== "green" && !open.some(isBlockerLeftByFixer)) {
    return `read the edits with \`git diff\`; \`${resumeCommand(report)}\` goes on`;
  }
  const first = open.find(({ blocking, triage }) => blocking || !triage);
  if (first) return nextStepForFinding(first, report);
  if (report.findings.some(({ outcome }) => outcome === "fixed")) {
    return "read the edits with `git diff`; `inquest undo` takes them back";
  }
  if (lacksModel(report)) return "run again with `--model <provider>:<id>`";
  if (report.dropped.length > 0) {
    return "nothing to fix; `inquest show --all` lists what was dropped";
  }
  return "nothing to fix";
}

function nextStepForIncompleteRun(report: Report): string {
  // Resuming repeats failed model tasks but not failed checks, so it helps only with the former.
  const isCheck = (name: string): boolean => report.checks.some(({ id }) => id === name);
  const hasFailedTask = report.problems.some(({ task }) => task !== undefined && !isCheck(task));
  if (!hasFailedTask) return "remove the cause above, and review again";
  if (report.model === "host") return `\`${resumeCommand(report)}\` opens the failed tasks again`;
  return "run again with `--resume`, which pays only for what is missing";
}

function resumeCommand({ model }: Report): string {
  return model === "host" ? "inquest host start --resume" : "inquest --resume";
}

/** Whether the fixer left a blocker unchanged. Resuming the loop would not retry it. */
function isBlockerLeftByFixer({ blocking, outcome }: Finding): boolean {
  return blocking && outcome === "no-change-needed";
}

function nextStepForFinding(finding: Finding, report: Report): string {
  const { id, outcome, proof, triage, parkedFix } = finding;
  const isRouted = triage?.decision === "route-code" || triage?.decision === "route-spec";
  if (isRouted && (!outcome || outcome === "parked") && !parkedFix) {
    return `\`inquest fix ${id}\` acts on your decision`;
  }
  const dismiss = `\`inquest triage ${id} --dismiss <reason>\``;
  // `inquest fix` needs a stored patch or a model that it can call. A finding with an outcome has
  // already been through it.
  const hasModel = !lacksModel(report) && report.model !== "host";
  const canFix = (hasModel || proof?.edits !== undefined) && !outcome;
  return canFix ? `\`inquest fix ${id}\`, or ${dismiss}` : `fix ${id}, or ${dismiss}`;
}
