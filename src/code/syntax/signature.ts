// Describes a function's parameters, and checks a call's arguments against them.
import { count } from "../../support/text.js";

/** The name that is shown for a destructured parameter. */
export const DESTRUCTURED_NAME = "{…}";

export interface Parameter {
  name: string;
  type?: string;
  optional?: boolean;
  /** It takes all the remaining positional or keyword arguments. */
  rest?: boolean;
  /** When this is absent, the argument may be passed either way. */
  only?: "position" | "keyword";
}

export interface Signature {
  /** The receiver, such as `self`, is not included. */
  parameters: Parameter[];
  /** When it is called through its type, it takes its object as the first argument. */
  takesReceiver?: boolean;
  /** The number of return values, in a language where a caller must take them all. */
  results?: number;
  isAsync?: boolean;
  /** Its declared result is a promise, so `async` makes no difference to a caller. */
  returnsPromise?: boolean;
}

export interface Arguments {
  positional: number;
  keywords: string[];
  /** The call has a spread, so it may pass any number of further arguments. */
  spread: boolean;
}

/**
 * Explains why a call cannot match a signature, in words that follow "The call". Returns undefined
 * if the call may be valid.
 */
export function describeMismatch({ parameters }: Signature, passed: Arguments): string | undefined {
  const named = parameters.filter((each) => !each.rest);
  const slots = named.filter((each) => each.only !== "keyword");
  const rests = parameters.filter((each) => each.rest);

  if (passed.positional > slots.length && rests.every((each) => each.only === "keyword")) {
    const limit = slots.length === 0 ? "none" : `at most ${slots.length}`;
    return `passes ${count(passed.positional, "argument")} where it takes ${limit}`;
  }

  const byKeyword = named.filter((each) => each.only !== "position");
  const unknown = passed.keywords.find((word) => byKeyword.every((each) => each.name !== word));
  if (unknown && rests.every((each) => each.only === "position")) {
    return `passes \`${unknown}\`, which it does not take`;
  }

  const filled = slots.slice(0, passed.positional);
  const isNamed = (each: Parameter): boolean =>
    each.only !== "position" && passed.keywords.includes(each.name);
  const twice = filled.find(isNamed);
  if (twice) return `passes \`${twice.name}\` both by position and by name`;

  const absent = named.find((each) => !each.optional && !filled.includes(each) && !isNamed(each));
  if (absent && !passed.spread) return `passes nothing for \`${absent.name}\``;
  return undefined;
}
