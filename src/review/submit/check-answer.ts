import type { z } from "zod";
import {
  advisorAnswerSchema,
  type MatcherAnswer,
  matcherAnswerSchema,
} from "../../core/answers.js";
import {
  type ArbiterAnswer,
  arbiterAnswerSchema,
  fixerAnswerSchema,
} from "../../core/fix-answers.js";
import { idsOf } from "../../core/lists.js";
import type { Expected, OutcomeBody, Results, Question } from "../../core/task.js";
import type { Role } from "../../core/vocabulary.js";
import { rowFaults } from "./accounting.js";
import { checkFinderAnswer } from "./finder.js";
import type { SourceLookup } from "./quote.js";
import { describeIssues, type Fields, isFields } from "./tidy.js";
import { checkVerifierAnswer } from "./verifier.js";

const MOST_FAULTS = 40;

type Checker<T> = (
  task: Question,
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
export function checkAnswer(task: Question, answer: unknown, lookup: SourceLookup): OutcomeBody {
  if (!isFields(answer)) {
    return { status: "rejected", faults: ["the answer is not a JSON object"], answer: "" };
  }
  const { result, faults } = CHECKERS[task.role](task, answer, lookup);
  if (result && faults.length === 0) return { status: "answered", result };
  return {
    status: "rejected",
    faults: faults.slice(0, MOST_FAULTS),
    answer: JSON.stringify(answer),
    salvage: result,
  };
}

/** The files that an answer quotes, which must be read before it can be checked. */
export function citedFiles(answer: unknown): string[] {
  if (Array.isArray(answer)) return answer.flatMap(citedFiles);
  if (!isFields(answer)) return [];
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
