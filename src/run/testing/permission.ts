// Decides whether a review may run the project's tests.
import { type ProjectCommands, testTemplateFor } from "../../core/commands.js";
import type { UserConfig } from "../../core/config.js";
import type { Run } from "../../store/runs.js";
import { mayRunCommands } from "../snapshot/project-checks.js";

/** Why no test can run in a review of these files, and how to change that. */
export async function whyTestsCannotRun(
  run: Run,
  user: UserConfig,
  commands: ProjectCommands,
  files: readonly string[],
): Promise<string | undefined> {
  if (run.manifest.pullRequest?.fork) return "the pull request comes from a fork";
  const isAllowed = run.manifest.options.prove || mayRunCommands(run, user);
  const steps = [
    !files.some((file) => testTemplateFor(commands, file)) &&
      "set commands.testFile (inquest init finds it)",
    !isAllowed && "add --allow-commands",
  ].filter(Boolean);
  if (steps.length > 0) return steps.join(", and ");

  const { sandboxProblem } = await import("../../sandbox/probe.js");
  const problem = await sandboxProblem(run.repository, run.manifest.options);
  return problem && `${problem.reason} ${problem.remedy}`;
}
