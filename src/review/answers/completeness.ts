// Checks that an answer has exactly one row for every file, rule and lead that its task listed.
import { type FinderAnswer, finderAnswerSchema } from "../../core/answers.js";
import type { Expected } from "../../core/task.js";
import { groupBy } from "../../support/lists.js";
import { isObject } from "../../support/objects.js";
import { type Fields, parseRows } from "./tidy.js";

type AnswerCoverage = Pick<FinderAnswer, "fileCoverage" | "ruleCoverage" | "leads">;

/** The lists that an answer must cover. A list that is absent is not checked. */
type ExpectedIds = Partial<Pick<Expected, "files" | "rules" | "leads">>;

interface CheckedCoverage {
  coverage: AnswerCoverage;
  errors: string[];
}

interface Row {
  id: string;
  verdict: string;
  reason?: string;
}

/** Each id must have exactly one row, and no other id may have one. */
export function rowErrors(field: string, expected: string[], given: { id: string }[]): string[] {
  const rows = groupBy(given, ({ id }) => id);
  const wanted = new Set(expected);
  const missing = expected.filter((id) => !rows.has(id)).map((id) => `${field}: no row for ${id}`);
  const wrong = [...rows].flatMap(([id, copies]) => {
    if (!wanted.has(id)) return [`${field}: ${id} was not asked for`];
    return copies.length > 1 ? [`${field}: ${id} has ${copies.length} rows`] : [];
  });
  return [...missing, ...wrong];
}

/**
 * Parses a finder's coverage rows, and gives an error for each that is missing or does not hold up.
 */
export function checkCoverage(answer: Fields, required: ExpectedIds): CheckedCoverage {
  const { shape } = finderAnswerSchema;
  const files = parseRows(answer, "fileCoverage", shape.fileCoverage.element);
  const rules = parseRows(answer, "ruleCoverage", shape.ruleCoverage.element);
  const leads = parseRows(answer, "leads", shape.leads.element);
  const findings = Array.isArray(answer.findings) ? answer.findings.filter(isObject) : [];
  const errors: string[][] = [];

  if (required.files) {
    const rows = files.rows.map((row) => ({ ...row, id: row.path }));
    errors.push(files.errors, coverageErrors("fileCoverage", required.files, rows));
  }
  if (required.rules) {
    errors.push(rules.errors, coverageErrors("ruleCoverage", required.rules, rules.rows));
    errors.push(missingFindingErrors(rules.rows, "violated", "rule", findings));
  }
  if (required.leads) {
    errors.push(leads.errors, coverageErrors("leads", required.leads, leads.rows));
    errors.push(missingFindingErrors(leads.rows, "confirmed", "lead", findings));
  }
  return {
    coverage: { fileCoverage: files.rows, ruleCoverage: rules.rows, leads: leads.rows },
    errors: errors.flat(),
  };
}

function coverageErrors(field: string, expected: string[], rows: Row[]): string[] {
  const unexplained = rows
    .filter(({ verdict, reason }) => ["skipped", "dismissed"].includes(verdict) && !reason?.trim())
    .map(({ id, verdict }) => `${field}: ${id} is ${verdict} with no reason`);
  return [...rowErrors(field, expected, rows), ...unexplained];
}

function missingFindingErrors(
  rows: Row[],
  verdict: string,
  field: string,
  findings: Fields[],
): string[] {
  const cited = new Set(findings.map((finding) => finding[field]));
  return rows
    .filter((row) => row.verdict === verdict && !cited.has(row.id))
    .map(({ id }) => `${id} is ${verdict}, but no finding has "${field}": "${id}"`);
}
