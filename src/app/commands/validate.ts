// `inquest validate`: checks that any reviewer's answer accounts for every file and rule.
import { z } from "zod";
import { findJson } from "../../models/find-json.js";
import { checkCoverage } from "../../review/answers/completeness.js";
import { answerSizeError, tidy } from "../../review/answers/tidy.js";
import { isObject } from "../../support/objects.js";

const FILES = z.object({ reviewed: z.array(z.string()) });
const RULES = z.object({ selectedRules: z.array(z.object({ id: z.string() })) });

/** Reads the paths from the output of `inquest files`. Returns `undefined` for any other text. */
export function filesIn(text: string): string[] | undefined {
  return FILES.safeParse(findJson(text)).data?.reviewed;
}

/** Reads the ids from the output of `inquest rules`. Returns `undefined` for any other text. */
export function rulesIn(text: string): string[] | undefined {
  return RULES.safeParse(findJson(text)).data?.selectedRules.map(({ id }) => id);
}

/** Lists what is wrong with an answer. A list that is missing from `expected` is not enforced. */
export function validationErrorsIn(
  text: string,
  expected: { files?: string[]; rules?: string[] },
): string[] {
  const answer = tidy(findJson(text));
  if (!isObject(answer)) return ["the answer holds no JSON object"];
  const excess = answerSizeError(answer);
  return excess ? [excess] : checkCoverage(answer, expected).errors;
}
