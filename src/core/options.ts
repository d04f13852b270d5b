import type { Scope } from "./change.js";
import type { ProgressEvent } from "./progress.js";
import type { FailOn, Level } from "./vocabulary.js";

export type Environment = Readonly<Record<string, string | undefined>>;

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
  requireModel?: boolean;
  failOn?: FailOn;
  allowIncomplete?: boolean;
  allowCommands?: boolean;
  trustConfig?: boolean;
  budgetTokens?: number;
  budgetUsd?: number;
  /** Seconds that one task may take. */
  timeout?: number;
  concurrency?: number;
  resume?: boolean;
  cache?: boolean;
  full?: boolean;
  /** The path of a file that says what the change should do. */
  spec?: string;
  focus?: string;
  advisories?: boolean;
  debt?: boolean;
  prove?: boolean;
  fix?: boolean;
  loop?: boolean;
  publish?: boolean;
}
