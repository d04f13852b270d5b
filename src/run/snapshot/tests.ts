// The part of a snapshot that concerns tests: whether any can run, and what the existing ones showed.
import type { AnalysisInput } from "../../core/analysis-input.js";
import type { CheckRun } from "../../core/check.js";
import { type ProjectCommands, testTemplateFor } from "../../core/commands.js";
import type { UserConfig } from "../../core/config.js";
import type { ChangeMap } from "../../core/map.js";
import type { Testing } from "../../core/snapshot.js";
import { NONE_RAN } from "../../review/report/tests.js";
import type { Run } from "../../store/runs.js";
import {
  isRunnableTest,
  nearbyTest,
  type RelatedTest,
  relatedTests,
} from "../testing/find-tests.js";
import { whyTestsCannotRun } from "../testing/permission.js";

/** Each example costs a pass over the project's tests, so a very large change gets only some. */
const MAX_EXAMPLES = 200;

interface TestContext {
  input: AnalysisInput;
  map: ChangeMap;
  commands: ProjectCommands;
  user: UserConfig;
  hasModel: boolean;
}

export interface PreparedTests {
  runsTests?: true;
  testing?: Testing;
  checks: CheckRun[];
  cannotRun?: true;
  /** The related test files that reached no result. */
  unfinished?: string[];
}

/** The related existing tests run now, and a model's tasks may run new ones later. */
export async function prepareTests(run: Run, context: TestContext): Promise<PreparedTests> {
  const { input, map, commands, user, hasModel } = context;
  const files = map.files.map(({ path }) => path);
  if (files.length === 0) return { checks: [] };
  const reason = await whyTestsCannotRun(run, user, commands, files);
  if (reason) return { ...noneRan(reason), cannotRun: true };

  const tests = (await input.trees.new.list()).filter(
    (path) => isRunnableTest(path) && testTemplateFor(commands, path),
  );
  const related = relatedTests(map, tests);
  const existing = await runRelated(run, related, context);
  if (!hasModel) return existing;
  // A model's tests may still run, so the report must not say that none did.
  const summary = existing.checks.length > 0 ? existing.testing?.summary : undefined;
  const examples = examplesFor(files, related, tests);
  return { ...existing, runsTests: true, testing: { summary, examples } };
}

async function runRelated(
  run: Run,
  related: RelatedTest[],
  { input, map, commands, user }: TestContext,
): Promise<PreparedTests> {
  if (input.change.kind === "tree") return noneRan("an audit has no base to compare them on");
  if (related.length === 0) return noneRan("no existing test is tied to this change");

  const [{ withSandbox }, { runExistingTests }] = await Promise.all([
    import("../open-sandbox.js"),
    import("../testing/existing-tests.js"),
  ]);
  const { invocation, manifest } = run;
  const given = { ...input, commands, map, invocation, seconds: manifest.options.timeout };
  const { check, summary, unfinished } = await withSandbox(run, user, (sandbox) =>
    runExistingTests(related, { ...given, sandbox }),
  );
  return { testing: { summary }, checks: [check], unfinished };
}

function noneRan(reason: string): PreparedTests {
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
