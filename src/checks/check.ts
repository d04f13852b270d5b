// The interface that every check implements, and the context that it runs in.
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

/** A check returns this to set its own status or detail. Otherwise its hits decide the status. */
export interface CheckOutcome {
  hits: Hit[];
  status?: CheckStatus;
  detail?: string;
}

/** A test of the change that needs no model. Each built-in check has a row in docs/checks.md. */
export interface Check<Context = CheckContext> {
  id: string;
  title: string;
  /** The angle whose finder judges its leads. */
  owner: Angle;
  category: Category;
  /** Returns the reason to skip the check for this change, or undefined to run it. */
  skip?(context: Context): string | undefined;
  /**
   * Returns the most important hits first, because repeated leads are merged and the rest capped.
   */
  run(context: Context): Hit[] | CheckOutcome | Promise<Hit[] | CheckOutcome>;
}
