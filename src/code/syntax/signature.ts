import { count } from "../../support/text.js";

/** The name of a parameter that is unpacked where it is declared. */
export const PATTERN = "{…}";

export interface Parameter {
  name: string;
  type?: string;
  optional?: boolean;
  /** It takes all the remaining arguments of its sort. */
  rest?: boolean;
  /** By default an argument may reach it either way. */
  only?: "position" | "keyword";
}

export interface Signature {
  /** Without the receiver. */
  parameters: Parameter[];
  /** Called through its type, it takes its object as a first argument. */
  takesReceiver?: boolean;
  /** How many values it returns, where a caller must take them all. */
  results?: number;
  isAsync?: boolean;
}

export interface Arguments {
  positional: number;
  keywords: string[];
  /** There may be any number more. */
  spread: boolean;
}

/** Why a call cannot fit a signature, as words that follow "The call". Nothing if it may fit. */
export function misfit({ parameters }: Signature, passed: Arguments): string | undefined {
  const named = parameters.filter((each) => !each.rest);
  const slots = named.filter((each) => each.only !== "keyword");
  const rests = parameters.filter((each) => each.rest);

  if (passed.positional > slots.length && rests.every((each) => each.only === "keyword")) {
    const most = slots.length === 0 ? "none" : `at most ${slots.length}`;
    return `passes ${count(passed.positional, "argument")} where it takes ${most}`;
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
