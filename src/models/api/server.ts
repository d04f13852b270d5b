// Holds what all jobs share about one model's server: its capabilities and its rate-limit pauses.
import { setTimeout as sleep } from "node:timers/promises";
import type { LanguageModelV3CallOptions } from "@ai-sdk/provider";
import { count } from "../../support/text.js";
import type { Attempt, BackendOptions } from "../backend.js";
import { NOTHING_SPENT, type Spent } from "../budget.js";
import type { Tokens } from "../prices.js";
import { capabilityChange, initialCapabilities, type ServerCapabilities } from "./capabilities.js";
import type { Connection } from "./connection.js";
import { usageErrorFor, type RequestError } from "./errors.js";
import { receive, type Received } from "./request.js";
import { tokensIn } from "./size.js";

/** A shorter wait is not worth a line on the terminal. */
const NOTICEABLE_WAIT_MS = 5_000;

export interface Exchange extends Received {
  spent: Spent;
  /** The output token limit that the budget allowed for this request. */
  outputTokens: number;
}

/**
 * One model's API. What one job learns about it, such as an unsupported feature, applies to all
 * jobs.
 */
export class Server {
  readonly connection: Connection;
  capabilities: ServerCapabilities;
  /** How many requests have been answered without an error. */
  replies = 0;
  readonly #options: BackendOptions;
  #hasCalledTool = false;
  #resumesAt = 0;

  constructor(connection: Connection, options: BackendOptions) {
    this.connection = connection;
    this.#options = options;
    this.capabilities = initialCapabilities(
      options.endpoint.contextWindow ?? options.price?.contextWindow,
    );
  }

  async exchange(
    request: LanguageModelV3CallOptions,
    capabilities: ServerCapabilities,
    wanted: Tokens,
    { meter, signal, onReply }: Attempt,
  ): Promise<Exchange> {
    while (Date.now() < this.#resumesAt) {
      await sleep(this.#resumesAt - Date.now(), null, { signal });
    }
    signal.throwIfAborted();
    return meter.pay(wanted, async (outputTokens) => {
      const limitedRequest = { ...request, maxOutputTokens: outputTokens, abortSignal: signal };
      const received = await receive(this.connection, capabilities, limitedRequest, onReply);
      if (!received.error) this.#learnFromReply(request, received);
      return { ...received, outputTokens, spent: spentOn(received, wanted) };
    });
  }

  /** Delays the next request of every job by this long. */
  pause(milliseconds: number): void {
    if (milliseconds >= NOTICEABLE_WAIT_MS && Date.now() >= this.#resumesAt) {
      const wait = count(Math.round(milliseconds / 1000), "second");
      this.#options.warn(`${this.#options.name} is busy. Waiting ${wait}.`);
    }
    this.#resumesAt = Math.max(this.#resumesAt, Date.now() + milliseconds);
  }

  /**
   * Updates the capabilities from an error, and returns whether the request is now worth retrying.
   */
  learnFrom(error: RequestError, sent: ServerCapabilities): boolean {
    const change = error.kind === "busy" ? undefined : capabilityChange(error.message, sent);
    if (!change) return false;
    // A model that has already called a tool supports tools, so the error only mentions them.
    if (change.takesTools === false && this.#hasCalledTool) return false;
    this.#adopt(change);
    return true;
  }

  /**
   * Some servers accept tools but never show them to the model. If a model has never called a tool,
   * and answers once they are removed, they are no longer sent.
   */
  learnFromAnswerWithoutTools(): void {
    if (this.capabilities.mayDropTools) this.#adopt({ takesTools: false });
  }

  #learnFromReply({ tools }: LanguageModelV3CallOptions, { parts }: Received): void {
    this.replies++;
    this.#hasCalledTool ||= parts.some(({ type }) => type === "tool-call");
    const hasText = parts.some((part) => part.type === "text" && part.text.trim() !== "");
    if (this.#hasCalledTool) this.#adopt({ mayDropTools: false });
    else if (tools && hasText) this.#adopt({ mayDropTools: true });
  }

  #adopt(change: Partial<ServerCapabilities>): void {
    this.capabilities = { ...this.capabilities, ...change };
    if (change.takesTools === false) {
      this.#options.warn(`${this.#options.name} takes no tools, so it reads only its briefs.`);
    }
    if (change.contextWindow !== undefined) {
      this.#options.warn(
        `${this.#options.name} has a window of ${count(change.contextWindow, "token")}. State it ` +
          "with --context-window, so that tasks are planned to fit.",
      );
    }
  }

  /** Throws a `UsageError` if no request to this model can succeed. */
  checkUsable(error: RequestError): void {
    const refusal = usageErrorFor(error, this.#options.name, this.connection.keyVariable);
    if (refusal) throw refusal;
  }
}

/**
 * If the server reports no usage, our estimate is charged. Otherwise the budget would never run
 * out.
 */
function spentOn({ usage, hasBegun, characters }: Received, wanted: Tokens): Spent {
  if (!hasBegun) return NOTHING_SPENT;
  return {
    input: usage?.inputTokens.total || wanted.input,
    cacheRead: usage?.inputTokens.cacheRead,
    cacheWrite: usage?.inputTokens.cacheWrite,
    output: usage?.outputTokens.total || tokensIn(characters),
  };
}
