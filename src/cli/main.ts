// Slips on the command line that Commander would let through, or refuse without saying what to do.
import { Command, CommanderError } from "commander";
import { EXIT } from "../review/report/gate.js";
import { codeOf, GitError, messageOf, saysDiskIsFull, UsageError } from "../support/errors.js";
import { packageVersion } from "../support/files.js";
import { nearest, suggest } from "../support/text.js";
import { askCommand } from "./commands/ask.js";
import { doctorCommand } from "./commands/doctor.js";
import { filesCommand } from "./commands/files.js";
import { fixCommand } from "./commands/fix.js";
import { hostCommand } from "./commands/host.js";
import { initCommand } from "./commands/init.js";
import { learnCommand } from "./commands/learn.js";
import { mcpCommand } from "./commands/mcp.js";
import { publishCommand } from "./commands/publish.js";
import { reviewCommand } from "./commands/review.js";
import { rulesCommand } from "./commands/rules.js";
import { showCommand } from "./commands/show.js";
import { triageCommand } from "./commands/triage.js";
import { undoCommand } from "./commands/undo.js";
import { validateCommand } from "./commands/validate.js";
import { enterFolders } from "./invocation.js";
import { tell } from "./output.js";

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

const SCOPES = "To say what to review, use --commit <rev>, --base <ref> or --path <glob>.";

/** Comes before parsing, which would hand the word to `review` and stumble over its options. */
function checkCommandName(program: Command, [word]: readonly string[]): void {
  const names = [...namesOf(program), "help"];
  if (word === undefined || word.startsWith("-") || names.includes(word)) return;
  const likely = nearest(word, names);
  throw new UsageError(
    `There is no command "${word}".`,
    likely ? `Did you mean "${likely}"?` : `\`inquest --help\` lists the commands. ${SCOPES}`,
  );
}

function checkArguments(program: Command, command: Command): void {
  const { args, registeredArguments: expected } = command;
  const stray = expected.at(-1)?.variadic ? undefined : args[expected.length];
  if (stray === undefined) return;
  throw new UsageError(
    `"${stray}" is not an argument that \`${command.name()}\` takes.`,
    remedyForArgument(stray, program, command),
  );
}

/** A variable that is not set leaves an empty value, which must not pass for the default. */
function checkValues(command: Command): void {
  for (const option of command.options) {
    const values: unknown[] = [command.getOptionValue(option.attributeName())].flat();
    if (!values.includes("") || isFreeText(option.flags)) continue;
    throw new UsageError(
      `${option.flags} was given an empty value.`,
      "Give one, or leave the option out. If it comes from a shell variable, that may not be set.",
    );
  }
}

function isFreeText(flags: string): boolean {
  return /<(text|reason)>/.test(flags);
}

function remedyForArgument(stray: string, program: Command, command: Command): string {
  if (command.commands.length > 0) return suggest(stray, namesOf(command));
  if (command.name() !== "review") {
    return "Put quotes round a value of several words. Add --help to see the usage.";
  }
  const isCommand = namesOf(program).includes(stray);
  return isCommand ? `Put the command before its options: \`inquest ${stray} …\`.` : SCOPES;
}

function namesOf(command: Command): string[] {
  return command.commands.map((each) => each.name());
}

const ACCESS_CODES = new Set(["EACCES", "EPERM", "EROFS"]);

/** Tells the cause of an error and its remedy, and gives the exit code. */
function explain(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.passed : EXIT.usage;
  if (error instanceof UsageError) {
    tell(`error: ${error.message}\n${error.remedy}`);
    return EXIT.usage;
  }
  tell(`error: ${faultText(error)}`);
  if (process.env.INQUEST_DEBUG && error instanceof Error) tell(error.stack ?? "");
  return EXIT.incomplete;
}

function faultText(error: unknown): string {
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

/** In the order of `--help`. Every start loads them all, so each imports its engine when it runs. */
const COMMANDS: (() => Command)[] = [
  reviewCommand,
  showCommand,
  triageCommand,
  askCommand,
  learnCommand,
  fixCommand,
  undoCommand,
  hostCommand,
  filesCommand,
  rulesCommand,
  validateCommand,
  publishCommand,
  initCommand,
  doctorCommand,
  mcpCommand,
];
