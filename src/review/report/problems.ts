// Lists the problems that make a review incomplete.
import type { Problem, Report } from "../../core/report.js";
import type { Snapshot } from "../../core/snapshot.js";
import { uniqueBy } from "../../support/lists.js";
import { count, listSome } from "../../support/text.js";
import type { Pass } from "../find/pass.js";
import type { StageResults } from "../stage-results.js";
import { blocks } from "./gate.js";

type Rows = Pick<Report, "files" | "rules" | "leads">;

/** Everything that makes a review incomplete. A review is complete only if this list is empty. */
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

/**
 * A claim whose code was not found cannot be verified. If it would block, the review is incomplete.
 */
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
