// Tests the verifier alone: claims whose truth is known take the place of the finder's answer.

import { readFileSync } from "node:fs";
import { join } from "node:path";

const ANSWER_FOR = "Answer for: ";

/** Answers a finder's task with the claims, and leaves every other task to an agent. */
export function plantClaims(folder, claims) {
  return (task) => {
    if (task.role !== "finder") return undefined;
    const lastLine = readFileSync(task.brief, "utf8").trimEnd().split("\n").at(-1);
    const { files, rules, leads } = JSON.parse(lastLine.slice(ANSWER_FOR.length));
    return {
      fileCoverage: files.map((path) => ({ path, verdict: "reviewed" })),
      ruleCoverage: rules.map((id) => ({ id, verdict: "not-applicable" })),
      leads: leads.map((id) => ({ id, verdict: "dismissed", reason: "Not under test" })),
      findings: claims.map((claim, index) => findingOf(folder, claim, index)),
    };
  };
}

/** All claims get the same severity and confidence, so that nothing but their words tells. */
function findingOf(folder, { file, line, summary, impact }, index) {
  return {
    file,
    line,
    quote: readFileSync(join(folder, file), "utf8").split("\n")[line - 1],
    summary,
    impact,
    why: summary,
    fix: "Not under test",
    intent: "intent-unverified",
    severity: "high",
    category: "correctness",
    slug: `claim-${index + 1}`,
    confidence: 8,
  };
}

export function printVerdicts(results) {
  const rows = results.flatMap(({ case: { id }, claims, report }) =>
    claims.map((claim) => ({ id, true: claim.true, fate: fateOf(claim, report) })),
  );
  console.table(rows);
  for (const truth of [false, true]) {
    const group = rows.filter((row) => row.true === truth);
    const refuted = group.filter(({ fate }) => fate === "dropped by verifier");
    console.log(`Refuted ${refuted.length} of ${group.length} ${truth} claims.`);
  }
}

function fateOf({ file, line }, report) {
  const isIt = (item) => item.file === file && item.line === line;
  const dropped = report.dropped.find(isIt);
  if (dropped) return `dropped by ${dropped.by}`;
  return report.findings.find(isIt)?.verdict ?? "merged";
}
