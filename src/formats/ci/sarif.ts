// Renders a report as SARIF 2.1.0, for GitHub code scanning and similar services.
import type { FilePatch } from "../../core/change.js";
import type { Report } from "../../core/report.js";
import { SEVERITIES, type Severity } from "../../core/vocabulary.js";
import { groupBy, unique } from "../../support/lists.js";
import { renderJson, reveal } from "../escape.js";
import { lacksModel, NO_MODEL, warnings } from "../run-text.js";
import { type Annotation, annotationsOf, describe } from "./annotations.js";

const SCHEMA =
  "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/**
 * GitHub discards results beyond this number, so we cut the list ourselves and keep the highest
 * ranked.
 */
const MAX_RESULTS = 5000;
const MAX_RELATED = 100;

const LEVELS: Record<Severity, string> = {
  critical: "error",
  high: "error",
  medium: "warning",
  low: "note",
  info: "note",
};

/** Each score lies in the range that GitHub labels with the same severity. */
const SECURITY_SCORES: Record<Severity, string> = {
  critical: "9.5",
  high: "8.0",
  medium: "5.5",
  low: "2.0",
  info: "0.1",
};

export function renderSarif(report: Report, patches: FilePatch[], version: string): string {
  const all = annotationsOf(report, patches);
  const kept = all.slice(0, MAX_RESULTS);
  const rules = [...groupBy(kept, ruleId)].map(([id, group]) => ruleOf(id, group, report));
  const run = {
    tool: { driver: { name: "Inquest", version, rules } },
    invocations: [invocationOf(report, all.length)],
    results: kept.map(resultOf),
    properties: { run: report.run, status: report.status, level: report.level },
  };
  return renderJson({ $schema: SCHEMA, version: "2.1.0", runs: [run] });
}

/** GitHub reads a security severity from the rule, so each severity needs a rule of its own. */
function ruleId({ rule, finding }: Annotation): string {
  return rule === "security" ? `security/${finding.severity}` : rule;
}

function ruleOf(id: string, group: Annotation[], report: Report): object {
  const findings = group.map(({ finding }) => finding);
  const worst = SEVERITIES.find((level) => findings.some(({ severity }) => severity === level));
  const tags = unique(findings.map(({ category }) => category));
  const title = report.checks.find((check) => check.id === id)?.title;
  const score = worst && tags.includes("security") ? SECURITY_SCORES[worst] : undefined;
  return {
    id,
    shortDescription: message(title ?? `Review finding: ${id}`),
    properties: { tags, "security-severity": score },
  };
}

/**
 * GitHub closes every alert that a successful upload lacks, so an incomplete run must say that it
 * failed, even if it has results. GitHub then leaves the alerts as they are.
 */
function invocationOf(report: Report, results: number): object {
  const cut = results - MAX_RESULTS;
  const cautions = [
    ...(lacksModel(report) ? [NO_MODEL] : []),
    ...(cut > 0 ? [`${cut} findings of lower rank are left out; the JSON report has them.`] : []),
  ];
  return {
    executionSuccessful: report.status !== "incomplete",
    exitCode: report.exitCode,
    toolExecutionNotifications: [
      ...warnings(report).map((text) => ({ level: "error", message: message(text) })),
      ...cautions.map((text) => ({ level: "warning", message: message(text) })),
    ],
  };
}

function resultOf(annotation: Annotation): object {
  const { finding, identity, path, startLine, endLine, related } = annotation;
  const { id, severity, verdict, category, slug, source, blocking } = finding;
  const relatedLocations = related.slice(0, MAX_RELATED).map((place, index) => ({
    id: index + 1,
    ...location(place.path, { startLine: place.line }),
  }));
  return {
    ruleId: ruleId(annotation),
    level: LEVELS[severity],
    message: message(describe(finding)),
    locations: [location(path, { startLine, endLine })],
    relatedLocations,
    partialFingerprints: { primaryLocationLineHash: identity },
    properties: { id, severity, verdict, category, slug, source, blocking },
  };
}

function location(path: string, region: object): object {
  // `encodeURIComponent` throws on a lone surrogate.
  const uri = path
    .replace(/\p{Cs}/gu, "\ufffd")
    .split("/")
    .map(encodeURIComponent)
    .join("/");
  return { physicalLocation: { artifactLocation: { uri, uriBaseId: "%SRCROOT%" }, region } };
}

/** Even in plain text, SARIF reads `[text](target)` as a link and `{0}` as a placeholder. */
function message(text: string): { text: string } {
  const literal = reveal(text).replace(/[\\[\]]/g, "\\$&");
  return { text: literal.replace(/[{}]/g, "$&$&") };
}
