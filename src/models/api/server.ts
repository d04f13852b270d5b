// Holds what all jobs share about one model's server: its capabilities and its rate-limit pauses.
import { setTimeout as sleep } from "node:timers/promises";
import type { LanguageModelV3CallOptions } from "@ai-sdk/provider";
import { createFetch } from "../../support/network.js";
import { count } from "../../support/text.js";
import type { Attempt, BackendOptions } from "../backend.js";
import { NOTHING_SPENT, type Spent } from "../budget.js";
import type { Tokens } from "../prices.js";
import {
  type RuledOut,
  capabilityChange,
  initialCapabilities,
  type ServerCapabilities,
} from "./capabilities.js";
import type { Connection } from "./connection.js";
import { usageErrorFor, type RequestError } from "./errors.js";
import { withCustomHeaders } from "./headers.js";
import { Outage } from "./outage.js";
import { receive, type Received } from "./request.js";
import { tokensIn } from "./size.js";

/** A shorter wait is not worth a line on the terminal. */
const NOTICEABLE_WAIT_MS = 5_000;
/** No proxy can reach Ollama's default address, and the code must not be sent to one to find out. */
const OLLAMA_HOSTS = ["localhost:11434", "127.0.0.1:11434", "[::1]:11434"];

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
  readonly ruledOut: RuledOut = { input: 0, output: 0, effort: false };
  readonly fetch: typeof fetch;
  readonly #options: BackendOptions;
  readonly #outage: Outage;
  #hasCalledTool = false;
  #resumesAt = 0;

  constructor(connection: Connection, options: BackendOptions) {
    this.connection = connection;
    this.#options = options;
    this.fetch = withCustomHeaders(createFetch(options.env, OLLAMA_HOSTS), options);
    this.#outage = new Outage(options.env);
    this.capabilities = initialCapabilities(
      connection,
      options.endpoint.contextWindow ?? options.price?.contextWindow,
    );
  }

  /** The request asks for `capabilities.maxEffort`, if the capabilities allow an effort at all. */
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
      const withEffort = capabilities.takesEffort ? this.connection.withEffort : undefined;
      const sent = withEffort?.(limitedRequest, capabilities.maxEffort) ?? limitedRequest;
      const received = await receive(this, capabilities, sent, onReply);
      this.#outage.record(received.error);
      if (!received.error) {
        this.#learnFromReply(request, received);
        this.ruleOut({
          input: wanted.input,
          output: outputTokens,
          effort: capabilities.takesEffort,
        });
      }
      return { ...received, outputTokens, spent: spentOn(received, wanted) };
    });
  }

  /** Records that a request of this size is no cause for a refusal. */
  ruleOut({ input, output, effort }: RuledOut): void {
    this.ruledOut.input = Math.max(this.ruledOut.input, input);
    this.ruledOut.output = Math.max(this.ruledOut.output, output);
    this.ruledOut.effort ||= effort;
  }

  /** Delays the next request of every job by this long. */
  pause(milliseconds: number): void {
    if (milliseconds >= NOTICEABLE_WAIT_MS && Date.now() >= this.#resumesAt) {
      const wait = count(Math.round(milliseconds / 1000), "second");
      this.warn(`is busy. Waiting ${wait}.`);
    }
    this.#resumesAt = Math.max(this.#resumesAt, Date.now() + milliseconds);
  }

  /**
   * Waits before a job's next try, after `tries` errors in a row that began at `since`. Returns
   * false at once if the job should give up.
   */
  async waitAfter(
    error: RequestError,
    tries: number,
    since: number,
    signal: AbortSignal,
  ): Promise<boolean> {
    const next = this.#outage.nextWait(error, tries, since);
    if (!next) return false;
    if (next.isWorthNotice) {
      const withoutStatus = error.kind === "busy" ? "is busy" : "cannot be reached";
      const cause = error.status === undefined ? withoutStatus : `answered ${error.status}`;
      const patience = count(next.patienceMs / 1000, "second");
      this.warn(`${cause}. Trying again for up to ${patience}.`);
    }
    this.pause(error.retryAfterMs ?? 0);
    await sleep(next.waitMs, null, { signal });
    return true;
  }

  /**
   * Updates the capabilities from an error, and returns whether the request is now worth retrying.
   */
  learnFrom(error: RequestError, sent: ServerCapabilities): boolean {
    const change = error.kind === "busy" ? undefined : capabilityChange(error, sent);
    if (!change) return false;
    // A model that has already called a tool supports tools, so the error only mentions them.
    if (change.takesTools === false && this.#hasCalledTool) return false;
    this.adopt(change);
    return true;
  }

  /**
   * Some servers accept tools but never show them to the model. If a model has never called a tool,
   * and answers once they are removed, they are no longer sent.
   */
  learnFromAnswerWithoutTools(): void {
    if (this.capabilities.mayDropTools) this.adopt({ takesTools: false });
  }

  #learnFromReply({ tools }: LanguageModelV3CallOptions, { parts }: Received): void {
    this.replies++;
    this.#hasCalledTool ||= parts.some(({ type }) => type === "tool-call");
    const hasText = parts.some((part) => part.type === "text" && part.text.trim() !== "");
    if (this.#hasCalledTool) this.adopt({ mayDropTools: false });
    else if (tools && hasText) this.adopt({ mayDropTools: true });
  }

  /** Applies a change to the requests of every job. */
  adopt(change: Partial<ServerCapabilities>): void {
    // Another job may have learned a lower limit meanwhile.
    const maxOutputTokens = Math.min(
      this.capabilities.maxOutputTokens,
      change.maxOutputTokens ?? Infinity,
    );
    this.capabilities = { ...this.capabilities, ...change, maxOutputTokens };
    if (change.takesEffort === false) {
      this.warn(`refused the reasoning effort, so none is sent.`);
    }
    if (change.takesTools === false) {
      this.warn(`takes no tools, so it reads only its briefs.`);
    }
    if (change.contextWindow !== undefined) {
      this.warn(
        `has a window of ${count(change.contextWindow, "token")}. State it ` +
          "with --context-window, so that tasks are planned to fit.",
      );
    }
  }

  /** Tells the user something about this model. The text follows its name. */
  warn(text: string): void {
    this.#options.warn(`${this.#options.name} ${text}`);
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
