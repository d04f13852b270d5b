import { setTimeout as sleep } from "node:timers/promises";
import type { LanguageModelV3ToolCallPart } from "@ai-sdk/provider";
import type { Job, ReplyBody } from "../../core/backend.js";
import { count } from "../../core/text.js";
import { type Attempt, failed } from "../backend.js";
import { LONGEST_RESULT } from "../browsing.js";
import { LEAST_OUTPUT_TOKENS } from "../meter.js";
import type { Tokens } from "../prices.js";
import { answerIn } from "./answer.js";
import type { Dialect } from "./dialect.js";
import { describeFault, type Fault } from "./fault.js";
import type { Exchange, Server } from "./server.js";
import { sizeOf, wasCut } from "./size.js";
import { runTool, SUBMIT } from "./tools.js";
import { Transcript } from "./transcript.js";

const MOST_FAILED_REQUESTS = 3;
const MOST_BUSY_REPLIES = 6;
const FIRST_RETRY_MS = 250;
const FIRST_BUSY_WAIT_MS = 1_000;
const LONGEST_WAIT_MS = 10 * 60_000;

/** Reasoning counts as output, so this is far more than an answer needs. */
const FIRST_OUTPUT_TOKENS = 16_000;
/** The share of the window that a prompt may fill; its size is only an estimate. */
const USABLE_WINDOW = 0.95;
/** The share of the window that tool results may bring a prompt to. The rest is for the answer. */
const BROWSING_WINDOW = 0.7;
const MOST_TOOL_ROUNDS = 16;
const MOST_CALLS_A_ROUND = 12;
/** With less room than this many characters, another round would show nothing of use. */
const SHORTEST_RESULT = 1_500;
/** Numbered code is dense. */
const RESULT_CHARACTERS_PER_TOKEN = 2.5;

const TOO_LARGE: ReplyBody = { kind: "too-large" };

/** The job's end, or `undefined` to send the transcript again. */
type Step = ReplyBody | undefined;

/** Takes one job to its end. Each way of going on is counted, so there always is one. */
export class Conversation {
  readonly #server: Server;
  readonly #job: Job;
  readonly #attempt: Attempt;
  readonly #transcript: Transcript;
  #needsAllRoom = false;
  /** The server's count of tokens over our estimate, where that is more than one. */
  #density = 1;
  #rounds = 0;
  #failures = 0;
  #busyReplies = 0;

  constructor(server: Server, job: Job, attempt: Attempt) {
    this.#server = server;
    this.#job = job;
    this.#attempt = attempt;
    this.#transcript = new Transcript(job, server.connection);
  }

  async run(): Promise<ReplyBody> {
    let end: Step;
    while (!end) end = await this.#step();
    return end;
  }

  async #step(): Promise<Step> {
    const { dialect } = this.#server;
    const request = this.#transcript.request(dialect);
    const size = sizeOf(request);
    const input = Math.ceil(size.likely * this.#density);
    const room = Math.floor(dialect.contextWindow * USABLE_WINDOW) - input;
    const mostOutput = Math.min(room, dialect.mostOutputTokens);
    if (mostOutput < LEAST_OUTPUT_TOKENS) return this.#shorten();

    // Some servers refuse a request whose prompt and room for output together pass the window.
    const safeOutput = Math.max(Math.floor(room / 2), LEAST_OUTPUT_TOKENS);
    const usualOutput = Math.min(FIRST_OUTPUT_TOKENS, safeOutput, mostOutput);
    const wanted = { input, output: this.#needsAllRoom ? mostOutput : usualOutput };
    const exchange = await this.#server.exchange(request, dialect, wanted, this.#attempt);
    if (exchange.fault) return this.#afterFault(exchange.fault, dialect);
    const reported = exchange.usage?.inputTokens.total ?? 0;
    if (wasCut(size, reported)) {
      return failed(
        `The server cut the prompt to ${count(reported, "token")}, so the model saw only part of ` +
          "it. Give the server a larger window, and state its size with --context-window.",
      );
    }
    this.#density = Math.max(1, reported / size.likely);
    if (exchange.isCutOff) return this.#afterCutOff(exchange, wanted, mostOutput);
    return this.#afterReply(exchange);
  }

  async #afterReply(exchange: Exchange): Promise<Step> {
    const value = answerIn(exchange);
    if (value !== undefined) return { kind: "answer", value };

    this.#transcript.addReply(exchange);
    const calls = exchange.parts.filter((part) => part.type === "tool-call");
    const mayBrowse = this.#job.trees !== undefined && !this.#transcript.isFinal;
    if (mayBrowse && calls.length > 0 && calls.every((call) => call.toolName !== SUBMIT)) {
      await this.#browse(calls);
      return undefined;
    }
    if (calls.length > 0) await this.#addResults(calls, () => "That is no valid answer.");
    this.#transcript.demandAnswer({ showFormat: calls.length === 0 });
    return this.#fail(`The model gave no answer in ${MOST_FAILED_REQUESTS} tries.`);
  }

  async #browse(calls: LanguageModelV3ToolCallPart[]): Promise<void> {
    const share = this.#roomForResults() / Math.min(calls.length, MOST_CALLS_A_ROUND);
    await this.#addResults(calls, ({ toolName, input }, index) =>
      index < MOST_CALLS_A_ROUND
        ? runTool(toolName, input, this.#job, Math.min(share, LONGEST_RESULT))
        : "Not run: too many calls at once.",
    );
    const mayGoOn =
      ++this.#rounds < MOST_TOOL_ROUNDS &&
      this.#roomForResults() >= SHORTEST_RESULT &&
      this.#attempt.meter.allowsBrowsing(this.#inputTokens());
    if (!mayGoOn) this.#transcript.demandAnswer({ showFormat: false });
  }

  async #addResults(
    calls: LanguageModelV3ToolCallPart[],
    resultOf: (call: LanguageModelV3ToolCallPart, index: number) => string | Promise<string>,
  ): Promise<void> {
    const results = calls.map(async (call, index) => ({
      type: "tool-result" as const,
      toolCallId: call.toolCallId,
      toolName: call.toolName,
      output: { type: "text" as const, value: await resultOf(call, index) },
    }));
    this.#transcript.addResults(await Promise.all(results));
  }

  #inputTokens(): number {
    return Math.ceil(sizeOf(this.#transcript.request(this.#server.dialect)).likely * this.#density);
  }

  /** In characters. */
  #roomForResults(): number {
    const tokens = this.#server.dialect.contextWindow * BROWSING_WINDOW - this.#inputTokens();
    return (tokens * RESULT_CHARACTERS_PER_TOKEN) / this.#density;
  }

  /** Half an answer can look like a clean one, so it is never used, nor asked for again as it was. */
  #afterCutOff(exchange: Exchange, wanted: Tokens, mostOutput: number): Step {
    if (exchange.outputTokens < wanted.output) throw this.#attempt.meter.refusalOf(wanted);
    if (wanted.output >= mostOutput || ++this.#failures >= MOST_FAILED_REQUESTS) return TOO_LARGE;
    this.#needsAllRoom = true;
    return undefined;
  }

  async #afterFault(fault: Fault, sent: Dialect): Promise<Step> {
    if (this.#server.learnFrom(fault, sent)) return undefined;
    this.#server.checkUsable(fault);
    const reason = describeFault(fault);
    if (fault.kind === "overflow") return this.#shorten();
    if (fault.kind === "refused") return failed(reason);
    if ((fault.retryAfterMs ?? 0) > LONGEST_WAIT_MS) {
      return failed(`The server asks for too long a wait. Use --resume later. ${reason}`);
    }
    if (fault.kind === "busy") {
      if (++this.#busyReplies >= MOST_BUSY_REPLIES) return failed(reason);
      this.#server.pause(fault.retryAfterMs ?? FIRST_BUSY_WAIT_MS * 2 ** (this.#busyReplies - 1));
      return undefined;
    }
    this.#server.pause(fault.retryAfterMs ?? 0);
    const end = this.#fail(reason);
    const { signal } = this.#attempt;
    if (!end) await sleep(FIRST_RETRY_MS * this.#failures ** 2, null, { signal });
    return end;
  }

  /** Gives up tool results to make the prompt fit. With none left, the job itself is too large. */
  #shorten(): Step {
    if (!this.#transcript.dropLastRound()) return TOO_LARGE;
    this.#transcript.demandAnswer({ showFormat: false });
    return undefined;
  }

  #fail(reason: string): Step {
    return ++this.#failures >= MOST_FAILED_REQUESTS ? failed(reason) : undefined;
  }
}
