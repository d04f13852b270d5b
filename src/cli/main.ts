import { Command, CommanderError } from "commander";
import { codeOf, messageOf, UsageError } from "../core/errors.js";
import { EXIT } from "../review/report/gate.js";
import { packageVersion } from "../system/package.js";
import { COMMANDS } from "./commands/index.js";
import { tell } from "./output.js";

/** Runs the command line, and leaves its result in `process.exitCode`. */
export async function main(args: string[]): Promise<void> {
  // A reader such as `head` may close the pipe, which changes nothing about the review.
  process.stdout.on("error", (error) => {
    if (codeOf(error) !== "EPIPE") process.exitCode = explain(error);
  });
  try {
    await createProgram().parseAsync(args, { from: "user" });
  } catch (error) {
    process.exitCode = explain(error);
  }
}

export function createProgram(): Command {
  const program = new Command("inquest")
    .description("Code review that verifies its findings and records what it read.")
    .version(packageVersion(), "--version")
    .enablePositionalOptions()
    .addHelpText("after", "\nWith no command, `review` runs. See `inquest review --help`.");
  for (const create of COMMANDS) {
    const command = create();
    program.addCommand(command, { isDefault: command.name() === "review" });
  }
  return throwingOnError(program);
}

/** Commander would exit with 1, which here means that a finding blocks. */
function throwingOnError(command: Command): Command {
  command.commands.forEach(throwingOnError);
  return command.exitOverride().showHelpAfterError("Add --help to see the usage.");
}

function explain(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.passed : EXIT.usage;
  if (error instanceof UsageError) {
    tell(`error: ${error.message}\n${error.remedy}`);
    return EXIT.usage;
  }
  if (codeOf(error) === "ENOSPC") {
    tell(
      "error: The disk is full.\nFree some space, then go on with --resume; no stored answer is lost.",
    );
  } else {
    const isSystemError = codeOf(error) !== undefined || !(error instanceof Error);
    tell(`error: The command did not finish: ${isSystemError ? messageOf(error) : error.stack}`);
  }
  return EXIT.incomplete;
}
