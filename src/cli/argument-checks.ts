// Catches command line mistakes that Commander would accept, or refuse without a remedy.
import type { Command } from "commander";
import { UsageError } from "../support/errors.js";
import { nearest, suggest } from "../support/text.js";

const SCOPES = "To say what to review, use --commit <rev>, --base <ref> or --path <glob>.";

/**
 * Rejects an unknown command before parsing, since Commander would pass it to `review` and then
 * complain about its options instead.
 */
export function checkCommandName(program: Command, [word]: readonly string[]): void {
  const names = [...namesOf(program), "help"];
  if (word === undefined || word.startsWith("-") || names.includes(word)) return;
  const likely = nearest(word, names);
  throw new UsageError(
    `There is no command "${word}".`,
    likely ? `Did you mean "${likely}"?` : `\`inquest --help\` lists the commands. ${SCOPES}`,
  );
}

export function checkArguments(program: Command, command: Command): void {
  const { args, registeredArguments: expected } = command;
  const stray = expected.at(-1)?.variadic ? undefined : args[expected.length];
  if (stray === undefined) return;
  throw new UsageError(
    `"${stray}" is not an argument that \`${command.name()}\` takes.`,
    remedyForArgument(stray, program, command),
  );
}

/** Rejects empty values. An unset shell variable gives one, and it must not mean the default. */
export function checkValues(command: Command): void {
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
