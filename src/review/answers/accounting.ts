import { type FinderAnswer, finderAnswerSchema } from "../../core/answers.js";
import type { Expected } from "../../core/task.js";
import { groupBy } from "../../support/lists.js";
import { isObject } from "../../support/objects.js";
import { type Fields, parseRows } from "./tidy.js";

type AnswerCoverage = Pick<FinderAnswer, "fileCoverage" | "ruleCoverage" | "leads">;

/** The axes to enforce. One that is absent is not enforced. */
type Axes = Partial<Pick<Expected, "files" | "rules" | "leads">>;

interface Row {
  id: string;
  verdict: string;
  reason?: string;
}

/** Each id must have exactly one row, and no other id may have one. */
export function rowFaults(field: string, expected: string[], given: { id: string }[]): string[] {
  const rows = groupBy(given, ({ id }) => id);
  const wanted = new Set(expected);
  const missing = expected.filter((id) => !rows.has(id)).map((id) => `${field}: no row for ${id}`);
  const wrong = [...rows].flatMap(([id, copies]) => {
    if (!wanted.has(id)) return [`${field}: ${id} was not asked for`];
    return copies.length > 1 ? [`${field}: ${id} has ${copies.length} rows`] : [];
  });
  return [...missing, ...wrong];
}

/** Whether a finder's answer accounts for every file, rule and lead that it was given. */
export function account(
  answer: Fields,
  axes: Axes,
): { coverage: AnswerCoverage; faults: string[] } {
  const { shape } = finderAnswerSchema;
  const files = parseRows(answer, "fileCoverage", shape.fileCoverage.element);
  const rules = parseRows(answer, "ruleCoverage", shape.ruleCoverage.element);
  const leads = parseRows(answer, "leads", shape.leads.element);
  const findings = Array.isArray(answer.findings) ? answer.findings.filter(isObject) : [];
  const faults: string[][] = [];

  if (axes.files) {
    const rows = files.rows.map((row) => ({ ...row, id: row.path }));
    faults.push(files.faults, axisFaults("fileCoverage", axes.files, rows));
  }
  if (axes.rules) {
    faults.push(rules.faults, axisFaults("ruleCoverage", axes.rules, rules.rows));
    faults.push(unsupported(rules.rows, "violated", "rule", findings));
  }
  if (axes.leads) {
    faults.push(leads.faults, axisFaults("leads", axes.leads, leads.rows));
    faults.push(unsupported(leads.rows, "confirmed", "lead", findings));
  }
  return {
    coverage: { fileCoverage: files.rows, ruleCoverage: rules.rows, leads: leads.rows },
    faults: faults.flat(),
  };
}

function axisFaults(field: string, expected: string[], rows: Row[]): string[] {
  const unexplained = rows
    .filter(({ verdict, reason }) => ["skipped", "dismissed"].includes(verdict) && !reason?.trim())
    .map(({ id, verdict }) => `${field}: ${id} is ${verdict} with no reason`);
  return [...rowFaults(field, expected, rows), ...unexplained];
}

function unsupported(rows: Row[], verdict: string, field: string, findings: Fields[]): string[] {
  const cited = new Set(findings.map((finding) => finding[field]));
  return rows
    .filter((row) => row.verdict === verdict && !cited.has(row.id))
    .map(({ id }) => `${id} is ${verdict}, but no finding has "${field}": "${id}"`);
}
