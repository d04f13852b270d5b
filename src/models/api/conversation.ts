// Runs one job against a model's API: tool calls, retries and shortening, until there is an answer.
import { setTimeout as sleep } from "node:timers/promises";
import type { LanguageModelV3ToolCallPart } from "@ai-sdk/provider";
import { z } from "zod";
import type { Job, ReplyBody } from "../../core/task.js";
import { count } from "../../support/text.js";
import { type Attempt, failed, type Provider } from "../backend.js";
import { fit, MAX_CALLS_PER_ROUND, MAX_RESULT_LENGTH, MAX_TOOL_ROUNDS } from "../browsing.js";
import { MIN_OUTPUT_TOKENS } from "../budget.js";
import type { Tokens } from "../prices.js";
import { findJson } from "../find-json.js";
import type { ServerCapabilities } from "./capabilities.js";
import type { Connect } from "./connection.js";
import { describeRequestError, type RequestError } from "./errors.js";
import { TruncationDetector } from "./prompt-cuts.js";
import type { Received } from "./request.js";
import { type Exchange, Server } from "./server.js";
import { sizeOf } from "./size.js";
import { isEmpty, runTool, SUBMIT, type ToolCallResult, Transcript } from "./transcript.js";

/** A tool call that the model wrote out as text, and that its server did not recognise. */
const writtenCallSchema = z.object({ name: z.literal(SUBMIT), arguments: z.looseObject({}) });

const MAX_FAILED_REQUESTS = 3;
/** With doubling waits, these outlast a rate limit that counts by the minute. */
const MAX_BUSY_REPLIES = 7;
const FIRST_RETRY_MS = 250;
const FIRST_BUSY_WAIT_MS = 1_000;
const MAX_WAIT_MS = 10 * 60_000;

/**
 * The output limit of a first try. It is far more than an answer needs, because reasoning counts
 * too.
 */
const FIRST_OUTPUT_TOKENS = 16_000;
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
    this.#transcript = new Transcript(job, server.connection, server.capabilities);
  }

  async run(): Promise<ReplyBody> {
    let end: Step;
    while (!end) end = await this.#step();
    return end;
  }

  async #step(): Promise<Step> {
    const { capabilities } = this.#server;
    const request = this.#transcript.request(capabilities);
    const size = sizeOf(request);
    const input = Math.ceil(size.likely * this.#tokenRatio);
    const room = Math.floor(capabilities.contextWindow * USABLE_WINDOW) - input;
    const maxOutput = Math.min(room, capabilities.maxOutputTokens);
    if (maxOutput < MIN_OUTPUT_TOKENS) return this.#shorten();

    // Some servers reject a request if the prompt and the output limit together exceed the window.
    const safeOutput = Math.max(Math.floor(room / 2), MIN_OUTPUT_TOKENS);
    const usualOutput = Math.min(FIRST_OUTPUT_TOKENS, safeOutput, maxOutput);
    const wanted = { input, output: this.#needsMaxOutput ? maxOutput : usualOutput };
    const exchange = await this.#server.exchange(request, capabilities, wanted, this.#attempt);
    if (exchange.error) return this.#afterError(exchange.error, capabilities);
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

  async #afterReply(exchange: Exchange): Promise<Step> {
    const value = answerIn(exchange);
    if (value !== undefined) return this.#afterAnswer(exchange, value);

    const calls = exchange.parts.filter((part) => part.type === "tool-call");
    const mayBrowse = this.#job.trees !== undefined && !this.#transcript.isFinal;
    if (mayBrowse && calls.length > 0 && calls.every((call) => call.toolName !== SUBMIT)) {
      this.#transcript.addRound(exchange, await this.#runTools(calls));
      this.#rounds++;
      if (!this.#mayKeepBrowsing()) this.#transcript.requireAnswer();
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

  #runTools(calls: LanguageModelV3ToolCallPart[]): Promise<ToolCallResult[]> {
    const share = this.#roomForResults() / Math.min(calls.length, MAX_CALLS_PER_ROUND);
    const room = Math.min(share, MAX_RESULT_LENGTH);
    const results = calls.map(async (call, index) => {
      if (index >= MAX_CALLS_PER_ROUND) return { call, text: "Not run: too many calls at once." };
      return { call, text: await runTool(call.toolName, call.input, this.#job, room) };
    });
    return Promise.all(results);
  }

  #mayKeepBrowsing(): boolean {
    return (
      this.#rounds < MAX_TOOL_ROUNDS &&
      this.#roomForResults() >= MIN_RESULT_LENGTH &&
      this.#attempt.meter.allowsBrowsing(this.#inputTokens())
    );
  }

  #inputTokens(): number {
    return Math.ceil(
      sizeOf(this.#transcript.request(this.#server.capabilities)).likely * this.#tokenRatio,
    );
  }

  /** How many characters of tool results still fit in the context window. */
  #roomForResults(): number {
    const tokens = this.#server.capabilities.contextWindow * BROWSING_WINDOW - this.#inputTokens();
    return (tokens * RESULT_CHARACTERS_PER_TOKEN) / this.#tokenRatio;
  }

  /**
   * Handles a reply that hit the output limit. A partial answer can look like a clean review, so it
   * is never used, and the request is repeated only with a higher limit.
   */
  #afterCutOff(exchange: Exchange, wanted: Tokens, maxOutput: number): Step {
    if (exchange.outputTokens < wanted.output) throw this.#attempt.meter.overBudgetError(wanted);
    if (wanted.output >= maxOutput || ++this.#failures >= MAX_FAILED_REQUESTS) return TOO_LARGE;
    this.#needsMaxOutput = true;
    return undefined;
  }

  async #afterError(error: RequestError, sent: ServerCapabilities): Promise<Step> {
    if (this.#server.learnFrom(error, sent)) return undefined;
    this.#server.checkUsable(error);
    const reason = describeRequestError(error);
    if (error.kind === "overflow") return this.#shorten();
    if (error.kind === "final") return failed(reason);
    // Servers differ most in what they require of earlier turns (order, reasoning, signatures), so
    // a rejected request is retried with the history flattened.
    if (error.kind === "refused") {
      return this.#transcript.flattenHistory(sent) ? this.#fail(reason) : failed(reason);
    }
    if ((error.retryAfterMs ?? 0) > MAX_WAIT_MS) {
      return failed(`The server asks for too long a wait. Use --resume later. ${reason}`);
    }
    return error.kind === "busy" ? this.#backOff(error) : this.#tryAgain(error, sent);
  }

  /**
   * Backs off from a busy server. If other jobs have had replies meanwhile, the server is only
   * limiting the rate and waiting will work, so the count of tries starts again.
   */
  #backOff(error: RequestError): Step {
    if (this.#server.replies > this.#repliesWhenBusy) this.#busyReplies = 0;
    this.#repliesWhenBusy = this.#server.replies;
    if (++this.#busyReplies >= MAX_BUSY_REPLIES) return failed(describeRequestError(error));
    this.#server.pause(error.retryAfterMs ?? FIRST_BUSY_WAIT_MS * 2 ** (this.#busyReplies - 1));
    return undefined;
  }

  async #tryAgain(error: RequestError, sent: ServerCapabilities): Promise<Step> {
    this.#server.pause(error.retryAfterMs ?? 0);
    const end = this.#fail(describeRequestError(error));
    if (end) return end;
    // A chat template that cannot render the turns causes a server error, so the last try is sent
    // with the history flattened.
    if (this.#failures === MAX_FAILED_REQUESTS - 1) this.#transcript.flattenHistory(sent);
    await sleep(FIRST_RETRY_MS * this.#failures ** 2, null, { signal: this.#attempt.signal });
    return undefined;
  }

  /**
   * Drops the latest tool results so that the prompt fits. If there are none, the job itself is too
   * large.
   */
  #shorten(): Step {
    if (!this.#transcript.dropLastRound()) return TOO_LARGE;
    this.#transcript.requireAnswer();
    return undefined;
  }

  #fail(reason: string): Step {
    return ++this.#failures >= MAX_FAILED_REQUESTS ? failed(reason) : undefined;
  }
}

/** What the model submitted, or else the JSON in the text of a reply that calls no tool. */
function answerIn({ parts }: Received): unknown {
  const calls = parts.filter((part) => part.type === "tool-call");
  if (calls.length > 0) {
    // Arguments that were not JSON arrive as an empty object.
    return calls.findLast(({ toolName, input }) => toolName === SUBMIT && !isEmpty(input))?.input;
  }
  const value = findJson(parts.map((part) => (part.type === "text" ? part.text : "")).join(""));
  return writtenCallSchema.safeParse(value).data?.arguments ?? value;
}
