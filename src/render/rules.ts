import { groupBy } from "../core/lists.js";
import type { RuleSelection, SelectedRule } from "../core/rule-selection.js";
import type { SettingFault } from "../core/rulebook.js";
import { count, truncate } from "../core/text.js";
import { revealOnOneLine } from "./escape.js";

const LINE_WIDTH = 100;

/** The selected rules under their causes, one line each, and then what they cost. */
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

export function renderFaults(faults: SettingFault[]): string {
  const lines = faults.map(({ file, line, message }) => `${file}:${line}: ${message}`);
  return page([lines, [faults.length > 0 ? `${count(faults.length, "fault")}.` : "No faults."]]);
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
  const cost = `${tokens.selected.toLocaleString("en-US")} of ${count(tokens.all, "token")}`;
  return `Selected ${selected.length} of ${count(total, "rule")}, about ${cost}.`;
}
