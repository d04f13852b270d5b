import type { Report } from "../../core/report.js";
import { count, listSome } from "../../core/text.js";
import { CODE_SPAN, disarmCommands } from "../escape.js";
import { openFindings } from "../finding-words.js";
import { nextStep } from "../next-step.js";
import {
  headline,
  lacksModel,
  NO_MODEL,
  runFacts,
  subject,
  type Tone,
  toneOf,
  warnings,
} from "../run-words.js";
import { asides } from "./asides.js";
import { findingLines } from "./finding.js";
import {
  createPage,
  dotted,
  hanging,
  INDENT,
  labelled,
  type Page,
  type Piece,
  plain,
} from "./page.js";

interface TextView {
  /** Adds held and dropped findings and the gaps, and shortens no list or code frame. */
  all?: boolean;
  color?: boolean;
  /** Fixing follows, so the account of the run and the next step wait for the final report. */
  interim?: boolean;
  width?: number;
}

/** With more open findings, the lines around each quote would push the first off the screen. */
const MOST_WITH_CONTEXT = 2;
const MOST_WARNINGS = 5;
const NO_BREAK_SPACE = "\u00a0";

/** The verdict comes last, since that is the part that stays on the screen. */
export function renderText(report: Report, view: TextView): string {
  const page = createPage(view.color ?? false, view.width);
  const all = view.all ?? false;
  const shown = report.findings.filter(
    ({ held, outcome, triage }) => all || !held || outcome || triage,
  );
  const context = all || openFindings(shown).length <= MOST_WITH_CONTEXT ? 1 : 0;
  const blocks = [
    heading(page, report),
    ...shown.map((finding) => findingLines(page, finding, context)),
    heldNotice(page, report.findings.length - shown.length),
    ...asides(page, report, all),
    [...verdict(page, report, all), ...(view.interim ? [] : account(page, report))],
  ];
  const paragraphs = blocks.filter((lines) => lines.length > 0).map((lines) => lines.join("\n"));
  return `${disarmCommands(paragraphs.join("\n\n"))}\n`;
}

function heading(page: Page, report: Report): string[] {
  const { bold, dim } = page.ink;
  const about = subject(report).map((part): Piece => [part, plain]);
  return [
    ...dotted(page, [["Inquest", bold], ...about], ""),
    ...report.notes.flatMap((note) => hanging(page, [[`${INDENT}- `, dim]], note, dim)),
  ];
}

function heldNotice(page: Page, held: number): string[] {
  if (held === 0) return [];
  const notice = `${count(held, "more finding")} of lower rank: inquest show --all`;
  return hanging(page, [], notice, page.ink.dim);
}

function verdict(page: Page, report: Report, all: boolean): string[] {
  const { bold, red, yellow, green } = page.ink;
  const marks: Record<Tone, Piece> = {
    blocked: ["✗ ", red],
    partial: ["! ", yellow],
    open: ["● ", yellow],
    clear: ["✓ ", green],
    empty: ["○ ", plain],
  };
  const [mark, colour] = marks[toneOf(report)];
  const problems = warnings(report);
  const shown = all ? problems : problems.slice(0, MOST_WARNINGS);
  const rest = problems.length - shown.length;
  if (rest > 0) shown.push(`and ${rest} more: inquest show --all`);
  return [
    ...hanging(page, [[mark, colour]], headline(report), (text) => bold(colour(text))),
    ...(lacksModel(report) ? hanging(page, [[INDENT, plain]], NO_MODEL, yellow) : []),
    ...shown.flatMap((problem) => labelled(page, "Problem", problem, yellow)),
  ];
}

function account(page: Page, report: Report): string[] {
  return [
    ...runFacts(report).flatMap(([label, text]) => labelled(page, label, text)),
    ...unparsedLines(page, report),
    ...nextLines(page, report),
    ...(report.learning ? labelled(page, "Learn", report.learning) : []),
  ];
}

function unparsedLines(page: Page, { map }: Report): string[] {
  const paths = map.files.filter(({ unparsed }) => unparsed).map(({ path }) => path);
  if (paths.length === 0) return [];
  return labelled(page, "Syntax", `not parsed, only read as text: ${listSome(paths)}`);
}

/** A command stays on one line, so that it can be copied. */
function nextLines(page: Page, report: Report): string[] {
  const glued = nextStep(report).replace(new RegExp(CODE_SPAN, "g"), (command) =>
    command.slice(1, -1).replaceAll(" ", NO_BREAK_SPACE),
  );
  return labelled(page, "Next", glued, (line) =>
    page.ink.bold(line.replaceAll(NO_BREAK_SPACE, " ")),
  );
}
