import { z } from "zod";
import { type Claim, claimSchema, peerRowSchema, predicateRowSchema } from "../../core/answers.js";
import type { Anchor } from "../../core/finding.js";
import { NO_SLUG } from "../../core/slugs.js";
import type { AnchoredClaim, FinderResult, Question } from "../../core/task.js";
import { account } from "./accounting.js";
import { locate, type SourceLookup } from "./quote.js";
import { type Fields, isFields, parseRows } from "./tidy.js";

type Unplaced = FinderResult["dropped"][number];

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

export function checkFinderAnswer(
  task: Question,
  answer: Fields,
  lookup: SourceLookup,
): { result: FinderResult; faults: string[] } {
  const { coverage, faults } = account(withNewNames(answer, task), task.expected);
  // An answer with no list of findings has not said that there are none.
  if (!Array.isArray(answer.findings)) {
    faults.push("findings: expected a list, empty if there are none");
  }
  const findings: unknown[] = Array.isArray(answer.findings) ? answer.findings : [];
  const checked = findings.map((finding) => checkClaim(isFields(finding) ? finding : {}, lookup));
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
function withNewNames(answer: Fields, { renames, expected }: Question): Fields {
  if (!Array.isArray(answer.fileCoverage)) return answer;
  const newNames = new Map<unknown, string>(
    renames.filter(([old]) => !expected.files.includes(old)),
  );
  const fileCoverage = answer.fileCoverage.map((row: unknown) =>
    isFields(row) ? { ...row, path: newNames.get(row.path) ?? row.path } : row,
  );
  return { ...answer, fileCoverage };
}

function checkClaim(finding: Fields, lookup: SourceLookup): AnchoredClaim | Unplaced {
  const parsed = parseClaim(finding);
  if ("lacks" in parsed) {
    return unplaced(finding, "contract", `It has no valid ${parsed.lacks.join(", ")}`);
  }
  const { file, line, quote, side, also = [], ...claim } = parsed;
  const anchor = locate({ file, line, quote, side }, lookup);
  if ("missing" in anchor) return unplaced(finding, "quote", anchor.missing);
  const others = also.map((place) => locate(place, lookup));
  return {
    ...claim,
    anchor,
    also: others.filter((place): place is Anchor => !("missing" in place)),
  };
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

function unplaced({ file, line, summary }: Fields, by: Unplaced["by"], reason: string): Unplaced {
  return {
    file: typeof file === "string" ? file : "",
    line: typeof line === "number" ? line : 0,
    summary: typeof summary === "string" ? summary : "",
    by,
    reason,
  };
}
