import type { Trees } from "./trees.js";
import type { Estimate, Usage } from "./usage.js";

/** A prompt in the order that it is sent, from the most shared part to the least. */
export interface Prompt {
  system: string;
  /** Byte-identical among sibling jobs, so worth the provider's cache. */
  prefix: string;
  /** This job's own part. Its last line must stay the last line of the message. */
  instructions: string;
}

/** One whole job for one model. A backend knows nothing else of a review. */
export interface Job extends Prompt {
  /** As the user named it: `anthropic:<id>`, `codex`, `exec:<command>`. */
  model: string;
  /** The JSON Schema (draft 7) of the answer. */
  schema: Record<string, unknown>;
  /** What the model may read. Absent for a job with no tools. */
  trees?: Trees;
  /** A throwaway folder with the head tree, masked and without agent settings. Made on demand. */
  checkout(): Promise<string>;
}

/** A model's failure is a value, so that the rest of a review goes on. */
export type ReplyBody =
  { kind: "answer"; value: unknown } | { kind: "too-large" } | { kind: "failed"; reason: string };

export type Reply = ReplyBody & {
  /** The job's model, or the fallback if that answered. */
  model: string;
  usage: Usage;
};

/** All the models of one run, behind one limiter and one budget. */
export interface Models {
  /**
   * Rejects only when the run is aborted, or with a `UsageError` when a named model cannot be used
   * and no call has succeeded. `onStart` fires when the job leaves the queue.
   */
  answer(job: Job, onStart?: () => void): Promise<Reply>;
}

/** For each model's name, a hash of the server or the script that stands behind it. */
export type ModelIdentities = Record<string, string>;

export type Estimator = (prompts: readonly (Prompt & { model: string })[]) => Promise<Estimate>;
