// Scores host-mode reviews, which have no grader. A match is by place.
// Whether it is also the same fault takes a reader, so its words are printed.

const SLACK_LINES = 3;

function isAtKnownBug(item, { locations = [] }) {
  return [item, ...(item.also ?? [])].some(({ file, line }) =>
    locations.some(
      (known) =>
        known.file === file && line >= known.from - SLACK_LINES && line <= known.to + SLACK_LINES,
    ),
  );
}

export function printScores(results) {
  results.forEach(printCase);
  const rows = results.map((result) => [result.case.id, rowOf(result)]);
  const total = (column) => rows.reduce((sum, [, row]) => sum + row[column], 0);
  const columns = ["at known bug", "findings", "blockers", "candidates", "merged", "tokens"];
  const all = Object.fromEntries(columns.map((column) => [column, total(column)]));
  const dropped = countByStage(results.flatMap(({ report }) => report.dropped));
  console.table(Object.fromEntries([...rows, ["all", { ...all, dropped }]]));
  console.log(`Findings per review: ${(total("findings") / rows.length).toFixed(1)}`);
}

function rowOf({ case: known, report, tokens }) {
  const isShownAtBug = (finding) => !finding.held && isAtKnownBug(finding, known);
  return {
    level: report.level,
    status: report.status,
    "at known bug": Number(report.findings.some(isShownAtBug)),
    findings: report.findings.length,
    blockers: report.blockers,
    candidates: report.candidates,
    merged: report.merged,
    dropped: countByStage(report.dropped),
    tokens,
  };
}

function countByStage(dropped) {
  const stages = [...new Set(dropped.map(({ by }) => by))];
  const count = (stage) => dropped.filter(({ by }) => by === stage).length;
  return stages.map((stage) => `${stage} ${count(stage)}`).join(", ");
}

function printCase({ case: known, report }) {
  const print = (item, fate) => {
    const mark = isAtKnownBug(item, known) ? "*" : " ";
    console.log(`  ${mark} ${fate} ${item.file}:${item.line} ${item.summary}`);
  };
  console.log(`${known.id}: ${known.fix ? `fixed by ${known.fix}` : "no known bug"}`);
  for (const finding of report.findings) {
    const { id, severity, verdict, held, source } = finding;
    print(finding, `${id} ${severity} ${verdict}${held ? " held" : ""} (${source})`);
  }
  for (const dropped of report.dropped) print(dropped, `dropped by ${dropped.by}`);
}
