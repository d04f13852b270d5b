// Runs one job against a model's API: tool calls, retries and shortening, until there is an answer.
import type { LanguageModelV3ToolCallPart } from "@ai-sdk/provider";
import { z } from "zod";
import { type Effort, lowerEffort } from "../../core/effort.js";
import type { Job, ReadingLimit, ReplyBody } from "../../core/task.js";
import { count } from "../../support/text.js";
import { type Attempt, failed, type Provider } from "../backend.js";
import {
  fit,
  lacksRoom,
  MAX_CALLS_PER_ROUND,
  MAX_RESULT_LENGTH,
  MAX_TOOL_ROUNDS,
} from "../browsing.js";
import { MIN_OUTPUT_TOKENS } from "../budget.js";
import type { Tokens } from "../prices.js";
import { findJson } from "../find-json.js";
import {
  capabilityChange,
  type ServerCapabilities,
  smallerRequests,
  statesLowerLimit,
} from "./capabilities.js";
import type { Connect } from "./connection.js";
import { describeRequestError, type RequestError } from "./errors.js";
import { TruncationDetector } from "./prompt-cuts.js";
import { FIRST_OUTPUT_TOKENS } from "./reasoning.js";
import { type Received, wasSpentThinking } from "./request.js";
import { type Exchange, Server } from "./server.js";
import { sizeOf } from "./size.js";
import { decodeStrings } from "./tool-calls.js";
import { isEmptyInput, runTool, SUBMIT, type ToolCallResult, Transcript } from "./transcript.js";

/** A tool call that the model wrote out as text, and that its server did not recognise. */
const writtenCallSchema = z.object({ name: z.literal(SUBMIT), arguments: z.looseObject({}) });

const MAX_FAILED_REQUESTS = 3;
/** With doubling waits, these outlast a rate limit that counts by the minute. */
const MAX_BUSY_REPLIES = 7;
const FIRST_BUSY_WAIT_MS = 1_000;
const MAX_WAIT_MS = 10 * 60_000;

/** A reply that was cut off is asked for again with this many times the room. */
const MORE_OUTPUT = 4;
/** Every server takes a prompt of this many tokens, so a smaller one is not refused for its size. */
const MIN_SUSPECT_INPUT = 4_000;
/** The share of the window that a prompt may fill; its size is only an estimate. */
const USABLE_WINDOW = 0.95;
/** The share of the window that tool results may bring a prompt to. The rest is for the answer. */
const BROWSING_WINDOW = 0.7;
/**
 * With room for fewer characters than this, another round of tool calls would show nothing useful.
 */
const MIN_RESULT_LENGTH = 1_500;
/** Code with line numbers has fewer characters to a token than prose has. */
const RESULT_CHARACTERS_PER_TOKEN = 2.5;

const MEND = `Rejected. Mend these faults, keep what was right, and ${SUBMIT} the whole answer again:`;

const TOO_LARGE: ReplyBody = { kind: "too-large" };

/** The job's final reply, or `undefined` if another request must be sent. */
type Step = ReplyBody | undefined;

/** A backend that holds a conversation for each job, over one provider's API. */
export function apiBackend(connect: Connect): Provider["open"] {
  return async (options) => {
    const server = new Server(await connect(options), options);
    return (job, attempt) => new Conversation(server, job, attempt).run();
  };
}

/** Runs one job until it ends. Every kind of retry has a limit, so the loop always finishes. */
class Conversation {
  readonly #server: Server;
  readonly #job: Job;
  readonly #attempt: Attempt;
  readonly #transcript: Transcript;
  readonly #truncation = new TruncationDetector();
  #effort: Effort | undefined;
  /** Smaller requests to try after a refusal that named no cause. The first is being tried. */
  #trials: Partial<ServerCapabilities>[] | undefined;
  /** Whether the trials only make room for this job's prompt, and so say nothing about other jobs. */
  #areTrialsOwn = false;
  /** The output limit that a trial showed to work, which this job keeps for its later requests. */
  #maxOutputTokens = Infinity;
  /** The server errors in a row, and when the first came. */
  #errors: { tries: number; since: number; hasFlattened?: boolean } | undefined;
  #needsMaxOutput = false;
  /** The server's token count divided by our estimate, and never less than one. */
  #tokenRatio = 1;
  #rounds = 0;
  #failures = 0;
  #busyReplies = 0;
  /** The value of `server.replies` when the server last told this job that it was busy. */
  #repliesWhenBusy = 0;

  constructor(server: Server, job: Job, attempt: Attempt) {
    this.#server = server;
    this.#job = job;
    this.#attempt = attempt;
    this.#effort = job.effort;
    this.#transcript = new Transcript(job, server.connection, server.capabilities);
  }

  async run(): Promise<ReplyBody> {
    let end: Step;
    while (!end) end = await this.#step();
    return end;
  }

  async #step(): Promise<Step> {
    const capabilities = this.#capabilities();
    const request = this.#transcript.request(capabilities);
    const size = sizeOf(request);
    const input = Math.ceil(size.likely * this.#tokenRatio);
    const room = Math.floor(capabilities.contextWindow * USABLE_WINDOW) - input;
    const firstOutput =
      FIRST_OUTPUT_TOKENS[capabilities.takesEffort ? capabilities.maxEffort : "none"];
    const maxOutput = Math.min(room, capabilities.maxOutputTokens, firstOutput * MORE_OUTPUT);
    if (maxOutput < MIN_OUTPUT_TOKENS) return this.#shorten();

    // Some servers reject a request if the prompt and the output limit together exceed the window.
    const safeOutput = Math.max(Math.floor(room / 2), MIN_OUTPUT_TOKENS);
    const usualOutput = Math.min(firstOutput, safeOutput, maxOutput);
    const wanted = { input, output: this.#needsMaxOutput ? maxOutput : usualOutput };
    const exchange = await this.#server.exchange(request, capabilities, wanted, this.#attempt);
    if (exchange.error) {
      const sent = { ...capabilities, maxOutputTokens: exchange.outputTokens };
      return this.#afterError(exchange.error, sent, input);
    }
    const trial = this.#trials?.[0] ?? {};
    this.#maxOutputTokens = trial.maxOutputTokens ?? this.#maxOutputTokens;
    if (!this.#areTrialsOwn) this.#server.adopt(trial);
    this.#trials = undefined;
    this.#errors = undefined;
    const reported = exchange.usage?.inputTokens.total ?? 0;
    if (this.#truncation.wasTruncated(request, size, reported)) {
      return failed(
        `The server cut the prompt to ${count(reported, "token")}, so the model saw only part of ` +
          "it. Give the server a larger window, and state its size with --context-window.",
      );
    }
    this.#tokenRatio = Math.max(1, reported / size.likely);
    if (exchange.isCutOff) return this.#afterCutOff(exchange, wanted, maxOutput);
    const end = await this.#afterReply(exchange);
    if (end?.kind === "answer" && !request.tools) this.#server.learnFromAnswerWithoutTools();
    return end;
  }

  /** The server's capabilities, narrowed to this job's effort and to what it is trying. */
  #capabilities(): ServerCapabilities {
    const known = this.#server.capabilities;
    const trial = { ...known, ...this.#trials?.[0] };
    return {
      ...trial,
      takesEffort: trial.takesEffort && this.#effort !== undefined,
      maxEffort: lowerEffort(known.maxEffort, this.#effort ?? "none"),
      maxOutputTokens: Math.min(
        known.maxOutputTokens,
        trial.maxOutputTokens,
        this.#maxOutputTokens,
      ),
    };
  }

  async #afterReply(exchange: Exchange): Promise<Step> {
    const value = answerIn(exchange, this.#job);
    if (value !== undefined) return this.#afterAnswer(exchange, value);

    const calls = exchange.parts.filter((part) => part.type === "tool-call");
    const mayBrowse = this.#job.trees !== undefined && !this.#transcript.isFinal;
    if (mayBrowse && calls.length > 0 && calls.every((call) => call.toolName !== SUBMIT)) {
      this.#transcript.addRound(exchange, await this.#runTools(calls));
      this.#rounds++;
      const limit = this.#reachedLimit();
      if (limit) this.#stopBrowsing(limit);
      return undefined;
    }
    const refusals = calls.map((call) => ({ call, text: "That is no valid answer." }));
    this.#transcript.addRound(exchange, refusals);
    this.#transcript.requireAnswer();
    return this.#fail(`The model gave no answer in ${MAX_FAILED_REQUESTS} tries.`);
  }

  /**
   * Sends an answer's faults back as the result of `submit`. An answer in plain text, or one that
   * leaves no room for a second, ends the job, and the caller asks for any correction anew.
   */
  async #afterAnswer(exchange: Exchange, value: unknown): Promise<Step> {
    const calls = exchange.parts.filter((part) => part.type === "tool-call");
    const hasRoom = this.#roomForResults() >= JSON.stringify(value).length + MIN_RESULT_LENGTH;
    const faults = calls.length > 0 && hasRoom && (await this.#job.faultsIn?.(value));
    if (!faults) return { kind: "answer", value };
    const rejection = fit([MEND, ...faults], MAX_RESULT_LENGTH);
    this.#transcript.addRound(
      exchange,
      calls.map((call) => ({ call, text: call.input === value ? rejection : "Not run." })),
    );
    return undefined;
  }

  async #runTools(calls: LanguageModelV3ToolCallPart[]): Promise<ToolCallResult[]> {
    const { meter } = this.#attempt;
    const shareOf = (characters: number): number =>
      Math.min(characters / Math.min(calls.length, MAX_CALLS_PER_ROUND), MAX_RESULT_LENGTH);
    const fitting = shareOf(this.#roomForResults());
    const room = Math.min(fitting, shareOf(this.#charactersIn(meter.roomForResults())));
    const results = await Promise.all(
      calls.map(async (call, index) => {
        if (index >= MAX_CALLS_PER_ROUND) return { call, text: "Not run: too many calls at once." };
        return { call, text: await runTool(call.toolName, call.input, this.#job, room) };
      }),
    );
    if (room < fitting && results.some(({ text }) => lacksRoom(text))) meter.cutShort = "budget";
    return results;
  }

  /** The limit, if any, that rules out another round of tool calls. */
  #reachedLimit(): ReadingLimit | undefined {
    if (this.#rounds >= MAX_TOOL_ROUNDS) return "rounds";
    if (this.#roomForResults() < MIN_RESULT_LENGTH) return "window";
    return this.#attempt.meter.allowsBrowsing(this.#inputTokens(), this.#rounds)
      ? undefined
      : "budget";
  }

  #stopBrowsing(limit: ReadingLimit): void {
    this.#attempt.meter.cutShort ??= limit;
    this.#transcript.requireAnswer();
  }

  #inputTokens(): number {
    return Math.ceil(
      sizeOf(this.#transcript.request(this.#server.capabilities)).likely * this.#tokenRatio,
    );
  }

  /** How many characters of tool results still fit in the context window. */
  #roomForResults(): number {
    const { contextWindow } = this.#server.capabilities;
    return this.#charactersIn(contextWindow * BROWSING_WINDOW - this.#inputTokens());
  }

  #charactersIn(tokens: number): number {
    return (tokens * RESULT_CHARACTERS_PER_TOKEN) / this.#tokenRatio;
  }

  /**
   * Handles a reply that hit the output limit. A partial answer can look like a clean review, so it
   * is never used, and the request is repeated only with a higher limit or a lower effort.
   */
  #afterCutOff(exchange: Exchange, wanted: Tokens, maxOutput: number): Step {
    if (exchange.outputTokens < wanted.output) throw this.#attempt.meter.overBudgetError(wanted);
    if (wanted.output < maxOutput && ++this.#failures < MAX_FAILED_REQUESTS) {
      this.#needsMaxOutput = true;
      return undefined;
    }
    if (!wasSpentThinking(exchange, exchange.spent.output)) return TOO_LARGE;
    const cause = `ran out of room to think, at ${count(wanted.output, "token")} of output`;
    const { takesEffort, maxEffort } = this.#capabilities();
    if (!takesEffort || lowerEffort(maxEffort, "low") === maxEffort) {
      return failed(`The model ${cause}. Try --effort none, or a model with more room.`);
    }
    this.#server.warn(`${cause}. Asking again with a low effort.`);
    this.#effort = "low";
    return undefined;
  }

  async #afterError(error: RequestError, sent: ServerCapabilities, input: number): Promise<Step> {
    if (this.#changeOwnEffort(error, sent) || this.#server.learnFrom(error, sent)) return undefined;
    this.#server.checkUsable(error);
    const reason = describeRequestError(error);
    if (error.kind === "final") return failed(reason);
    const mayBeTooLarge = statesLowerLimit(error, input + sent.maxOutputTokens);
    if (error.kind === "overflow" || mayBeTooLarge) {
      this.#areTrialsOwn = input > MIN_SUSPECT_INPUT;
      // The output limit may count towards the window, but the effort does not.
      if (this.#trySmaller({ ...sent, takesEffort: false })) return undefined;
      return this.#shorten(
        error.kind === "overflow" ? TOO_LARGE : { kind: "failed", reason, mayBeTooLarge },
      );
    }
    if (error.kind === "refused") return this.#afterRefusal(reason, sent, input);
    if ((error.retryAfterMs ?? 0) > MAX_WAIT_MS) {
      return failed(`The server asks for too long a wait. Use --resume later. ${reason}`);
    }
    return error.kind === "busy" ? this.#backOff(error, sent) : this.#tryAgain(error, sent);
  }

  /**
   * A model that always thinks refuses "none", and one that has taken another effort refuses only
   * this one. Other jobs then keep theirs. Returns whether the error was such a refusal.
   */
  #changeOwnEffort(error: RequestError, sent: ServerCapabilities): boolean {
    if (error.kind === "busy" || capabilityChange(error, sent)?.takesEffort !== false) return false;
    const isNone = sent.maxEffort === "none";
    if (!isNone && !this.#server.ruledOut.effort) return false;
    this.#effort = isNone ? "low" : undefined;
    const instead = isNone ? "with a low effort" : "without one";
    this.#server.warn(`refused the effort "${sent.maxEffort}". Asking again ${instead}.`);
    return true;
  }

  /** Servers word their refusals in too many ways to know them all, so less and less is asked. */
  #afterRefusal(reason: string, sent: ServerCapabilities, input: number): Step {
    // Servers differ most in what they require of earlier turns: order, reasoning and signatures.
    if (this.#transcript.flattenHistory(sent)) return this.#fail(reason);
    this.#areTrialsOwn = false;
    if (this.#trySmaller(sent)) return undefined;
    if (input > Math.max(this.#server.ruledOut.input, MIN_SUSPECT_INPUT)) {
      return this.#shorten({ kind: "failed", reason, mayBeTooLarge: true });
    }
    // Asking for less did not help, so other jobs need not try it.
    this.#server.ruleOut({
      input,
      output: this.#server.capabilities.maxOutputTokens,
      effort: true,
    });
    return failed(reason);
  }

  /** Moves on to the next smaller request, and returns false if none is left. */
  #trySmaller(sent: ServerCapabilities): boolean {
    this.#trials = this.#trials?.slice(1) ?? smallerRequests(sent, this.#server.ruledOut);
    return this.#trials.length > 0;
  }

  /**
   * Backs off from a busy server. If other jobs have had replies meanwhile, the server is only
   * limiting the rate and waiting will work, so the count of tries starts again.
   */
  async #backOff(error: RequestError, sent: ServerCapabilities): Promise<Step> {
    if (this.#server.replies > this.#repliesWhenBusy) this.#busyReplies = 0;
    this.#repliesWhenBusy = this.#server.replies;
    this.#errors ??= { tries: 0, since: Date.now() };
    if (++this.#busyReplies >= MAX_BUSY_REPLIES) {
      // An overloaded server has the rest of the patience that any server error gets.
      this.#errors.tries = this.#busyReplies;
      return this.#tryAgain(error, sent);
    }
    this.#server.pause(error.retryAfterMs ?? FIRST_BUSY_WAIT_MS * 2 ** (this.#busyReplies - 1));
    return undefined;
  }

  async #tryAgain(error: RequestError, sent: ServerCapabilities): Promise<Step> {
    const errors = (this.#errors ??= { tries: 0, since: Date.now() });
    const { signal } = this.#attempt;
    if (!(await this.#server.waitAfter(error, ++errors.tries, errors.since, signal))) {
      return failed(describeRequestError(error));
    }
    // A chat template that cannot render the turns causes a server error, so the third try is sent
    // with the history flattened. If that fails too, the turns were not the cause.
    if (errors.hasFlattened) this.#transcript.restoreHistory();
    errors.hasFlattened = errors.tries === 2 && this.#transcript.flattenHistory(sent);
    return undefined;
  }

  /**
   * Drops the latest tool results so that the prompt fits. If there are none, the job itself is too
   * large.
   */
  #shorten(tooLarge = TOO_LARGE): Step {
    if (!this.#transcript.dropLastRound()) return tooLarge;
    this.#stopBrowsing("window");
    return undefined;
  }

  #fail(reason: string): Step {
    return ++this.#failures >= MAX_FAILED_REQUESTS ? failed(reason) : undefined;
  }
}

/** What the model submitted, or else the JSON in the text of a reply that calls no tool. */
function answerIn({ parts }: Received, { schema }: Job): unknown {
  const calls = parts.filter((part) => part.type === "tool-call");
  if (calls.length > 0) {
    // Arguments that were not JSON arrive as an empty object.
    return calls.findLast(({ toolName, input }) => toolName === SUBMIT && !isEmptyInput(input))
      ?.input;
  }
  const value = findJson(parts.map((part) => (part.type === "text" ? part.text : "")).join(""));
  return decodeStrings(writtenCallSchema.safeParse(value).data?.arguments ?? value, schema);
}
