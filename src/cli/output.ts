// Writes messages and results to the terminal, with control characters escaped.
import { forTerminal, renderJson } from "../formats/escape.js";
import { fitMessage } from "../formats/text/message.js";

/** Writes a message for the user to stderr. On a terminal, its lines break between words. */
export function tell(text: string): void {
  process.stderr.write(`${fitMessage(text, process.stderr.columns)}\n`);
}

/** Writes a command's result to stdout. */
export function print(text: string): void {
  process.stdout.write(`${forTerminal(text)}\n`);
}

/** Like `print`, for sentences. Tables and code must keep their lines, so they use `print`. */
export function printProse(text: string): void {
  process.stdout.write(`${fitMessage(text, process.stdout.columns)}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(renderJson(value));
}

export function hasColor(stream: NodeJS.WriteStream): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return false;
  return FORCE_COLOR ? FORCE_COLOR !== "0" : stream.isTTY && TERM !== "dumb";
}

/** How text is laid out on stdout. */
export function screen(): { color: boolean; width?: number } {
  return { color: hasColor(process.stdout), width: process.stdout.columns };
}

/** Whether a person can answer questions. Some CI jobs have a terminal with nobody at it. */
export function canAsk(): boolean {
  const { CI, TERM } = process.env;
  return process.stdin.isTTY && process.stdout.isTTY && TERM !== "dumb" && !CI;
}
