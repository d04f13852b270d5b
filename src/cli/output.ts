// Writes messages and results to the terminal, with control characters escaped.
import { forTerminal } from "../formats/escape.js";

/** Writes a message for the user to stderr. */
export function tell(text: string): void {
  process.stderr.write(`${forTerminal(text)}\n`);
}

/** Writes a command's result to stdout. */
export function print(text: string): void {
  process.stdout.write(`${forTerminal(text)}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}

export function hasColor(stream: NodeJS.WriteStream): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return false;
  return FORCE_COLOR ? FORCE_COLOR !== "0" : stream.isTTY && TERM !== "dumb";
}
