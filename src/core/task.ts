// The types for model tasks: the request, the job that a backend runs, and the outcome.
import type {
  AdvisorAnswer,
  ArbiterAnswer,
  Claim,
  FinderAnswer,
  FixerAnswer,
  MatcherAnswer,
  VerifierAnswer,
} from "./answers.js";
import type { BrowsableCode } from "./browsable.js";
import type { TreeIds } from "./change.js";
import type { Effort } from "./effort.js";
import type { Anchor, Dropped, Proof } from "./finding.js";
import type { RunRequest } from "./run-tool.js";
import type { Estimate, Usage } from "./usage.js";
import type { Role, Severity } from "./vocabulary.js";

/** What an answer must account for. It is printed as the last line of the brief. */
export interface Expected {
  files: string[];
  rules: string[];
  leads: string[];
  candidates: { id: string; file: string; line: number }[];
}

/** The fields of a task that are needed to validate an answer. */
export type AnswerSpec = Pick<
  Task,
  "key" | "id" | "role" | "expected" | "trees" | "renames" | "runsTests"
>;

export interface Task<R extends Role = Role> extends Prompt {
  /** A hash of everything that shapes the answer: no time, run id or absolute path. */
  key: string;
  /** The key of the first attempt. A correction has a new key but the same id. */
  id: string;
  role: R;
  name: string;
  model: string;
  expected: Expected;
  /** The JSON Schema of the answer, as text. */
  schema: string;
  /** Whether the model gets tools to read files beyond its brief. */
  browses: boolean;
  /** Whether the model may have tests run: with the `run` tool, and in a verdict. */
  runsTests?: boolean;
  /** What quotes are checked against, and what the tools read. */
  trees: TreeIds;
  /** Old name to new name, since a model may cite either. */
  renames: [string, string][];
}

/** A finder's claim whose quotes have been located in the trees. */
export interface AnchoredClaim extends Omit<Claim, "file" | "line" | "quote" | "side" | "also"> {
  anchor: Anchor;
  also: Anchor[];
}

/** A finder's claim that is malformed, or whose quote is not in the trees. */
export interface UnplacedClaim extends Omit<Dropped, "source"> {
  /** What the finder claimed, which tells whether the claim would block. */
  claimed?: { severity: Severity; rule?: string };
}

export interface FinderResult extends Omit<FinderAnswer, "findings"> {
  claims: AnchoredClaim[];
  dropped: UnplacedClaim[];
}

export interface Verdict extends Omit<VerifierAnswer["verdicts"][number], "evidence"> {
  evidence: Anchor;
  /** What its test showed. `submit` stores this in place of the test. */
  proof?: Proof;
}

/** Each role's answer as it is stored, after `submit` has checked it. */
export interface Results {
  finder: FinderResult;
  verifier: { verdicts: Verdict[] };
  matcher: MatcherAnswer;
  advisor: AdvisorAnswer;
  arbiter: ArbiterAnswer;
  fixer: FixerAnswer;
}

export type OutcomeBody<R extends Role = Role> =
  | { status: "answered"; result: Results[R] }
  /**
   * `faults` lists the validation errors, `answer` is what the model wrote, and `salvage` is the
   * part of it that is valid.
   */
  | { status: "rejected"; faults: string[]; answer: string; salvage?: Results[R] }
  | { status: "too-large" }
  | { status: "failed"; reason: string; mayBeTooLarge?: boolean };

/** How one attempt at a task ended. Only `answered` is ever cached. */
export type Outcome<R extends Role = Role> = OutcomeBody<R> & {
  /** The task's id, which its correction shares. */
  task: string;
  role: R;
  model: string;
  usage: Usage;
  cached?: boolean;
  cutShort?: ReadingLimit;
};

/** What made a model answer before it had made all the tool calls that it might have. */
export type ReadingLimit = "budget" | "window" | "rounds";

/** The outcomes so far, by task key. */
export type Answers = ReadonlyMap<string, Outcome>;

/** A task is corrected at most once, so the correction's key can be derived from its id. */
export function correctionKey(id: string): string {
  return `${id}-correction`;
}

/** The model name of tasks that a host agent answers. */
export const HOST_MODEL = "host";

/** The parts of a task that a stage supplies. `Ask` fills in the rest. */
export interface TaskRequest<R extends Role> {
  role: R;
  name: string;
  prefix: string;
  instructions: string;
  expected: Partial<Expected>;
  browses: boolean;
  /** Angles under which the user's config may have given this task its own model. */
  angles?: readonly string[];
  /** Distinguishes tasks that are deliberately identical, so that each gets its own key. */
  sample?: number;
}

/** A task's final result. `beforeCorrection` is the valid part of a rejected first answer. */
export type Settled<R extends Role> = { beforeCorrection?: Results[R] } & (
  | { ok: true; result: Results[R] }
  | { ok: false; reason: string; tooLarge: boolean; salvage?: Results[R] }
);

/** Returns a task's final result. If it has none yet, queues the task and returns `undefined`. */
export type Ask = <R extends Role>(request: TaskRequest<R>) => Settled<R> | undefined;

/** A prompt in the order that it is sent, from the most shared part to the least. */
export interface Prompt {
  system: string;
  /** This part is byte-identical across related jobs, so the provider can cache it. */
  prefix: string;
  /** This job's own part. Its last line must stay the last line of the message. */
  instructions: string;
}

/** One whole job for one model. A backend knows nothing else of a review. */
export interface Job extends Prompt {
  /** The id under which the job was planned, if it was. */
  id?: string;
  /** As the user named it: `anthropic:<id>`, `codex`, `exec:<command>`. */
  model: string;
  /** How hard the model should think. Without it, the backend asks for nothing. */
  effort?: Effort;
  /** The JSON Schema (draft 7) of the answer. */
  schema: Record<string, unknown>;
  /** What the model may read. Absent for a job with no tools. */
  trees?: BrowsableCode;
  /** Runs a test that the model wrote, and says how it went. Absent where no test can run. */
  runTest?(request: RunRequest): Promise<string>;
  /** A throwaway folder with the head tree, masked and without agent settings. Made on demand. */
  checkout(): Promise<string>;
  /**
   * Lets a backend that holds a conversation have an answer mended in it, where the model still has
   * what it read. Returns the faults to mend, or nothing if the answer ends the job.
   */
  faultsIn?(answer: unknown): Promise<string[] | undefined>;
}

/** A model's failure is a value, so that the rest of a review goes on. */
export type ReplyBody =
  | { kind: "answer"; value: unknown }
  | { kind: "too-large" }
  /** `mayBeTooLarge` marks a refusal that named no cause, for which a smaller task is worth a try. */
  | { kind: "failed"; reason: string; mayBeTooLarge?: boolean };

export type Reply = ReplyBody & {
  /** The job's model, or the fallback if that answered. */
  model: string;
  usage: Usage;
  cutShort?: ReadingLimit;
};

export type PlannedTask = Task & { effort: Effort };

/** All the work that a run is known to have left. */
export interface WorkPlan {
  /** The tasks that are about to be sent. */
  now: PlannedTask[];
  later: PlannedTask[];
  /** Who will verify the claims of the planned finders, if anyone. */
  verifier?: { model: string; effort: Effort; batchSize: number };
}

/** All the models of one run, behind one limiter and one budget. */
export interface Models {
  /** Keeps enough of the budget for this work, in place of any earlier plan, and estimates it. */
  plan(work: WorkPlan): Promise<Estimate>;
  /**
   * Rejects only when the run is aborted, or with a `UsageError` when a named model cannot be used
   * and no call has succeeded. `onStart` fires when the job leaves the queue.
   */
  answer(job: Job, onStart?: () => void): Promise<Reply>;
}

/** Maps each model name to a hash of the server or script that it refers to. */
export type ModelIdentities = Record<string, string>;
