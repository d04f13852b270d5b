// The sections of the full report that say what to fix, in what order, and what to decide.
import type { Finding, Place } from "../../core/finding.js";
import type { Report } from "../../core/report.js";
import { groupBy } from "../../support/lists.js";
import { count } from "../../support/text.js";
import { choices, dayOf, openFindings } from "../finding-text.js";
import {
  at,
  type Block,
  code,
  type DocumentSection,
  type Line,
  list,
  paragraph,
  quotation,
  series,
  table,
  under,
} from "./blocks.js";

export function fixPlanSections(report: Report): DocumentSection[] {
  const open = openFindings(report.findings);
  const due = open.filter((finding) => finding.blocking || !isPostponed(finding));
  return [
    { title: "Skipped findings", blocks: skippedBlocks(open.filter(isPostponed)) },
    { title: "Fixed since the last review", blocks: fixedBlocks(report) },
    { title: "Safe fixes", blocks: safeBlocks(due.filter(({ safe }) => safe)) },
    { title: "Fixes that need a decision", blocks: list(due.filter(({ safe }) => !safe).map(fix)) },
    { title: "Fix order", blocks: orderBlocks(due) },
    { title: "Patterns likely to recur", blocks: patternBlocks(report) },
    { title: "Open decisions", blocks: open.flatMap(decisionBlocks) },
    { title: "Second opinion", blocks: advisorBlocks(report) },
    { title: "Follow-ups", blocks: followUpBlocks(report) },
  ];
}

function isPostponed({ outcome, triage }: Finding): boolean {
  return outcome === "skipped" || triage?.decision === "skip" || triage?.decision === "queue";
}

function skippedBlocks(skipped: Finding[]): Block[] {
  const rows = skipped.map((finding) => [
    finding.id,
    finding.summary,
    finding.triage?.reason ?? finding.outcomeReason,
    whenToRevisit(finding),
  ]);
  return table(["Id", "Finding", "Why", "Revisit"], rows);
}

function whenToRevisit({ blocking, triage, symbol, file }: Finding): Line {
  if (blocking) return "before merging, as it still blocks";
  if (triage?.decision === "queue") return "with the next batch of fixes";
  return ["when ", code(symbol ?? file), " next changes"];
}

function fixedBlocks({ rereview }: Report): Block[] {
  const rows = (rereview?.fixed ?? []).map((row) => [at(row), row.summary, row.reason]);
  return table(["Place", "Finding", "Why it counts as fixed"], rows);
}

function fix(finding: Finding): Line {
  return [{ label: finding.id }, ` ${finding.fix} (`, at(finding), ")"];
}

function safeBlocks(safe: Finding[]): Block[] {
  if (safe.length === 0) return [];
  return [
    ...paragraph("These change no logic. `inquest fix --safe` applies them."),
    ...list(safe.map(fix)),
  ];
}

/**
 * Blockers come first, then the rest by rank. Each group is listed by file, so that a file need be
 * opened only once.
 */
function orderBlocks(due: Finding[]): Block[] {
  const steps = [true, false].flatMap((blocking) => {
    const tier = due.filter((finding) => finding.blocking === blocking);
    return [...groupBy(tier, ({ file }) => file)].map(([file, group]): Line => {
      const ids = group.map(({ id }) => id).join(", ");
      return [`${ids} in `, code(file), blocking ? " (blocking)" : ""];
    });
  });
  return steps.length > 1 ? list(steps, { ordered: true }) : [];
}

const MAX_PLACES = 10;

/** Lists each slug that occurs in more than one place. Dismissed findings do not count. */
function patternBlocks({ findings, checks }: Report): Block[] {
  // A check uses `also` for further matches, which count as occurrences. A model uses it for other
  // places that the same bug involves, which do not.
  const occurrences = (finding: Finding): Place[] =>
    checks.some(({ id }) => id === finding.source) ? [finding, ...finding.also] : [finding];
  const real = findings.filter((finding) => finding.triage?.decision !== "dismiss");
  const rows = [...groupBy(real, ({ slug }) => slug)].flatMap(([slug, group]) => {
    const places = group.flatMap(occurrences);
    if (places.length < 2) return [];
    const where = series(places.slice(0, MAX_PLACES).map(at), places.length - MAX_PLACES);
    return [[slug, group.map(({ id }) => id).join(", "), count(places.length, "place"), where]];
  });
  return table(["Pattern", "Findings", "Seen in", "Where"], rows);
}

function decisionBlocks(finding: Finding): Block[] {
  if (choices(finding).length === 0) return [];
  return under(`${finding.id}: ${finding.summary}`, [
    ...paragraph(finding.outcomeReason),
    ...list(choices(finding), { ordered: true }),
  ]);
}

function advisorBlocks({ advisor }: Report): Block[] {
  if (!advisor) return [];
  return [
    ...paragraph(["From ", code(advisor.model), ". It binds nothing."]),
    ...quotation(advisor.opinion),
  ];
}

function followUpBlocks({ followUps = [] }: Report): Block[] {
  return followUps.flatMap(({ date, question, reply, findings }) =>
    under(`${dayOf(date)}: ${question}`, [
      ...quotation(reply),
      ...paragraph(findings.length > 0 ? `Added ${findings.join(", ")}.` : "Added no finding."),
    ]),
  );
}
