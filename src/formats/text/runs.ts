// Renders the list of stored runs for a terminal.
import type { Report } from "../../core/report.js";
import { count } from "../../support/text.js";
import { headline } from "../run-text.js";
import { createPage, dotted, hanging, type Page, type Piece, plain } from "./layout.js";
import { markOf } from "./report.js";

export interface RunSummary {
  id: string;
  date: string;
  scope?: string;
  model?: string;
  /** Absent until the run has ended. */
  report?: Report;
}

const MINUTES_IN = { day: 24 * 60, hour: 60, minute: 1 };

export function renderRuns(
  runs: RunSummary[],
  view: { color: boolean; width?: number; minutesSince: (date: string) => number },
): string {
  const page = createPage(view.color, view.width);
  return `${runs.flatMap((run) => runLines(page, run, ageOf(view.minutesSince(run.date)))).join("\n")}\n`;
}

function runLines(page: Page, { id, scope, model, report }: RunSummary, age: string): string[] {
  const [mark, colour]: Piece = report ? markOf(page, report) : ["… ", plain];
  const about = [age, scope, model].filter((part) => part !== undefined);
  const prefix: Piece[] = [
    [`${id}  `, page.ink.bold],
    [mark, colour],
  ];
  return [
    ...hanging(page, prefix, report ? headline(report) : "Not ended", colour),
    ...dotted(
      page,
      about.map((part) => [part, page.ink.dim]),
    ),
  ];
}

function ageOf(minutes: number): string {
  const [unit, size] = Object.entries(MINUTES_IN).find(([, size]) => minutes >= size) ?? [];
  return unit && size ? `${count(Math.floor(minutes / size), unit)} ago` : "just now";
}
