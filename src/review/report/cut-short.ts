// Says which tasks had to answer before they had finished reading, and why.
import type { Report } from "../../core/report.js";
import type { Answers, ReadingLimit } from "../../core/task.js";
import { compareText, groupBy } from "../../support/lists.js";
import { count } from "../../support/text.js";

const CAUSES: Record<ReadingLimit, string> = {
  budget: "by the budget. Raise it and review again with --full to let them read on",
  window: "by the model's context window",
  rounds: "by the limit on rounds of tool calls",
};

export function isCutShortByBudget({ notes }: Report): boolean {
  return notes.some((note) => note.includes(CAUSES.budget));
}

export function cutShortNotes(answers: Answers): string[] {
  return Object.entries(CAUSES).flatMap(([limit, cause]) => {
    const cut = [...answers.values()].filter(({ cutShort }) => cutShort === limit);
    const tasks = [...groupBy(cut, ({ role }) => role)]
      .sort(([a], [b]) => compareText(a, b))
      .map(([role, { length }]) => count(length, role));
    if (tasks.length === 0) return [];
    return [`Reading beyond the brief was cut short for ${tasks.join(" and ")} ${cause}.`];
  });
}
