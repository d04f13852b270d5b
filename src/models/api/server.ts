import { setTimeout as sleep } from "node:timers/promises";
import type { LanguageModelV3CallOptions } from "@ai-sdk/provider";
import { count } from "../../support/text.js";
import type { Attempt, BackendOptions } from "../backend.js";
import { NOTHING_SPENT, type Spent, type Tokens } from "../budget.js";
import { adaptation, hopefulDialect, type ServerCapabilities } from "./capabilities.js";
import type { Connection } from "./connection.js";
import { refusalOf, type RequestError } from "./errors.js";
import { receive, type Received } from "./request.js";
import { tokensIn } from "./size.js";

/** A shorter wait is not worth a line on the terminal. */
const NOTICEABLE_WAIT_MS = 5_000;

export interface Exchange extends Received {
  spent: Spent;
  /** The room for output that the budget allowed. */
  outputTokens: number;
}

/** One model's API, and what all its jobs have learnt: what it takes, and when it wants a rest. */
export class Server {
  readonly connection: Connection;
  dialect: ServerCapabilities;
  /** How many requests have had a whole reply. */
  replies = 0;
  readonly #setting: BackendOptions;
  #hasCalledTool = false;
  #resumesAt = 0;

  constructor(connection: Connection, setting: BackendOptions) {
    this.connection = connection;
    this.#setting = setting;
    this.dialect = hopefulDialect(setting.endpoint.contextWindow ?? setting.price?.contextWindow);
  }

  async exchange(
    request: LanguageModelV3CallOptions,
    dialect: ServerCapabilities,
    wanted: Tokens,
    { meter, signal, onReply }: Attempt,
  ): Promise<Exchange> {
    while (Date.now() < this.#resumesAt) {
      await sleep(this.#resumesAt - Date.now(), null, { signal });
    }
    signal.throwIfAborted();
    return meter.pay(wanted, async (outputTokens) => {
      const options = { ...request, maxOutputTokens: outputTokens, abortSignal: signal };
      const received = await receive(this.connection, dialect, options, onReply);
      if (!received.fault) this.#learnFromReply(request, received);
      return { ...received, outputTokens, spent: spentOn(received, wanted) };
    });
  }

  /** Holds back the requests of every job. */
  pause(milliseconds: number): void {
    if (milliseconds >= NOTICEABLE_WAIT_MS && Date.now() >= this.#resumesAt) {
      const wait = count(Math.round(milliseconds / 1000), "second");
      this.#setting.warn(`${this.#setting.name} is busy. Waiting ${wait}.`);
    }
    this.#resumesAt = Math.max(this.#resumesAt, Date.now() + milliseconds);
  }

  /** Whether the fault taught something that makes the request worth sending again. */
  learnFrom(fault: RequestError, sent: ServerCapabilities): boolean {
    const change = fault.kind === "busy" ? undefined : adaptation(fault.message, sent);
    if (!change) return false;
    // The refusal then only mentions tools, and is about something else.
    if (change.takesTools === false && this.#hasCalledTool) return false;
    this.#adopt(change);
    return true;
  }

  /** Some servers take tools without an error, and never show them to the model. */
  learnFromAnswerWithoutTools(): void {
    if (this.dialect.mayDropTools) this.#adopt({ takesTools: false });
  }

  #learnFromReply({ tools }: LanguageModelV3CallOptions, { parts }: Received): void {
    this.replies++;
    this.#hasCalledTool ||= parts.some(({ type }) => type === "tool-call");
    const hasText = parts.some((part) => part.type === "text" && part.text.trim() !== "");
    if (this.#hasCalledTool) this.#adopt({ mayDropTools: false });
    else if (tools && hasText) this.#adopt({ mayDropTools: true });
  }

  #adopt(change: Partial<ServerCapabilities>): void {
    this.dialect = { ...this.dialect, ...change };
    if (change.takesTools === false) {
      this.#setting.warn(`${this.#setting.name} takes no tools, so it reads only its briefs.`);
    }
    if (change.contextWindow !== undefined) {
      this.#setting.warn(
        `${this.#setting.name} has a window of ${count(change.contextWindow, "token")}. State it ` +
          "with --context-window, so that tasks are planned to fit.",
      );
    }
  }

  /** Throws a `UsageError` if no request to this model can succeed. */
  checkUsable(fault: RequestError): void {
    const refusal = refusalOf(fault, this.#setting.name, this.connection.keyVariable);
    if (refusal) throw refusal;
  }
}

/** A server that reports no usage is charged the estimate, or the budget would never run out. */
function spentOn({ usage, hasBegun, characters }: Received, wanted: Tokens): Spent {
  if (!hasBegun) return NOTHING_SPENT;
  return {
    input: usage?.inputTokens.total || wanted.input,
    cacheRead: usage?.inputTokens.cacheRead,
    cacheWrite: usage?.inputTokens.cacheWrite,
    output: usage?.outputTokens.total || tokensIn(characters),
  };
}
