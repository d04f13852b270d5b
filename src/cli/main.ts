// Builds the command line program and runs it.
import { Command } from "commander";
import { z } from "zod";
import { codeOf } from "../support/errors.js";
import { packageVersion } from "../support/package.js";
import { checkArguments, checkCommandName, checkValues } from "./argument-checks.js";
import { askCommand } from "./commands/ask.js";
import { doctorCommand } from "./commands/doctor.js";
import { filesCommand } from "./commands/files.js";
import { fixCommand, proveCommand } from "./commands/fix.js";
import { hostCommand } from "./commands/host.js";
import { initCommand } from "./commands/init.js";
import { learnCommand } from "./commands/learn.js";
import { mcpCommand } from "./commands/mcp.js";
import { publishCommand } from "./commands/publish.js";
import { respondCommand } from "./commands/respond.js";
import { reviewCommand } from "./commands/review.js";
import { rulesCommand } from "./commands/rules.js";
import { runsCommand } from "./commands/runs.js";
import { showCommand } from "./commands/show.js";
import { triageCommand } from "./commands/triage.js";
import { undoCommand } from "./commands/undo.js";
import { validateCommand } from "./commands/validate.js";
import { explain } from "./errors.js";
import { enterFolders } from "./invocation.js";
import { tell } from "./output.js";

/**
 * The commands, in the order of `--help`. Every start loads all of their files, so each imports its
 * implementation only when it runs.
 */
const COMMANDS: (() => Command)[] = [
  reviewCommand,
  showCommand,
  runsCommand,
  triageCommand,
  askCommand,
  learnCommand,
  proveCommand,
  fixCommand,
  undoCommand,
  hostCommand,
  filesCommand,
  rulesCommand,
  validateCommand,
  publishCommand,
  respondCommand,
  initCommand,
  doctorCommand,
  mcpCommand,
];

const FOOTER = `
With no command, \`review\` runs. See \`inquest review --help\`.
-C <dir>, before or after a command, runs it as if started in that folder.`;

/** Runs the command line, and leaves its result in `process.exitCode`. */
export async function main(given: string[]): Promise<void> {
  guardExitCode();
  // A command uses each schema about once, so compiling it would cost more than it saves.
  z.config({ jitless: true });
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

/** Makes Commander throw, because it would exit with 1, which here means that a finding blocks. */
function throwingOnError(command: Command): Command {
  command.commands.forEach(throwingOnError);
  return command
    .exitOverride()
    .configureOutput({ outputError: (text) => tell(text.trimEnd()) })
    .allowExcessArguments()
    .showHelpAfterError("Add --help to see the usage.");
}

/** Handles stray errors, because Node would exit with 1, which here means that a finding blocks. */
function guardExitCode(): void {
  process.on("uncaughtException", (error) => process.exit(explain(error)));
  // A reader such as `head` may close the pipe, which changes nothing about the review.
  process.stdout.on("error", (error) => {
    if (codeOf(error) !== "EPIPE") process.exitCode = explain(error);
  });
  // A failure to print progress must not end the review, and there is nowhere left to report it.
  process.stderr.on("error", () => {});
  // With this handler, a write over `ulimit -f` fails with an error instead of killing the process.
  process.on("SIGXFSZ", () => {});
}
