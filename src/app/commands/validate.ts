// The accounting of a review, applied to the answer of any reviewer.
import { z } from "zod";
import { findJson } from "../../models/find-json.js";
import { account } from "../../review/answers/accounting.js";
import { excessOf, tidy } from "../../review/answers/tidy.js";
import { isObject } from "../../support/objects.js";

const FILES = z.object({ reviewed: z.array(z.string()) });
const RULES = z.object({ selectedRules: z.array(z.object({ id: z.string() })) });

/** The paths in what `inquest files` printed, if the text is that. */
export function filesIn(text: string): string[] | undefined {
  return FILES.safeParse(findJson(text)).data?.reviewed;
}

/** The ids in what `inquest rules` printed, if the text is that. */
export function rulesIn(text: string): string[] | undefined {
  return RULES.safeParse(findJson(text)).data?.selectedRules.map(({ id }) => id);
}

/** A list that is absent is not enforced. */
export function faultsIn(text: string, expected: { files?: string[]; rules?: string[] }): string[] {
  const answer = tidy(findJson(text));
  if (!isObject(answer)) return ["the answer holds no JSON object"];
  const excess = excessOf(answer);
  return excess ? [excess] : account(answer, expected).faults;
}
