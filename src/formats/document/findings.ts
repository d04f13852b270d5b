// The sections of the full report that describe the findings.
import type { Finding } from "../../core/finding.js";
import type { Report } from "../../core/report.js";
import { isAtLeast, SEVERITIES } from "../../core/vocabulary.js";
import { count } from "../../support/text.js";
import { findingDetails } from "../finding-details.js";
import { frameLines, outcomeSentence, statusLabels, triageSentence } from "../finding-text.js";
import { tally } from "../run-text.js";
import {
  at,
  type Block,
  type DocumentSection,
  labelledList,
  type Line,
  listing,
  paragraph,
  series,
  table,
  under,
} from "./blocks.js";

/** Findings in full under their severity, and the minor ones in a table. */
export function findingSections({ findings }: Report): DocumentSection[] {
  const minor = findings.filter(isMinor);
  const major = findings.filter((finding) => !isMinor(finding));
  return [
    ...SEVERITIES.map((severity) => ({
      title: `Severity: ${severity}`,
      blocks: major.filter((finding) => finding.severity === severity).flatMap(findingBlocks),
    })),
    { title: "Minor findings", blocks: minorBlocks(minor) },
  ];
}

function isMinor({ severity, blocking, proof }: Finding): boolean {
  return !isAtLeast(severity, "medium") && !blocking && !proof;
}

function minorBlocks(minor: Finding[]): Block[] {
  if (minor.length === 0) return [];
  const categories = tally(minor.map(({ category }) => category));
  const rows = minor.map((finding) => [
    finding.id,
    series([finding, ...finding.also].map(at)),
    finding.summary,
    finding.fix,
    [finding.severity, ...statusLabels(finding)].join(", "),
    outcomeSentence(finding) ?? triageSentence(finding),
  ]);
  return [
    ...paragraph(`${count(minor.length, "finding")}: ${categories}.`),
    ...table(["Id", "Place", "Finding", "Fix", "State", "Decision"], rows),
  ];
}

function findingBlocks(finding: Finding): Block[] {
  const tags = [...statusLabels(finding), finding.category];
  if (finding.blocking) tags.unshift("blocking");
  return under(`${finding.id}: ${finding.summary}`, [
    ...paragraph([at(finding), ` · ${tags.join(" · ")}`]),
    ...frameBlocks(finding),
    ...essentialBlocks(finding),
    ...evidenceBlocks(finding),
  ]);
}

function frameBlocks(finding: Finding): Block[] {
  const lines = frameLines(finding);
  const digits = String(lines.at(-1)?.line).length;
  const rows = lines.map(({ line, text, quoted }) =>
    `${quoted ? ">" : " "} ${String(line).padStart(digits)} | ${text}`.trimEnd(),
  );
  return listing(rows.join("\n"), "text");
}

/** What a reader needs in order to act on a finding. */
export function essentialBlocks(finding: Finding): Block[] {
  return [
    ...labelledList(findingDetails(finding, "document")),
    ...captioned("Suggested replacement:", listing(finding.suggestion)),
    ...captioned("The parked fix:", listing(finding.parkedFix?.patch, "diff")),
  ];
}

/** What a reader needs in order to check a finding. */
export function evidenceBlocks(finding: Finding): Block[] {
  const { proof } = finding;
  const evidence = labelledList([
    ...findingDetails(finding, "evidence"),
    ...finding.notes.map((note): [string, Line] => ["Note", note]),
  ]);
  return [
    ...captioned("How it was established:", evidence),
    ...captioned("The test:", listing(proof?.test)),
    ...captioned(
      proof?.patch ? "Its output before the fix:" : "Its output:",
      listing(proof?.output, "text"),
    ),
    ...captioned("The fix:", listing(proof?.patch, "diff")),
  ];
}

function captioned(caption: string, blocks: Block[]): Block[] {
  return blocks.length > 0 ? [...paragraph(caption), ...blocks] : [];
}
