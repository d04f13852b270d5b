import type { Report } from "../core/report.js";
import type { Snapshot } from "../core/snapshot.js";
import type { Answers, Ask, Task } from "../core/task.js";
import { openDesk } from "./desk.js";
import { askAdvisor } from "./find/advisor.js";
import { checkResults } from "./find/check-results.js";
import { findGaps, lookAtGaps } from "./find/gaps.js";
import { findInteractions, keepSupported } from "./find/interactions.js";
import { runFinders } from "./find/pass.js";
import { tracePredicates } from "./find/predicate-trace.js";
import { screen } from "./find/screen.js";
import { sweep } from "./find/sweep.js";
import { planFinders } from "./plan/plan.js";
import type { Proceedings } from "./proceedings.js";
import { buildReport } from "./report/report.js";
import { carryOver, fixedRows, withoutEchoes } from "./rereview/carry-over.js";
import { recheck } from "./rereview/recheck.js";
import { selectRules } from "./rules/select.js";
import { applyDismissals } from "./verify/dismissed.js";
import { verify } from "./verify/verify.js";

export type Step = { tasks: Task[] } | { report: Report };

/**
 * The whole review, run from the top over the answers so far. It gives every task that can be
 * answered now or, when there is none, the report.
 */
export function advance(snapshot: Snapshot, answers: Answers): Step {
  const desk = openDesk(snapshot, answers);
  const proceedings = conduct(snapshot, desk.ask);
  if (!proceedings) return { tasks: desk.runnable() };
  return { report: buildReport(snapshot, proceedings, answers) };
}

/** A stage gives `undefined` while it waits. Stages between two returns run side by side. */
function conduct(snapshot: Snapshot, ask: Ask): Proceedings | undefined {
  const rules = selectRules(snapshot, snapshot.settings.model ? ask : undefined);
  if (!rules) return undefined;
  const { proved, leads } = checkResults(snapshot);
  const plan = planFinders(snapshot, rules.selected, leads);

  const finders = runFinders(snapshot, ask, plan.assignments);
  const trace = tracePredicates(snapshot, ask, plan.shards);
  const rechecked = recheck(snapshot, ask);
  if (!finders || !trace || !rechecked) return undefined;
  const found = screen(snapshot, [...finders, ...trace]);
  const gaps = findGaps(snapshot, found.kept);

  const first = verify(snapshot, ask, found.kept, proved);
  const interactions = findInteractions(snapshot, ask, plan.shards, found.kept);
  const secondLook = lookAtGaps(snapshot, ask, plan.shards, gaps);
  if (!first || !interactions || !secondLook) return undefined;

  const swept = sweep(snapshot, ask, plan.shards, first.standing);
  if (!swept) return undefined;
  const late = screen(snapshot, [...interactions, ...secondLook, ...swept]);
  const supported = keepSupported(late.kept, found.kept, first.standing);
  const second = verify(snapshot, ask, supported.kept, first);
  if (!second) return undefined;

  const screenedOut = [found, late, rechecked].flatMap((stage) => stage.dropped);
  const fresh = applyDismissals(snapshot, ask, second, screenedOut);
  const earlier = applyDismissals(snapshot, ask, rechecked);
  if (!fresh || !earlier) return undefined;

  const docket = carryOver(snapshot, fresh, earlier);
  const advice = askAdvisor(snapshot, ask, plan.shards, docket.standing);
  if (!advice) return undefined;

  const passes = [...finders, ...trace, ...interactions, ...secondLook, ...swept];
  const dropped = withoutEchoes([found, late, supported, docket].flatMap((stage) => stage.dropped));
  const { standing, problems } = docket;
  const fixed = fixedRows(snapshot, rechecked, second);
  return { rules, leads, plan, passes, standing, dropped, problems, fixed, gaps, advice };
}
