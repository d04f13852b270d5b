// The project's own commands, and which of them apply to a file.
import { posix } from "node:path";
import { globMatcher } from "../support/glob.js";
import { shellQuoted } from "../support/text.js";

interface CommandSet {
  check?: string | string[];
  testFile?: string;
}

export type CommandName = keyof CommandSet;

/** The commands of one part of a repository. */
export interface PackageCommands extends CommandSet {
  paths: string[];
  /** Where they run, from the repository's root. `{file}` is relative to it. */
  directory?: string;
}

/** `commands` in the project's config. */
export interface ProjectCommands extends CommandSet {
  packages?: PackageCommands[];
}

/** A shell line, and the folder that it runs in, which is empty for the repository's root. */
export interface ShellCommand {
  line: string;
  directory: string;
}

/** The placeholder, with the quotes that a user may have put around it. */
const FILE_PLACEHOLDER = /(["']?)\{file\}\1/g;
const NEEDS_NO_QUOTES = /^[\p{L}\p{N}_./@+=,:-]+$/u;

/** The first package that holds the file and has a `testFile`, or else the top-level command. */
export function testTemplateFor(commands: ProjectCommands, file: string): ShellCommand | undefined {
  const owner = commands.packages?.find((each) => each.testFile && globMatcher(each.paths)(file));
  const line = owner?.testFile ?? commands.testFile;
  return line === undefined ? undefined : { line, directory: owner?.directory ?? "" };
}

/** The command that runs this test file, whose path is given from the repository's root. */
export function testCommandFor(commands: ProjectCommands, file: string): ShellCommand | undefined {
  const template = testTemplateFor(commands, file);
  if (!template) return undefined;
  const { line, directory } = template;
  const argument = asArgument(posix.relative(`/${directory}`, `/${file}`));
  return { line: line.replace(FILE_PLACEHOLDER, () => argument), directory };
}

/** Whether the command is set at all, at the top level or for some package. */
export function hasCommand(commands: ProjectCommands, name: CommandName): boolean {
  return commandSets(commands).some((set) => set[name] !== undefined);
}

/** The top-level checks, then those of every package that holds one of the files. */
export function checkCommandsFor(
  commands: ProjectCommands,
  files: readonly string[],
): ShellCommand[] {
  const touched = commands.packages?.filter(({ paths }) => files.some(globMatcher(paths)));
  const all = commandSets({ ...commands, packages: touched }).flatMap(({ check, directory = "" }) =>
    [check ?? []].flat().map((line) => ({ line, directory })),
  );
  return [...new Map(all.map((command) => [describeCommand(command), command])).values()];
}

/** The top-level commands, then each package's. */
export function commandSets(commands: ProjectCommands): (CommandSet & { directory?: string })[] {
  return [commands, ...(commands.packages ?? [])];
}

/** The command as a user would type it at the repository's root. */
export function describeCommand({ line, directory }: ShellCommand): string {
  return directory === "" ? line : `cd ${asArgument(directory)} && ${line}`;
}

/** A repository chooses its file names, so one must never be read as an option or as shell code. */
function asArgument(path: string): string {
  const safe = path.startsWith("-") ? `./${path}` : path;
  return NEEDS_NO_QUOTES.test(safe) ? safe : shellQuoted(safe);
}
