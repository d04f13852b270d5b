import { InvalidArgumentError, Option } from "commander";

/** An option that takes one of some words, in any letter case. */
export function choice(flags: string, description: string, words: readonly string[]): Option {
  return new Option(flags, description).choices(words).argParser((value) => {
    if (words.includes(value.toLowerCase())) return value.toLowerCase();
    throw new InvalidArgumentError(`Use one of ${words.join(", ")}.`);
  });
}

/** For the commands that print either text or JSON. */
export function formatOption(): Option {
  return choice("--format <format>", "text by default", ["text", "json"]);
}

export function positiveNumber(value: string): number {
  const number = Number(value.replaceAll("_", ""));
  if (Number.isFinite(number) && number > 0) return number;
  throw new InvalidArgumentError("Use a number above 0.");
}

export function wholeNumber(value: string): number {
  const number = positiveNumber(value);
  if (Number.isInteger(number)) return number;
  throw new InvalidArgumentError("Use a whole number.");
}

/** For an option that may be given several times. */
export function collected(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function commaSeparated(list: string): string[] {
  return list
    .split(",")
    .map((item) => item.trim())
    .filter((item) => item !== "");
}
