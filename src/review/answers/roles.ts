// Validates each role's answer, and turns it into the result that is stored.
import { z } from "zod";
import {
  advisorAnswerSchema,
  type ArbiterAnswer,
  arbiterAnswerSchema,
  type Claim,
  claimSchema,
  fixerAnswerSchema,
  type MatcherAnswer,
  matcherAnswerSchema,
  peerRowSchema,
  predicateRowSchema,
  verifierAnswerSchema,
} from "../../core/answers.js";
import type { Anchor } from "../../core/finding.js";
import { NO_SLUG } from "../../core/slugs.js";
import type {
  AnchoredClaim,
  AnswerSpec,
  Expected,
  FinderResult,
  OutcomeBody,
  Results,
  UnplacedClaim,
  Verdict,
} from "../../core/task.js";
import type { Role } from "../../core/vocabulary.js";
import { groupBy, idsOf } from "../../support/lists.js";
import { isObject } from "../../support/objects.js";
import { checkCoverage, rowErrors } from "./completeness.js";
import { unexplainedPeerErrors } from "./peer-rows.js";
import { locateQuote, type SourceLookup } from "./quote.js";
import { describeIssues, type Fields, parseRows } from "./tidy.js";

/** Defaults for the fields that a finding below severity `medium` may leave out. */
const MINOR_DEFAULTS = {
  why: "",
  impact: "",
  fix: "",
  intent: "intent-unverified",
  slug: NO_SLUG,
  confidence: 5,
  category: "conventions",
};
const REQUIRED_FIELDS = Object.entries(claimSchema.shape)
  .filter(([, schema]) => !(schema instanceof z.ZodOptional))
  .map(([field]) => field);

const VERDICT = verifierAnswerSchema.shape.verdicts.element;

const MAX_ERRORS = 40;

type Checker<T> = (
  task: AnswerSpec,
  answer: Fields,
  lookup: SourceLookup,
) => { result?: T; errors: string[] };

const CHECKERS: { [R in Role]: Checker<Results[R]> } = {
  finder: checkFinderAnswer,
  verifier: checkVerifierAnswer,
  matcher: allOrNothing(matcherAnswerSchema, matcherErrors),
  advisor: allOrNothing(advisorAnswerSchema),
  arbiter: allOrNothing(arbiterAnswerSchema, arbiterErrors),
  fixer: allOrNothing(fixerAnswerSchema),
};

function checkFinderAnswer(
  task: AnswerSpec,
  answer: Fields,
  lookup: SourceLookup,
): { result: FinderResult; errors: string[] } {
  const { coverage, errors } = checkCoverage(withNewNames(answer, task), task.expected);
  // A missing list is an error, because it does not say that nothing was found.
  if (!Array.isArray(answer.findings)) {
    errors.push("findings: expected a list, empty if there are none");
  }
  const findings: unknown[] = Array.isArray(answer.findings) ? answer.findings : [];
  const checked = findings.map((finding) =>
    checkClaim(isObject(finding) ? finding : {}, task, lookup),
  );
  // Only a first attempt is rejected for a bad claim. After the correction, such a claim is dropped
  // and the rest of the answer is kept.
  const isFirstAttempt = task.key === task.id;
  if (isFirstAttempt) errors.push(...checked.flatMap(placementErrors));
  const peers = parseRows(answer, "peers", peerRowSchema).rows;
  const result = {
    ...coverage,
    claims: checked.filter((entry) => "anchor" in entry),
    dropped: checked.filter((entry) => "by" in entry),
    peers: peers.map(requireCitation),
    predicates: parseRows(answer, "predicates", predicateRowSchema).rows,
    reply: typeof answer.reply === "string" ? answer.reply : undefined,
    overview: typeof answer.overview === "string" ? answer.overview : undefined,
  };
  if (isFirstAttempt) errors.push(...unexplainedPeerErrors(result));
  return { result, errors };
}

/** A member counts as absent on purpose only if the row cites evidence. Otherwise it is missing. */
function requireCitation(row: z.infer<typeof peerRowSchema>): z.infer<typeof peerRowSchema> {
  return row.status === "absent-on-purpose" && !row.citation ? { ...row, status: "missing" } : row;
}

/** Accepts the coverage row of a renamed file under its old name too. */
function withNewNames(answer: Fields, { renames, expected }: AnswerSpec): Fields {
  if (!Array.isArray(answer.fileCoverage)) return answer;
  const newNames = new Map<unknown, string>(
    renames.filter(([old]) => !expected.files.includes(old)),
  );
  const fileCoverage = answer.fileCoverage.map((row: unknown) =>
    isObject(row) ? { ...row, path: newNames.get(row.path) ?? row.path } : row,
  );
  return { ...answer, fileCoverage };
}

function placementErrors(entry: AnchoredClaim | UnplacedClaim, index: number): string[] {
  if ("anchor" in entry) return [];
  const remedy = entry.by === "quote" ? "Copy the line exactly" : "Complete the finding";
  return [`findings.${index}: ${entry.reason}. ${remedy}, or leave the finding out if it is wrong`];
}

function checkClaim(
  finding: Fields,
  { expected }: AnswerSpec,
  lookup: SourceLookup,
): AnchoredClaim | UnplacedClaim {
  const parsed = parseClaim(finding);
  if ("lacks" in parsed) {
    return unplaced(finding, "contract", `It has no valid ${parsed.lacks.join(", ")}`);
  }
  const { file, line, quote, side, also = [], ...claim } = parsed;
  const anchor = locateQuote({ file, line, quote, side }, lookup);
  if ("missing" in anchor) return unplaced(finding, "quote", anchor.missing);
  const others = also.map((place) => ({ file: place.file, found: locateQuote(place, lookup) }));
  const placed = others.flatMap(({ found }): Anchor[] => ("missing" in found ? [] : [found]));

  // If its only place in the change is misquoted, the claim would later be dropped as out of scope.
  // Reporting the bad quote lets the finder correct it.
  const isInChange = (place: { file: string }): boolean => expected.files.includes(place.file);
  const lost = [anchor, ...placed].some(isInChange) ? undefined : others.find(isInChange);
  if (lost) return unplaced(finding, "quote", `The quote under "also" is not in ${lost.file}`);
  return { ...claim, anchor, also: placed };
}

/** Parses one claim. A malformed optional field is dropped, and the claim is kept. */
function parseClaim(finding: Fields): Claim | { lacks: string[] } {
  // An empty string counts as absent, except that an empty suggestion deletes the quoted lines.
  const given = filterFields(finding, (field) => finding[field] !== "" || field === "suggestion");
  const isMinor = finding.severity === "low" || finding.severity === "info";
  const fields = isMinor ? { ...MINOR_DEFAULTS, ...given } : given;
  const issues = claimSchema.safeParse(fields).error?.issues ?? [];
  const invalid = new Set(issues.map(({ path }) => String(path[0])));
  const lacks = REQUIRED_FIELDS.filter((field) => invalid.has(field));
  if (lacks.length > 0) return { lacks };
  return claimSchema.parse(filterFields(fields, (field) => !invalid.has(field)));
}

function filterFields(fields: Fields, isKept: (field: string) => boolean): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([field]) => isKept(field)));
}

function unplaced(finding: Fields, by: UnplacedClaim["by"], reason: string): UnplacedClaim {
  const { file, line, summary, rule } = finding;
  // A claim with no valid severity could be of any, so assume the worst.
  const severity = claimSchema.shape.severity.safeParse(finding.severity).data ?? "critical";
  return {
    file: typeof file === "string" ? file : "",
    line: typeof line === "number" ? line : 0,
    summary: typeof summary === "string" ? summary : "",
    by,
    reason,
    claimed: { severity, rule: typeof rule === "string" ? rule : undefined },
  };
}

/**
 * Discards a verdict whose evidence is not in the code, and all verdicts on a candidate that has
 * several.
 */
function checkVerifierAnswer(
  task: AnswerSpec,
  answer: Fields,
  lookup: SourceLookup,
): { result: Results["verifier"]; errors: string[] } {
  const { rows, errors } = parseRows(answer, "verdicts", VERDICT);
  errors.push(...rowErrors("verdicts", idsOf(task.expected.candidates), rows));

  const verdicts: Verdict[] = [];
  for (const [row, ...repeats] of groupBy(rows, ({ id }) => id).values()) {
    if (!row || repeats.length > 0) continue;
    const evidence = locateQuote(row.evidence, lookup);
    if ("missing" in evidence) {
      errors.push(`verdicts: the evidence for ${row.id}: ${evidence.missing}`);
    } else if (row.reason.trim() === "") errors.push(`verdicts: ${row.id} has no reason`);
    else verdicts.push({ ...row, evidence, narrowed: row.narrowed?.trim() || undefined });
  }
  return { result: { verdicts }, errors };
}

/** Validates the schema, the coverage and the quotes of an answer that has been through `tidy`. */
export function checkAnswer(task: AnswerSpec, answer: unknown, lookup: SourceLookup): OutcomeBody {
  if (!isObject(answer)) {
    return { status: "rejected", faults: ["the answer is not a JSON object"], answer: "" };
  }
  const { result, errors } = CHECKERS[task.role](task, answer, lookup);
  if (result && errors.length === 0) return { status: "answered", result };
  return {
    status: "rejected",
    faults: errors.slice(0, MAX_ERRORS),
    answer: JSON.stringify(answer),
    salvage: result,
  };
}

/** The files that an answer quotes, which must be read before it can be checked. */
export function citedFiles(answer: unknown): string[] {
  if (Array.isArray(answer)) return answer.flatMap(citedFiles);
  if (!isObject(answer)) return [];
  const own = typeof answer.file === "string" && "quote" in answer ? [answer.file] : [];
  return [...own, ...Object.values(answer).flatMap(citedFiles)];
}

/** Builds the checker for a role whose answer is accepted or rejected as a whole. */
function allOrNothing<T>(
  schema: z.ZodType<T>,
  errorsOf?: (answer: T, expected: Expected) => string[],
): Checker<T> {
  return (task, answer) => {
    const parsed = schema.safeParse(answer);
    if (!parsed.success) return { errors: describeIssues(parsed.error) };
    const errors = errorsOf?.(parsed.data, task.expected) ?? [];
    return errors.length > 0 ? { errors } : { result: parsed.data, errors };
  };
}

function matcherErrors({ decisions }: MatcherAnswer, { rules, files }: Expected): string[] {
  const uncited = decisions
    .filter(({ matches, file }) => matches && !files.includes(file ?? ""))
    .map(({ id }) => `decisions: ${id} matches, but its "file" is not a changed file`);
  return [...rowErrors("decisions", rules, decisions), ...uncited];
}

function arbiterErrors({ rulings }: ArbiterAnswer, { candidates }: Expected): string[] {
  return rowErrors("rulings", idsOf(candidates), rulings);
}
