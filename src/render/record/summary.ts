import type { Report } from "../../core/report.js";
import { nextStep } from "../next-step.js";
import { lacksModel, NO_MODEL, runFacts, warnings } from "../run-words.js";
import { type Block, labelledList, list, paragraph } from "./blocks.js";

/** Why the result cannot be relied on as it stands, if it cannot. */
export function warningBlocks(report: Report): Block[] {
  return [...paragraph(lacksModel(report) ? NO_MODEL : undefined), ...list(warnings(report))];
}

export function summaryBlocks(report: Report): Block[] {
  return labelledList([
    ...runFacts(report),
    ...report.notes.map((note): [string, string] => ["Note", note]),
    ["Next", nextStep(report)],
  ]);
}
