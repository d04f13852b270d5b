import { uniqueBy } from "../../core/lists.js";
import type { Problem, Report } from "../../core/report.js";
import type { Snapshot } from "../../core/snapshot.js";
import { count, listSome } from "../../core/text.js";
import type { Proceedings } from "../proceedings.js";

type Rows = Pick<Report, "files" | "rules" | "leads">;

/** Everything that keeps a review from being complete. An empty list is the only way to pass. */
export function problemsOf(snapshot: Snapshot, proceedings: Proceedings, rows: Rows): Problem[] {
  const { passes, advice } = proceedings;
  const problems = [
    ...snapshot.checks
      .filter(({ status }) => status === "error")
      .map(({ id, detail }) => ({ task: id, message: detail ?? "The check did not finish" })),
    ...passes.flatMap(({ name, failure }) => (failure ? [{ task: name, message: failure }] : [])),
    ...proceedings.problems,
    ...(advice.failure ? [{ task: "advisor", message: advice.failure }] : []),
    ...(snapshot.settings.model ? omissions(rows) : []),
  ];
  return uniqueBy(problems, (problem) => JSON.stringify(problem));
}

function omissions({ files, rules, leads }: Rows): Problem[] {
  const unread = files.filter(({ status }) => status === "skipped" || status === "unread");
  const openRules = rules.filter(
    ({ verdict }) => verdict === "skipped" || verdict === "unanswered",
  );
  const openLeads = leads.filter(({ verdict }) => verdict === "unanswered");
  return [
    ...omission(
      "file",
      "not fully read",
      unread.map(({ path }) => path),
    ),
    ...omission(
      "rule",
      "not answered",
      openRules.map(({ id }) => id),
    ),
    ...omission(
      "lead",
      "not answered",
      openLeads.map(({ id }) => id),
    ),
  ];
}

function omission(noun: string, what: string, names: string[]): Problem[] {
  return names.length > 0
    ? [{ message: `${count(names.length, noun)} ${what}: ${listSome(names)}` }]
    : [];
}
