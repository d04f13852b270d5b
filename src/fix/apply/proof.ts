// Runs a fix's proof in the sandbox, and checks beforehand that the project's test runner starts.
import { posix } from "node:path";
import { PROJECT_FOLDER } from "../../config/fields.js";
import { loadUserConfig } from "../../config/user.js";
import { describeCommand, type ProjectCommands, testTemplateFor } from "../../core/commands.js";
import { isProsePath } from "../../core/path-kinds.js";
import type { TestRun } from "../../core/runners.js";
import { withSandbox } from "../../run/open-sandbox.js";
import { runTestFile, type TestJob } from "../../run/testing/run-test.js";
import { maskForRun } from "../../run/trees/mask.js";
import type { Run } from "../../store/runs.js";
import { UsageError } from "../../support/errors.js";
import { uniqueBy } from "../../support/lists.js";

export type ProofRunner = (job: Pick<TestJob, "file" | "content" | "files">) => Promise<TestRun>;

/** A runner that is still going by then has started. */
const MAX_PROBE_MS = 10_000;

/** Gives `use` a way to run tests on `tree`. Nothing is copied or required until it runs one. */
export async function withProofRunner<T>(
  { run, commands }: { run: Run; commands: ProjectCommands },
  tree: string,
  use: (runProof: ProofRunner) => Promise<T>,
): Promise<T> {
  const { env } = run.invocation;
  const { options } = run.manifest;
  const timeoutMs = options.timeout && options.timeout * 1000;
  return withSandbox(run, await loadUserConfig(env), (sandbox) =>
    use((job) => runTestFile(sandbox, commands, { ...job, tree, timeoutMs })),
  );
}

/** Runs the test command of each of these files on an empty test, and throws if one cannot start. */
export async function requireTestRunners(
  { run, commands }: { run: Run; commands: ProjectCommands },
  tree: string,
  files: readonly string[],
): Promise<void> {
  const probes = files
    .filter((file) => !isProsePath(file) && !file.startsWith(`${PROJECT_FOLDER}/`))
    .flatMap((file) => {
      const template = testTemplateFor(commands, file);
      return template ? [{ template, extension: posix.extname(file) }] : [];
    });
  if (probes.length === 0) return;
  await withSandbox(run, await loadUserConfig(run.invocation.env), async (sandbox) => {
    for (const { template, extension } of uniqueBy(probes, (each) =>
      describeCommand(each.template),
    )) {
      const { line: testFile, directory } = template;
      const file = posix.join(directory, `inquest_probe/probe_test${extension}`);
      const only = { packages: [{ paths: ["**"], directory, testFile }] };
      const job = { tree, file, content: "", timeoutMs: MAX_PROBE_MS };
      const { result, output } = await runTestFile(sandbox, only, job);
      if (result !== "not-started") continue;
      const command = await maskForRun(describeCommand(template), run);
      throw new UsageError(
        `The test runner \`${command}\` did not start: ${output || "it printed nothing"}`,
        `Install the project's dependencies, or correct testFile in ${PROJECT_FOLDER}/config.yml, and try again. \`inquest doctor --run\` tries it alone.`,
      );
    }
  });
}
