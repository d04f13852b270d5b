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
import { account, rowFaults } from "./accounting.js";
import { locateQuote, type SourceLookup } from "./quote.js";
import { describeIssues, type Fields, parseRows } from "./tidy.js";

/** What a finding below `medium` may leave out. */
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

function checkFinderAnswer(
  task: AnswerSpec,
  answer: Fields,
  lookup: SourceLookup,
): { result: FinderResult; faults: string[] } {
  const { coverage, faults } = account(withNewNames(answer, task), task.expected);
  // An answer with no list of findings has not said that there are none.
  if (!Array.isArray(answer.findings)) {
    faults.push("findings: expected a list, empty if there are none");
  }
  const findings: unknown[] = Array.isArray(answer.findings) ? answer.findings : [];
  const checked = findings.map((finding) =>
    checkClaim(isObject(finding) ? finding : {}, task, lookup),
  );
  // A claim that is still unplaced after the correction does not void the rest of the answer.
  const isFirstAttempt = task.key === task.id;
  if (isFirstAttempt) faults.push(...checked.flatMap(placementFaults));
  const peers = parseRows(answer, "peers", peerRowSchema).rows;
  const result = {
    ...coverage,
    claims: checked.filter((entry) => "anchor" in entry),
    dropped: checked.filter((entry) => "by" in entry),
    peers: peers.map(withCitedPurpose),
    predicates: parseRows(answer, "predicates", predicateRowSchema).rows,
    reply: typeof answer.reply === "string" ? answer.reply : undefined,
  };
  return { result, faults };
}

/** That a member is absent on purpose counts only with a citation. */
function withCitedPurpose(row: z.infer<typeof peerRowSchema>): z.infer<typeof peerRowSchema> {
  return row.status === "absent-on-purpose" && !row.citation ? { ...row, status: "missing" } : row;
}

/** A row for a renamed file counts under either name. */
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

function placementFaults(entry: AnchoredClaim | UnplacedClaim, index: number): string[] {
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

  // Without its only place in the change, the claim would be dropped as out of scope.
  const isInChange = (place: { file: string }): boolean => expected.files.includes(place.file);
  const lost = [anchor, ...placed].some(isInChange) ? undefined : others.find(isInChange);
  if (lost) return unplaced(finding, "quote", `The quote under "also" is not in ${lost.file}`);
  return { ...claim, anchor, also: placed };
}

/** A malformed optional field costs only itself. */
function parseClaim(finding: Fields): Claim | { lacks: string[] } {
  // An empty text is no value, except that an empty suggestion deletes the quoted lines.
  const given = keeping(finding, (field) => finding[field] !== "" || field === "suggestion");
  const isMinor = finding.severity === "low" || finding.severity === "info";
  const fields = isMinor ? { ...MINOR_DEFAULTS, ...given } : given;
  const issues = claimSchema.safeParse(fields).error?.issues ?? [];
  const invalid = new Set(issues.map(({ path }) => String(path[0])));
  const lacks = REQUIRED_FIELDS.filter((field) => invalid.has(field));
  if (lacks.length > 0) return { lacks };
  return claimSchema.parse(keeping(fields, (field) => !invalid.has(field)));
}

function keeping(fields: Fields, isKept: (field: string) => boolean): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([field]) => isKept(field)));
}

function unplaced(finding: Fields, by: UnplacedClaim["by"], reason: string): UnplacedClaim {
  const { file, line, summary, rule } = finding;
  // A claim that states no valid severity may be of any.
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

const VERDICT = verifierAnswerSchema.shape.verdicts.element;

/** A verdict with an invented quote is no verdict, and nor are two on one candidate. */
function checkVerifierAnswer(
  task: AnswerSpec,
  answer: Fields,
  lookup: SourceLookup,
): { result: Results["verifier"]; faults: string[] } {
  const { rows, faults } = parseRows(answer, "verdicts", VERDICT);
  faults.push(...rowFaults("verdicts", idsOf(task.expected.candidates), rows));

  const verdicts: Verdict[] = [];
  for (const [row, ...repeats] of groupBy(rows, ({ id }) => id).values()) {
    if (!row || repeats.length > 0) continue;
    const evidence = locateQuote(row.evidence, lookup);
    if ("missing" in evidence) {
      faults.push(`verdicts: the evidence for ${row.id}: ${evidence.missing}`);
    } else if (row.reason.trim() === "") faults.push(`verdicts: ${row.id} has no reason`);
    else verdicts.push({ ...row, evidence, narrowed: row.narrowed?.trim() || undefined });
  }
  return { result: { verdicts }, faults };
}

const MAX_FAULTS = 40;

type Checker<T> = (
  task: AnswerSpec,
  answer: Fields,
  lookup: SourceLookup,
) => { result?: T; faults: string[] };

const CHECKERS: { [R in Role]: Checker<Results[R]> } = {
  finder: checkFinderAnswer,
  verifier: checkVerifierAnswer,
  matcher: whole(matcherAnswerSchema, matcherFaults),
  advisor: whole(advisorAnswerSchema),
  arbiter: whole(arbiterAnswerSchema, arbiterFaults),
  fixer: whole(fixerAnswerSchema),
};

/** Checks the schema, the accounting and the quotes of an answer that `tidy` has seen. */
export function checkAnswer(task: AnswerSpec, answer: unknown, lookup: SourceLookup): OutcomeBody {
  if (!isObject(answer)) {
    return { status: "rejected", faults: ["the answer is not a JSON object"], answer: "" };
  }
  const { result, faults } = CHECKERS[task.role](task, answer, lookup);
  if (result && faults.length === 0) return { status: "answered", result };
  return {
    status: "rejected",
    faults: faults.slice(0, MAX_FAULTS),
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

/** For a role whose answer is of no use in part. */
function whole<T>(
  schema: z.ZodType<T>,
  faultsOf?: (answer: T, expected: Expected) => string[],
): Checker<T> {
  return (task, answer) => {
    const parsed = schema.safeParse(answer);
    if (!parsed.success) return { faults: describeIssues(parsed.error) };
    const faults = faultsOf?.(parsed.data, task.expected) ?? [];
    return faults.length > 0 ? { faults } : { result: parsed.data, faults };
  };
}

function matcherFaults({ decisions }: MatcherAnswer, { rules, files }: Expected): string[] {
  const uncited = decisions
    .filter(({ matches, file }) => matches && !files.includes(file ?? ""))
    .map(({ id }) => `decisions: ${id} matches, but its "file" is not a changed file`);
  return [...rowFaults("decisions", rules, decisions), ...uncited];
}

function arbiterFaults({ rulings }: ArbiterAnswer, { candidates }: Expected): string[] {
  return rowFaults("rulings", idsOf(candidates), rulings);
}
