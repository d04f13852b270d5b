import { setTimeout as sleep } from "node:timers/promises";
import type { LanguageModelV3ToolCallPart } from "@ai-sdk/provider";
import { z } from "zod";
import type { Job, ReplyBody } from "../../core/task.js";
import { count } from "../../support/text.js";
import { type Attempt, failed, type Provider } from "../backend.js";
import { MAX_RESULT_LENGTH } from "../browsing.js";
import { MIN_OUTPUT_TOKENS, type Tokens } from "../budget.js";
import { findJson } from "../find-json.js";
import type { ServerCapabilities } from "./capabilities.js";
import type { Connect } from "./connection.js";
import { describeFault, type RequestError } from "./errors.js";
import { CutDetector } from "./prompt-cuts.js";
import type { Received } from "./request.js";
import { type Exchange, Server } from "./server.js";
import { sizeOf } from "./size.js";
import { runTool, SUBMIT, type ToolCallResult, Transcript } from "./transcript.js";

/** A tool call that the model wrote out as text, and that its server did not recognise. */
const writtenCallSchema = z.object({ name: z.literal(SUBMIT), arguments: z.looseObject({}) });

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

function isEmpty(input: unknown): boolean {
  return Object.keys(input as object).length === 0;
}

const MAX_FAILED_REQUESTS = 3;
/** With doubling waits, these outlast a rate limit that counts by the minute. */
const MAX_BUSY_REPLIES = 7;
const FIRST_RETRY_MS = 250;
const FIRST_BUSY_WAIT_MS = 1_000;
const MAX_WAIT_MS = 10 * 60_000;

/** Reasoning counts as output, so this is far more than an answer needs. */
const FIRST_OUTPUT_TOKENS = 16_000;
/** The share of the window that a prompt may fill; its size is only an estimate. */
const USABLE_WINDOW = 0.95;
/** The share of the window that tool results may bring a prompt to. The rest is for the answer. */
const BROWSING_WINDOW = 0.7;
const MAX_TOOL_ROUNDS = 16;
const MAX_CALLS_A_ROUND = 12;
/** With less room than this many characters, another round would show nothing of use. */
const MIN_RESULT_LENGTH = 1_500;
/** Numbered code is dense. */
const RESULT_CHARACTERS_PER_TOKEN = 2.5;

const TOO_LARGE: ReplyBody = { kind: "too-large" };

/** The job's end, or `undefined` to send the transcript again. */
type Step = ReplyBody | undefined;

/** A backend that holds a conversation for each job, over one provider's API. */
export function apiBackend(connect: Connect): Provider["open"] {
  return async (setting) => {
    const server = new Server(await connect(setting), setting);
    return (job, attempt) => new Conversation(server, job, attempt).run();
  };
}

/** Takes one job to its end. Each way of going on is counted, so there always is one. */
class Conversation {
  readonly #server: Server;
  readonly #job: Job;
  readonly #attempt: Attempt;
  readonly #transcript: Transcript;
  readonly #cuts = new CutDetector();
  #needsAllRoom = false;
  /** The server's count of tokens over our estimate, where that is more than one. */
  #density = 1;
  #rounds = 0;
  #failures = 0;
  #busyReplies = 0;
  /** The server's count of replies when it last turned this job away. */
  #repliesWhenBusy = 0;

  constructor(server: Server, job: Job, attempt: Attempt) {
    this.#server = server;
    this.#job = job;
    this.#attempt = attempt;
    this.#transcript = new Transcript(job, server.connection, server.dialect);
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
    if (mostOutput < MIN_OUTPUT_TOKENS) return this.#shorten();

    // Some servers refuse a request whose prompt and room for output together pass the window.
    const safeOutput = Math.max(Math.floor(room / 2), MIN_OUTPUT_TOKENS);
    const usualOutput = Math.min(FIRST_OUTPUT_TOKENS, safeOutput, mostOutput);
    const wanted = { input, output: this.#needsAllRoom ? mostOutput : usualOutput };
    const exchange = await this.#server.exchange(request, dialect, wanted, this.#attempt);
    if (exchange.fault) return this.#afterFault(exchange.fault, dialect);
    const reported = exchange.usage?.inputTokens.total ?? 0;
    if (this.#cuts.wasCut(request, size, reported)) {
      return failed(
        `The server cut the prompt to ${count(reported, "token")}, so the model saw only part of ` +
          "it. Give the server a larger window, and state its size with --context-window.",
      );
    }
    this.#density = Math.max(1, reported / size.likely);
    if (exchange.isCutOff) return this.#afterCutOff(exchange, wanted, mostOutput);
    const end = await this.#afterReply(exchange);
    if (end?.kind === "answer" && !request.tools) this.#server.learnFromAnswerWithoutTools();
    return end;
  }

  async #afterReply(exchange: Exchange): Promise<Step> {
    const value = answerIn(exchange);
    if (value !== undefined) return { kind: "answer", value };

    const calls = exchange.parts.filter((part) => part.type === "tool-call");
    const mayBrowse = this.#job.trees !== undefined && !this.#transcript.isFinal;
    if (mayBrowse && calls.length > 0 && calls.every((call) => call.toolName !== SUBMIT)) {
      this.#transcript.addRound(exchange, await this.#runTools(calls));
      this.#rounds++;
      if (!this.#mayBrowseOn()) this.#transcript.demandAnswer();
      return undefined;
    }
    const refusals = calls.map((call) => ({ call, text: "That is no valid answer." }));
    this.#transcript.addRound(exchange, refusals);
    this.#transcript.demandAnswer();
    return this.#fail(`The model gave no answer in ${MAX_FAILED_REQUESTS} tries.`);
  }

  #runTools(calls: LanguageModelV3ToolCallPart[]): Promise<ToolCallResult[]> {
    const share = this.#roomForResults() / Math.min(calls.length, MAX_CALLS_A_ROUND);
    const room = Math.min(share, MAX_RESULT_LENGTH);
    const results = calls.map(async (call, index) => {
      if (index >= MAX_CALLS_A_ROUND) return { call, text: "Not run: too many calls at once." };
      return { call, text: await runTool(call.toolName, call.input, this.#job, room) };
    });
    return Promise.all(results);
  }

  #mayBrowseOn(): boolean {
    return (
      this.#rounds < MAX_TOOL_ROUNDS &&
      this.#roomForResults() >= MIN_RESULT_LENGTH &&
      this.#attempt.meter.allowsBrowsing(this.#inputTokens())
    );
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
    if (wanted.output >= mostOutput || ++this.#failures >= MAX_FAILED_REQUESTS) return TOO_LARGE;
    this.#needsAllRoom = true;
    return undefined;
  }

  async #afterFault(fault: RequestError, sent: ServerCapabilities): Promise<Step> {
    if (this.#server.learnFrom(fault, sent)) return undefined;
    this.#server.checkUsable(fault);
    const reason = describeFault(fault);
    if (fault.kind === "overflow") return this.#shorten();
    if (fault.kind === "final") return failed(reason);
    // Servers differ most in what they want of earlier turns: their order, reasoning, signatures.
    if (fault.kind === "refused") {
      return this.#transcript.flattenHistory(sent) ? this.#fail(reason) : failed(reason);
    }
    if ((fault.retryAfterMs ?? 0) > MAX_WAIT_MS) {
      return failed(`The server asks for too long a wait. Use --resume later. ${reason}`);
    }
    return fault.kind === "busy" ? this.#waitForTurn(fault) : this.#tryAgain(fault, sent);
  }

  /** While other jobs get replies, the server is only rationing, and waiting will pay. */
  #waitForTurn(fault: RequestError): Step {
    if (this.#server.replies > this.#repliesWhenBusy) this.#busyReplies = 0;
    this.#repliesWhenBusy = this.#server.replies;
    if (++this.#busyReplies >= MAX_BUSY_REPLIES) return failed(describeFault(fault));
    this.#server.pause(fault.retryAfterMs ?? FIRST_BUSY_WAIT_MS * 2 ** (this.#busyReplies - 1));
    return undefined;
  }

  async #tryAgain(fault: RequestError, sent: ServerCapabilities): Promise<Step> {
    this.#server.pause(fault.retryAfterMs ?? 0);
    const end = this.#fail(describeFault(fault));
    if (end) return end;
    // A chat template that cannot lay out the turns shows as a server error.
    if (this.#failures === MAX_FAILED_REQUESTS - 1) this.#transcript.flattenHistory(sent);
    await sleep(FIRST_RETRY_MS * this.#failures ** 2, null, { signal: this.#attempt.signal });
    return undefined;
  }

  /** Gives up tool results to make the prompt fit. With none left, the job itself is too large. */
  #shorten(): Step {
    if (!this.#transcript.dropLastRound()) return TOO_LARGE;
    this.#transcript.demandAnswer();
    return undefined;
  }

  #fail(reason: string): Step {
    return ++this.#failures >= MAX_FAILED_REQUESTS ? failed(reason) : undefined;
  }
}
