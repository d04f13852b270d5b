// Runs the stages of a review over the answers so far, and gives the next tasks or the report.
import type { Report } from "../core/report.js";
import type { Snapshot } from "../core/snapshot.js";
import type { Answers, Ask, Task } from "../core/task.js";
import { checkResults } from "./find/check-results.js";
import {
  askAdvisor,
  findGaps,
  findInteractions,
  dropUnsupportedInteractions,
  lookAtGaps,
  sweep,
  tracePredicates,
} from "./find/extra-passes.js";
import { filterCandidates } from "./find/filter.js";
import { runFindersToEnd } from "./find/go-on.js";
import { withOverviewRequest } from "./overview.js";
import { planFinders } from "./plan/plan.js";
import { buildReport } from "./report/report.js";
import { carryOver } from "./rereview/carry-over.js";
import { fixedRows, recheck, withoutRepeatedDrops } from "./rereview/recheck.js";
import { selectRules } from "./rules/select.js";
import type { StageResults } from "./stage-results.js";
import { createTaskQueue } from "./task-queue.js";
import { applyDismissals } from "./verify/dismissals.js";
import { verify } from "./verify/verify.js";

export type Step = { tasks: Task[] } | { report: Report };

/**
 * Replays the whole review from the start over the answers so far. Returns every task that can be
 * answered now or, when none is left, the report.
 */
export function advance(snapshot: Snapshot, answers: Answers): Step {
  const queue = createTaskQueue(snapshot, answers);
  const results = runStages(snapshot, queue.ask);
  if (!results) return { tasks: queue.runnable() };
  return { report: buildReport(snapshot, results, answers) };
}

/**
 * A stage returns `undefined` while it waits for an answer. The stages between two early returns do
 * not depend on each other, so their tasks run in parallel.
 */
function runStages(snapshot: Snapshot, ask: Ask): StageResults | undefined {
  const rules = selectRules(snapshot, snapshot.settings.model ? ask : undefined);
  if (!rules) return undefined;
  const { proved, leads } = checkResults(snapshot);
  const plan = planFinders(snapshot, rules.selected, leads);

  const finders = runFindersToEnd(snapshot, ask, withOverviewRequest(snapshot, plan.assignments));
  const trace = tracePredicates(snapshot, ask, plan.shards);
  const rechecked = recheck(snapshot, ask);
  if (!finders || !trace || !rechecked) return undefined;
  const found = filterCandidates(snapshot, [...finders, ...trace]);
  const gaps = findGaps(snapshot, found.kept);

  const first = verify(snapshot, ask, found.kept, proved);
  const interactions = findInteractions(snapshot, ask, plan.shards, found.kept);
  const secondLook = lookAtGaps(snapshot, ask, plan.shards, gaps);
  if (!first || !interactions || !secondLook) return undefined;

  const swept = sweep(snapshot, ask, plan.shards, first.kept);
  if (!swept) return undefined;
  const late = filterCandidates(snapshot, [...interactions, ...secondLook, ...swept]);
  const supported = dropUnsupportedInteractions(late.kept, found.kept, first.kept);
  const second = verify(snapshot, ask, supported.kept, first);
  if (!second) return undefined;

  const filteredOut = [found, late, rechecked].flatMap((stage) => stage.dropped);
  const fresh = applyDismissals(snapshot, ask, second, filteredOut);
  const earlier = applyDismissals(snapshot, ask, rechecked);
  if (!fresh || !earlier) return undefined;

  const verified = carryOver(snapshot, ask, fresh, earlier);
  if (!verified) return undefined;
  const advice = askAdvisor(snapshot, ask, plan.shards, verified.kept);
  if (!advice) return undefined;

  const passes = [...finders, ...trace, ...interactions, ...secondLook, ...swept];
  const dropped = withoutRepeatedDrops(
    [found, late, supported, verified].flatMap((stage) => stage.dropped),
  );
  const { kept, problems } = verified;
  const fixed = fixedRows(snapshot, rechecked, second);
  return { rules, leads, plan, passes, kept, dropped, problems, fixed, gaps, advice };
}
