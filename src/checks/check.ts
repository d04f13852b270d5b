import type { CodeFacts } from "../code/references/analyze.js";
import type { AnalysisInput } from "../core/analysis-input.js";
import type { CheckStatus, Hit } from "../core/check.js";
import type { History } from "../core/map.js";
import type { Angle, Category } from "../core/vocabulary.js";
import type { DependencyFacts } from "../dependencies/changes.js";

export interface CheckContext extends AnalysisInput {
  code: CodeFacts;
  dependencies: DependencyFacts;
  history: History["facts"];
}

/** For a check that has more to say than its hits. By default they decide the status. */
export interface CheckOutcome {
  hits: Hit[];
  status?: CheckStatus;
  detail?: string;
}

/** One thing that code looks for in a change. Each built-in one has a row in docs/checks.md. */
export interface Check<Context = CheckContext> {
  id: string;
  title: string;
  /** The angle whose finder judges its leads. */
  owner: Angle;
  category: Category;
  /** Why the check is not run on this change, if it is not. */
  skip?(context: Context): string | undefined;
  /** Most telling first: leads that repeat a summary are folded, and the rest capped. */
  run(context: Context): Hit[] | CheckOutcome | Promise<Hit[] | CheckOutcome>;
}
