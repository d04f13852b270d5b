// The part of a snapshot that concerns tests: whether any can run, and what the existing ones showed.
import type { AnalysisInput } from "../../core/analysis-input.js";
import type { CheckRun } from "../../core/check.js";
import { type ProjectCommands, testTemplateFor } from "../../core/commands.js";
import type { UserConfig } from "../../core/config.js";
import type { ChangeMap } from "../../core/map.js";
import type { Testing } from "../../core/snapshot.js";
import { NONE_RAN } from "../../review/report/tests.js";
import type { Run } from "../../store/runs.js";
import { isRunnableTest, nearbyTest, type RelatedTest, relatedTests } from "../tests/find-tests.js";
import { whyTestsCannotRun } from "../tests/permission.js";

/** Each example costs a pass over the project's tests, so a very large change gets only some. */
const MAX_EXAMPLES = 200;

interface TestContext {
  input: AnalysisInput;
  map: ChangeMap;
  commands: ProjectCommands;
  user: UserConfig;
  hasModel: boolean;
}

/** With a model, tests are left to its tasks. With none, the related existing tests run now. */
export async function prepareTests(
  run: Run,
  context: TestContext,
): Promise<{ runsTests?: true; testing?: Testing; checks: CheckRun[] }> {
  const { input, map, commands, user, hasModel } = context;
  const files = map.files.map(({ path }) => path);
  if (files.length === 0) return { checks: [] };
  const reason = await whyTestsCannotRun(run, user, commands, files);
  if (reason) return noneRan(reason);

  const tests = (await input.trees.new.list()).filter(
    (path) => isRunnableTest(path) && testTemplateFor(commands, path),
  );
  const related = relatedTests(map, tests);
  if (hasModel) {
    return {
      runsTests: true,
      testing: { examples: examplesFor(files, related, tests) },
      checks: [],
    };
  }
  if (input.change.kind === "tree") return noneRan("an audit has no base to compare them on");
  if (related.length === 0) return noneRan("no existing test is tied to this change");

  const [{ withSandbox }, { runExistingTests }] = await Promise.all([
    import("../open-sandbox.js"),
    import("../tests/existing-tests.js"),
  ]);
  const { invocation, manifest } = run;
  const given = { ...input, commands, map, invocation, seconds: manifest.options.timeout };
  const { check, summary } = await withSandbox(run, user, (sandbox) =>
    runExistingTests(related, { ...given, sandbox }),
  );
  return { testing: { summary }, checks: [check] };
}

function noneRan(reason: string): { testing: Testing; checks: [] } {
  return { testing: { summary: NONE_RAN + reason }, checks: [] };
}

function examplesFor(
  files: string[],
  related: RelatedTest[],
  tests: string[],
): [file: string, test: string][] {
  return files.slice(0, MAX_EXAMPLES).flatMap((file): [string, string][] => {
    const test = nearbyTest(file, related, tests);
    return test ? [[file, test]] : [];
  });
}
