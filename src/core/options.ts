// The options of a review, and the progress events that it emits.
import type { Scope } from "./change.js";
import type { Effort } from "./effort.js";
import type { Report } from "./report.js";
import type { Estimate, Usage } from "./usage.js";
import type { FailOn, Level, Role } from "./vocabulary.js";
import type { Environment } from "../support/program-path.js";

/** Where a call runs, and how it is watched and stopped. */
export interface Invocation {
  cwd: string;
  env: Environment;
  signal?: AbortSignal;
  onProgress?: (event: ProgressEvent) => void;
}

/** The options of a review. Each mirrors the command's flag of the same name. */
export interface ReviewOptions extends Partial<Invocation> {
  scope?: Scope;
  /** Globs that narrow the scope. */
  paths?: string[];
  level?: Level | "auto";
  model?: string;
  baseUrl?: string;
  contextWindow?: number;
  /** How hard the models think, in every role. By default it follows the level. */
  effort?: Effort;
  requireModel?: boolean;
  failOn?: FailOn;
  allowIncomplete?: boolean;
  allowCommands?: boolean;
  /** `false` runs tests in a scratch copy alone, with the user's own permissions. */
  sandbox?: boolean;
  trustConfig?: boolean;
  budgetTokens?: number;
  budgetUsd?: number;
  /** Seconds that one task may take. */
  timeout?: number;
  concurrency?: number;
  resume?: boolean;
  cache?: boolean;
  full?: boolean;
  /** What the change should do: a file's path, an issue's URL, or `#42`. */
  spec?: string;
  focus?: string;
  advisories?: boolean;
  debt?: boolean;
  prove?: boolean;
  fix?: boolean;
  loop?: boolean;
  /** With `fix` or `loop`, keeps the test that proves each fix. */
  keepTests?: boolean;
  publish?: boolean;
}

export type TaskState = "started" | "answered" | "cached" | "rejected" | "too-large" | "failed";

export type ProgressEvent =
  | { type: "scope"; run: string; description: string; files: number }
  | { type: "estimate"; estimate: Estimate }
  | { type: "task"; id: string; role: Role; name: string; state: TaskState; usage?: Usage }
  /** The report before any fix is applied. */
  | { type: "reviewed"; report: Report }
  | { type: "step"; message: string }
  | { type: "warning"; message: string };
