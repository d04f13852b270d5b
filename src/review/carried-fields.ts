// Carries a finding's fields by name: from a verdict, into the report, and back for a re-review.
//
// The lists of fields are read from the schemas. A field that is added to both the verifier's answer
// and `findingSchema` is therefore carried with no change here.
import { verifierAnswerSchema } from "../core/answers.js";
import { type Finding, findingSchema } from "../core/finding.js";
import type { Verdict } from "../core/task.js";
import { placeOf } from "./anchor.js";

/** Each review computes these from the finding's anchor, and its id in `rereview/ids.ts`. */
const COMPUTED = {
  id: true,
  file: true,
  line: true,
  endLine: true,
  quote: true,
  side: true,
  symbol: true,
  fingerprint: true,
  codeHash: true,
  frame: true,
} as const;

/** Fixing, triage and the search for copies add these to a report. They are not carried on. */
const ADDED_LATER = {
  inFix: true,
  outcome: true,
  outcomeReason: true,
  options: true,
  parkedFix: true,
  triage: true,
  sameCode: true,
} as const;

const contentSchema = findingSchema.omit(COMPUTED).omit(ADDED_LATER);
const CONTENT_FIELDS = contentSchema.keyof().options;

/** The gate, the cap, the lines of other places and the numbering of leads belong to one run. */
const CARRIED_FIELDS = contentSchema
  .omit({ blocking: true, held: true, minor: true, also: true, lead: true })
  .keyof().options;

/** A type error here means that a field of the verifier's answer is missing from `findingSchema`. */
const VERDICT_FIELDS = verifierAnswerSchema.shape.verdicts.element
  .omit({ id: true, reason: true, sameAs: true, test: true })
  .keyof().options satisfies (keyof JudgedFields)[];

type FindingContent = Pick<Finding, (typeof CONTENT_FIELDS)[number]>;
type CarriedFields = Pick<Finding, (typeof CARRIED_FIELDS)[number]>;
type VerdictFields = Pick<JudgedFields, (typeof VERDICT_FIELDS)[number] | "verification" | "proof">;

/** What a judged candidate has in common with a finding, and what only a verdict has. */
export interface JudgedFields extends CarriedFields {
  /** The verifier's new summary, if it found the problem smaller than claimed. */
  narrowed?: string;
}

/** What a verdict sets on its candidate. A test that reproduced the fault settles any doubt. */
export function fieldsOfVerdict(verdict: Verdict & Pick<Finding, "verdict">): VerdictFields {
  const { proof } = verdict;
  return {
    ...pick(verdict, VERDICT_FIELDS),
    ...(proof?.reproduced && { verdict: "confirmed" }),
    proof,
    verification: verdict.reason,
    evidence: placeOf(verdict.evidence),
  };
}

/** The fields that a report shows, in the schema's order and without the review's working fields. */
export function contentOf(claim: FindingContent): FindingContent {
  return pick(claim, CONTENT_FIELDS);
}

/**
 * What a re-review takes over from an earlier finding. A test that was compared with the base is
 * evidence, and stays. A patch fits only the tree that it was written for.
 */
export function carriedFieldsOf({ proof, ...finding }: Finding): CarriedFields {
  const evidence = proof?.base && { ...proof, patch: "", edits: undefined };
  return pick({ ...finding, proof: evidence }, CARRIED_FIELDS);
}

/** The claim without anything that a verifier said about it. */
export function withoutVerdict<T extends Partial<JudgedFields>>(
  claim: T,
): Omit<T, (typeof VERDICT_FIELDS)[number]> {
  const cleared = Object.fromEntries(VERDICT_FIELDS.map((field) => [field, undefined]));
  return { ...claim, ...cleared, proof: undefined };
}

function pick<T, K extends keyof T>(value: T, fields: readonly K[]): Pick<T, K> {
  return Object.fromEntries(fields.map((field) => [field, value[field]])) as Pick<T, K>;
}
