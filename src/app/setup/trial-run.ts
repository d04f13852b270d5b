// `inquest doctor --run`: tries the project's own commands in the sandbox.
import { posix } from "node:path";
import {
  commandSets,
  describeCommand,
  type ProjectCommands,
  type ShellCommand,
  testTemplateFor,
} from "../../core/commands.js";
import type { UserConfig } from "../../core/config.js";
import { listTree } from "../../git/listing.js";
import type { Objects } from "../../git/objects.js";
import { freezeWorkingTree } from "../../git/working-tree.js";
import { isRunnableTest } from "../../run/testing/find-tests.js";
import { runTestFile } from "../../run/testing/run-test.js";
import { Sandbox } from "../../sandbox/sandbox.js";
import { maskSecrets } from "../../secrets/mask.js";
import { groupBy } from "../../support/lists.js";
import { splitLines } from "../../support/text.js";
import { broken, missing, ok, type Requirement } from "./requirements.js";

interface TrialSettings {
  commands: ProjectCommands;
  user: UserConfig;
  isolated: boolean;
}

/** One test may fail for a reason of its own, such as needing the network. */
const MAX_TESTS_TRIED = 3;
const MAX_CHECK_MS = 10 * 60_000;
const MAX_SHOWN_LINES = 12;

/** Runs each `testFile` on a test that exists, and each `check`, on a copy of the working tree. */
export async function tryCommands(
  objects: Objects,
  { commands, user, isolated }: TrialSettings,
): Promise<Requirement[]> {
  const tree = await freezeWorkingTree(objects);
  const tests = [...(await listTree(objects, tree)).keys()].filter(isRunnableTest);
  const sandbox = new Sandbox({ objects, user, isolated, mask: maskSecrets });
  const results: Requirement[] = [];
  const record = async (name: string, trial: Promise<Requirement>): Promise<void> => {
    results.push(await trial.catch((error: unknown) => broken(name, error)));
  };
  try {
    for (const { testFile, check = [], directory = "" } of commandSets(commands)) {
      if (testFile !== undefined) {
        const fitting = tests.filter((file) => {
          const template = testTemplateFor(commands, file);
          return template?.line === testFile && template.directory === directory;
        });
        const command = { line: testFile, directory };
        await record("run testFile", tryTestFile(sandbox, { tree, commands, command }, fitting));
      }
      for (const line of [check].flat()) {
        await record("run check", tryCheck(sandbox, tree, { line, directory }));
      }
    }
  } finally {
    await sandbox.close();
  }
  return results;
}

async function tryTestFile(
  sandbox: Sandbox,
  { tree, commands, command }: { tree: string; commands: ProjectCommands; command: ShellCommand },
  tests: string[],
): Promise<Requirement> {
  const [name, shown] = ["run testFile", describeCommand(command)];
  let failure: string | undefined;
  for (const file of sampleOf(tests)) {
    const { result, output } = await runTestFile(sandbox, commands, { tree, file });
    if (result === "passes") return ok(name, `\`${shown}\` passes on ${file}`);
    failure ??= `\`${shown}\` passed on no test that was tried. On ${file}:\n${endOf(output)}`;
  }
  if (!failure) return missing(name, `There is no test to try \`${shown}\` on.`, "Add one.");
  const remedy =
    "Install the project's dependencies. If it needs more files or variables, list them under `sandbox` in your own config.";
  return { name, status: "broken", detail: failure, remedy };
}

async function tryCheck(
  sandbox: Sandbox,
  tree: string,
  command: ShellCommand,
): Promise<Requirement> {
  const [name, shown] = ["run check", describeCommand(command)];
  const job = { tree, command: command.line, directory: command.directory };
  const { code, output } = await sandbox.run({ ...job, timeoutMs: MAX_CHECK_MS });
  if (code === 0) return ok(name, `\`${shown}\` passes`);
  const remedy = "Fixing runs it in the working tree, so see whether it passes there.";
  return missing(name, `\`${shown}\` does not pass in the copy:\n${endOf(output)}`, remedy);
}

/** Tests in the most common language, spread over the list so that they differ in kind. */
function sampleOf(tests: string[]): string[] {
  const groups = [...groupBy(tests, (file) => posix.extname(file)).values()];
  const [largest = []] = groups.sort((a, b) => b.length - a.length);
  const step = Math.ceil(largest.length / MAX_TESTS_TRIED);
  return largest.filter((_, index) => index % step === Math.floor(step / 2));
}

function endOf(output: string): string {
  return splitLines(output.trim()).slice(-MAX_SHOWN_LINES).join("\n");
}
