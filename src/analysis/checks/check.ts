import type { CheckStatus, Hit } from "../../core/check.js";
import type { History } from "../../core/map.js";
import type { Angle, Category } from "../../core/vocabulary.js";
import type { CodeFacts } from "../facts/code/code-facts.js";
import type { DependencyFacts } from "../facts/dependencies/dependency-facts.js";
import type { Subject } from "../subject.js";

export interface CheckContext extends Subject {
  code: CodeFacts;
  dependencies: DependencyFacts;
  history: History["facts"];
}

/** For a check that has more to say than its hits. By default they decide the status. */
export interface Outcome {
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
  run(context: Context): Hit[] | Outcome | Promise<Hit[] | Outcome>;
}
