// `inquest rules` and `rules lint`: lists the rules for a change, and checks the rule files.
import { lintCheckFiles } from "../../checks/project/load.js";
import { validatePatternCheck } from "../../checks/project/patterns.js";
import { lintExclusions } from "../../config/exclusions/decide.js";
import type { FileSource } from "../../core/change.js";
import type { Invocation, ReviewOptions } from "../../core/options.js";
import type { RuleSelection, SettingProblem } from "../../core/rules.js";
import type { Task } from "../../core/task.js";
import { freezeScope } from "../../git/scopes/scope.js";
import { trustedFiles } from "../../git/trusted-settings.js";
import { lintSharedLog } from "../../memory/log.js";
import { selectRules } from "../../review/rules/select.js";
import { createTaskQueue } from "../../review/task-queue.js";
import { lintRuleFiles } from "../../rules/lint.js";
import { drive } from "../../run/driver.js";
import { connectModels } from "../../run/connect-models.js";
import { openRequest, withoutTrust } from "../../run/request.js";
import { readAnswers } from "../../store/answers.js";
import type { ActiveRun } from "../../store/runs.js";
import { compareText, uniqueBy } from "../../support/lists.js";
import { buildSnapshot, withScratchRun } from "../review/start.js";

/** The rules that a review would load. The matcher's answer is cached, so the review reuses it. */
export async function rulesFor(options: ReviewOptions): Promise<RuleSelection> {
  const request = withoutTrust(await openRequest(options));
  const models = await connectModels(request);
  return withScratchRun(request, async (scratch) => {
    const run = await buildSnapshot(scratch, request);
    return drive<RuleSelection>(run, models, () => nextSelectionStep(run));
  });
}

async function nextSelectionStep(run: ActiveRun): Promise<RuleSelection | { tasks: Task[] }> {
  const { snapshot } = run;
  const queue = createTaskQueue(snapshot, await readAnswers(run));
  const selection = selectRules(snapshot, snapshot.settings.model ? queue.ask : undefined);
  return selection ?? { tasks: queue.runnable() };
}

/** A linter returns the problems that it finds in the files, and never throws because of one. */
type Linter = (files: FileSource) => Promise<SettingProblem[]>;

const LINTERS: Linter[] = [
  lintRuleFiles,
  lintExclusions,
  lintSharedLog,
  (files) => lintCheckFiles(files, validatePatternCheck),
];

/** Lists the problems in the working tree's settings and rule files, sorted by file and line. */
export async function lintRules(invocation: Invocation): Promise<SettingProblem[]> {
  const problems = await withScratchRun(await openRequest(invocation), async ({ objects }) => {
    const change = await freezeScope(objects, { kind: "uncommitted" }, []);
    const { files } = await trustedFiles(objects, change, true);
    return Promise.all(LINTERS.map((lint) => lint(files)));
  });
  const distinct = uniqueBy(
    problems.flat(),
    ({ file, line, message }) => `${file}:${line}:${message}`,
  );
  return distinct.sort((a, b) => compareText(a.file, b.file) || a.line - b.line);
}
