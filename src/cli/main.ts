import { Command } from "commander";
import { codeOf } from "../core/errors.js";
import { packageVersion } from "../system/package.js";
import { COMMANDS } from "./commands/index.js";
import { explain } from "./explain.js";
import { enterFolders } from "./invocation.js";
import { checkArguments, checkCommandName, checkValues } from "./slips.js";

const FOOTER = `
With no command, \`review\` runs. See \`inquest review --help\`.
-C <dir>, before or after a command, runs it as if started in that folder.`;

/** Runs the command line, and leaves its result in `process.exitCode`. */
export async function main(given: string[]): Promise<void> {
  guardExitCode();
  try {
    const args = enterFolders(given);
    const program = createProgram();
    checkCommandName(program, args);
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    process.exitCode = explain(error);
  }
}

export function createProgram(): Command {
  const program = new Command("inquest")
    .description("Code review that verifies its findings and records what it read.")
    .version(packageVersion(), "--version")
    .enablePositionalOptions()
    .addHelpText("after", FOOTER)
    .hook("preAction", (root, command) => {
      checkArguments(root, command);
      checkValues(command);
    });
  for (const create of COMMANDS) {
    const command = create();
    program.addCommand(command, { isDefault: command.name() === "review" });
  }
  return throwingOnError(program);
}

/** Commander would exit with 1, which here means that a finding blocks. */
function throwingOnError(command: Command): Command {
  command.commands.forEach(throwingOnError);
  return command
    .exitOverride()
    .allowExcessArguments()
    .showHelpAfterError("Add --help to see the usage.");
}

/** So would Node, for an error that nothing handles. */
function guardExitCode(): void {
  process.on("uncaughtException", (error) => process.exit(explain(error)));
  // A reader such as `head` may close the pipe, which changes nothing about the review.
  process.stdout.on("error", (error) => {
    if (codeOf(error) !== "EPIPE") process.exitCode = explain(error);
  });
  // Progress is not worth a review, and there is nowhere left to complain.
  process.stderr.on("error", () => {});
  // Under `ulimit -f`, the write then fails with an error in place of ending the process.
  process.on("SIGXFSZ", () => {});
}
