// Compares Inquest with a plain request on one case, and prints the figures of many.

import { estimateTokenCount } from "tokenx";
import { sumOf, unique } from "../../dist/support/lists.js";
import { openForReading } from "./ask.js";
import { grade } from "./grade.js";
import { readChange, scopeOf } from "./lay-out.js";
import { reviewPlainly } from "./plain.js";
import { pool } from "./pool.js";
import { reviewWithModel } from "./trial.js";

/** The rows of the table: which fates of a pooled entry count, and whose tokens it took. */
const ROWS = [
  { title: "Inquest, all", fates: ["named", "hidden"], arm: "inquest" },
  { title: "Inquest, as the default text names them", fates: ["named"] },
  { title: "A plain request", fates: ["plain"], arm: "plain" },
];

export async function compare(known, folder, flags, { modelOptions, allowIncomplete }) {
  const change = await readChange(known, folder);
  let opened;
  const run = () => (opened ??= openForReading(folder, scopeOf(known)));
  const trial = { id: known.id, folder, change, run };
  const arms = [
    reviewWithModel(folder, flags, { baseUrl: modelOptions.baseUrl, allowIncomplete }),
    reviewPlainly(trial, modelOptions),
  ];
  // If one arm fails, the other still finishes and is kept.
  await Promise.allSettled(arms);
  const [inquest, plain] = await Promise.all(arms);
  return {
    case: known,
    report: inquest.report,
    groups: await grade(trial, modelOptions, pool(inquest, plain)),
    tokens: {
      diff: estimateTokenCount(change.diff),
      inquest: inquest.uncached,
      plain: plain.uncached,
    },
  };
}

const isSerious = (group) => group.grade === "serious";
const isReal = (group) => isSerious(group) || group.grade === "real";
const entriesOf = (group, fates) => group.entries.filter(({ fate }) => fates.includes(fate));
const foundBy = (groups, fates) => groups.filter((group) => entriesOf(group, fates).length > 0);
const share = (part, whole) =>
  whole ? `${Math.round((100 * part) / whole)}% (${part} of ${whole})` : "";

export function comparisonText(results) {
  const losses = results.flatMap(lossesOf);
  return [
    totalsTable(results),
    `The raw diffs of these ${results.length} changes have ${tokensOf(results, "diff").toLocaleString("en-US")} tokens. All grades are model-labelled.`,
    casesTable(results),
    losses.length > 0
      ? table(["Missed or hidden in", "Grade", "Lost at", "Plain found it", "Defect"], losses)
      : "The default text names every real defect.",
  ].join("\n\n");
}

function tokensOf(results, name) {
  return sumOf(results, ({ tokens }) => tokens[name]);
}

function totalsTable(results) {
  const groups = results.flatMap((result) => result.groups);
  const head = [
    "",
    "Findings",
    `Real defects, of ${groups.filter(isReal).length}`,
    `Serious ones, of ${groups.filter(isSerious).length}`,
    "Minor or wrong",
    `Known bugs, of ${results.filter((result) => result.case.fix).length}`,
    "Blockers that are serious",
    "Uncached prompt tokens",
    "Times the raw diffs",
  ];
  const rows = ROWS.map(({ title, fates, arm }) => {
    const found = foundBy(groups, fates);
    const findings = (some) => some.flatMap((group) => entriesOf(group, fates));
    const blockers = (some) => findings(some).filter(({ blocking }) => blocking).length;
    return [
      title,
      findings(groups).length,
      found.filter(isReal).length,
      found.filter(isSerious).length,
      share(findings(groups.filter((group) => !isReal(group))).length, findings(groups).length),
      results.filter((result) => foundBy(result.groups, fates).some(({ knownBug }) => knownBug))
        .length,
      share(blockers(groups.filter(isSerious)), blockers(groups)),
      arm ? tokensOf(results, arm).toLocaleString("en-US") : "",
      arm ? (tokensOf(results, arm) / tokensOf(results, "diff")).toFixed(1) : "",
    ];
  });
  return table(head, rows);
}

function casesTable(results) {
  const head = [
    "Case",
    "Level",
    "Status",
    "Real defects",
    "Inquest",
    "Its text",
    "Plain",
    "Diff tokens",
    "Inquest's tokens",
  ];
  const rows = results.map(({ case: { id }, report, groups, tokens }) => {
    const real = groups.filter(isReal);
    const found = ROWS.map(({ fates }) => foundBy(real, fates).length);
    return [id, report.level, report.status, real.length, ...found, tokens.diff, tokens.inquest];
  });
  return table(head, rows);
}

/** A row for each real defect or known bug that the default text does not name. */
function lossesOf({ case: known, report, groups }) {
  const rows = groups
    .filter(
      (group) => (isReal(group) || group.knownBug) && entriesOf(group, ["named"]).length === 0,
    )
    .map((group) => {
      const { file, line } = group.entries[0].claim;
      return [
        known.id,
        group.knownBug ? `${group.grade}, the known bug` : group.grade,
        stageThatLost(group, report),
        entriesOf(group, ["plain"]).length > 0 ? "yes" : "no",
        `${file}:${line} ${group.defect}`,
      ];
    });
  if (!known.fix || groups.some(({ knownBug }) => knownBug)) return rows;
  return [
    ...rows,
    [known.id, "the known bug", "not found by a finder", "no", `Fixed by ${known.fix}`],
  ];
}

function stageThatLost({ entries }, { files }) {
  const fates = unique(entries.map(({ fate }) => fate)).filter((fate) => fate !== "plain");
  if (fates.includes("hidden")) return "hidden from the text";
  if (fates.length > 0) return fates.join(", ");
  const status = files.find(({ path }) => path === entries[0].claim.file)?.status ?? "reviewed";
  return status === "reviewed" ? "not found by a finder" : `its file was ${status}`;
}

function table(head, rows) {
  const cell = (value) => String(value).replace(/\s+/g, " ").replaceAll("|", "\\|");
  return [head, head.map(() => "---"), ...rows]
    .map((row) => `| ${row.map(cell).join(" | ")} |`)
    .join("\n");
}
