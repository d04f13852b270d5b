// Formats the output of `inquest rules`: the selected rules, and the problems that lint found.
import type { RuleSelection, SelectedRule, SettingProblem } from "../core/rules.js";
import { revealOnOneLine } from "../formats/escape.js";
import { groupBy } from "../support/lists.js";
import { count, truncate, withCommas } from "../support/text.js";

const LINE_WIDTH = 100;

/**
 * Lists the selected rules, one to a line and grouped by why they were selected, and then their
 * size in tokens.
 */
export function renderSelection(selection: RuleSelection): string {
  const groups = [...groupBy(selection.selected, ({ because }) => because)];
  const paragraphs = [
    ...groups.map(([because, rules]) => [because, ...rules.map(ruleLine)]),
    undecidedLines(selection),
    selection.notes,
    [summary(selection)],
  ];
  return page(paragraphs);
}

export function renderSettingProblems(problems: SettingProblem[]): string {
  const lines = problems.map(({ file, line, message }) => `${file}:${line}: ${message}`);
  return page([
    lines,
    [problems.length > 0 ? `${count(problems.length, "fault")}.` : "No faults."],
  ]);
}

function page(paragraphs: string[][]): string {
  const filled = paragraphs.filter((lines) => lines.length > 0);
  return filled.map((lines) => lines.map(revealOnOneLine).join("\n")).join("\n\n");
}

function ruleLine({ id, owner, text }: SelectedRule): string {
  return truncate(`  ${id} (${owner})  ${text.replace(/\s+/g, " ")}`, LINE_WIDTH);
}

function undecidedLines({ undecided }: RuleSelection): string[] {
  if (undecided.length === 0) return [];
  const heading = "Undecided, since their triggers are in English. Name a model with --model.";
  return [heading, ...undecided.map(({ id }) => `  ${id}`)];
}

function summary({ selected, total, tokens }: RuleSelection): string {
  if (total === 0) return "No rule file bears on this change.";
  const cost = `${withCommas(tokens.selected)} of ${count(tokens.all, "token")}`;
  return `Selected ${selected.length} of ${count(total, "rule")}, about ${cost}.`;
}
