// Prints an error that ends a command, with its remedy, and chooses the exit code.
import { CommanderError } from "commander";
import { EXIT } from "../review/report/gate.js";
import { codeOf, GitError, messageOf, saysDiskIsFull, UsageError } from "../support/errors.js";
import { tell } from "./output.js";

const ACCESS_CODES = new Set(["EACCES", "EPERM", "EROFS"]);

/** Prints an error with its remedy, and returns the exit code. */
export function explain(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.passed : EXIT.usage;
  if (error instanceof UsageError) {
    tell(`error: ${error.message}\n${error.remedy}`);
    return EXIT.usage;
  }
  tell(`error: ${unexpectedErrorText(error)}`);
  if (process.env.INQUEST_DEBUG && error instanceof Error) tell(error.stack ?? "");
  return EXIT.incomplete;
}

function unexpectedErrorText(error: unknown): string {
  const message = messageOf(error);
  if (codeOf(error) === "ENOSPC" || saysDiskIsFull(message)) {
    const remedy = "Free some space, then go on with --resume; no stored answer is lost.";
    return `The disk is full: ${message}\n${remedy}`;
  }
  return `The command did not finish: ${message}\n${remedyFor(error)}`;
}

function remedyFor(error: unknown): string {
  if (error instanceof GitError) {
    return "See whether `git status` and `git fsck` work here, and mend what they report.";
  }
  if (ACCESS_CODES.has(codeOf(error) ?? "")) {
    return "Check who owns that path. INQUEST_STATE_DIR moves Inquest's own files elsewhere.";
  }
  return "Try again. If this is a fault in Inquest, INQUEST_DEBUG=1 adds a stack trace to report.";
}
