import type { ReviewOptions } from "../core/options.js";
import type { RuleSelection } from "../core/rule-selection.js";
import type { Task } from "../core/task.js";
import { openDesk } from "../review/desk.js";
import { selectRules } from "../review/rules/select.js";
import type { ActiveRun } from "./run/active-run.js";
import { connect } from "./run/connect.js";
import { drive } from "./run/driver.js";
import { openRequest } from "./run/request.js";
import { examine, withScratchRun } from "./run/examine.js";
import { readAnswers } from "./store/answers.js";

/** The rules that a review would load. The matcher's answer is cached, so the review reuses it. */
export async function rulesFor(options: ReviewOptions): Promise<RuleSelection> {
  const request = await openRequest(options);
  const models = await connect(request);
  // Looking at rules runs no command, even in a trusted repository.
  const looking = { ...request, user: { ...request.user, trusted: [] } };
  return withScratchRun(looking, async (scratch) => {
    const run = await examine(scratch, looking);
    return drive<RuleSelection>(run, models, () => nextSelectionStep(run));
  });
}

async function nextSelectionStep(run: ActiveRun): Promise<RuleSelection | { tasks: Task[] }> {
  const { snapshot } = run;
  const desk = openDesk(snapshot, await readAnswers(run));
  const selection = selectRules(snapshot, snapshot.settings.model ? desk.ask : undefined);
  return selection ?? { tasks: desk.runnable() };
}
