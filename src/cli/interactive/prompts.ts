// What the commands that ask questions share: cancelling, layout, free text and recoverable errors.
import { cancel, isCancel, log, text, type TextOptions } from "@clack/prompts";
import { fitMessage } from "../../formats/text/message.js";
import { UsageError } from "../../support/errors.js";
import { screen } from "../output.js";

/** What a shell reports for Ctrl-C. */
const INTERRUPTED = 130;

class Cancelled extends Error {}

/** Runs a series of questions. If the user breaks it off, it says what that leaves and exits 130. */
export async function converse(
  questions: () => Promise<void>,
  farewell: () => string,
): Promise<void> {
  const breakOff = (): void => {
    cancel(fitted(farewell()).replaceAll("\n", "\n   "));
    process.exitCode ||= INTERRUPTED;
  };
  // Ctrl-C during the work between two questions ends the process, and so does the end of input.
  process.once("exit", breakOff);
  try {
    await questions();
  } catch (error) {
    if (!(error instanceof Cancelled)) throw error;
    breakOff();
  } finally {
    process.off("exit", breakOff);
  }
}

/** Waits for the answer to a prompt. Ctrl-C and Escape end the surrounding `converse`. */
export async function answerTo<T>(prompt: Promise<T>): Promise<Exclude<T, symbol>> {
  const answer = await prompt;
  if (isCancel(answer)) throw new Cancelled();
  return answer as Exclude<T, symbol>;
}

/** Asks for a line of text. An empty answer is `undefined`, which callers take as "go back". */
export async function askLine(options: TextOptions): Promise<string | undefined> {
  const line = await answerTo(text({ placeholder: "Leave it empty to go back", ...options }));
  return line.trim() || undefined;
}

/** The room for a message, since the prompts draw a bar and two spaces before each of its lines. */
export function messageView(): { color: boolean; width: number } {
  const { color, width } = screen();
  return { color, width: (width || 80) - 3 };
}

/** Escapes and wraps a message. */
export function fitted(message: string): string {
  return fitMessage(message, messageView().width);
}

/** Shows a usage error and gives `undefined`, so that the user can choose something else. */
export async function attempt<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    log.error(fitted(`${error.message}\n${error.remedy}`));
    return undefined;
  }
}
