import type {
  LanguageModelV3CallOptions,
  LanguageModelV3Message,
  LanguageModelV3TextPart,
  LanguageModelV3ToolResultPart,
} from "@ai-sdk/provider";
import type { Job } from "../../core/backend.js";
import { hash } from "../../core/hash.js";
import { paragraphs } from "../../core/text.js";
import { answerFormat } from "../brief.js";
import type { Connection } from "./connection.js";
import type { Dialect } from "./dialect.js";
import type { Received } from "./stream.js";
import { SUBMIT, toolsFor } from "./tools.js";

type Request = LanguageModelV3CallOptions;

/** A job's messages so far, and the request that they make. */
export class Transcript {
  readonly #job: Job;
  readonly #connection: Connection;
  readonly #turns: LanguageModelV3Message[] = [];
  /** How often the model has been told to answer now. */
  #demands = 0;

  constructor(job: Job, connection: Connection) {
    this.#job = job;
    this.#connection = connection;
  }

  get isFinal(): boolean {
    return this.#demands > 0;
  }

  addReply({ parts }: Received): void {
    // Providers refuse an empty text, and a turn that holds nothing but reasoning.
    const content = parts.filter((part) => part.type !== "text" || part.text.trim() !== "");
    if (content.some((part) => part.type !== "reasoning")) {
      this.#turns.push({ role: "assistant", content });
    }
  }

  addResults(content: LanguageModelV3ToolResultPart[]): void {
    this.#turns.push({ role: "tool", content });
  }

  /** Takes back the last round of tool calls, if there is one. */
  dropLastRound(): boolean {
    const results = this.#turns.findLastIndex((turn) => turn.role === "tool");
    if (results >= 0) this.#turns.length = results - 1;
    return results >= 0;
  }

  /** `showFormat` is for a server that may have dropped the tools without saying so. */
  demandAnswer({ showFormat }: { showFormat: boolean }): void {
    const demand = `Give your final answer now, from what you have read, by calling ${SUBMIT}.`;
    const text = showFormat ? `${demand} If you cannot: ${answerFormat(this.#job)}` : demand;
    const last = this.#turns.at(-1);
    // Many chat templates refuse two user messages in a row.
    if (last && last.role !== "user")
      this.#turns.push({ role: "user", content: [{ type: "text", text }] });
    this.#demands++;
  }

  request(dialect: Dialect): Request {
    const { system, prefix } = this.#job;
    const prompt: LanguageModelV3Message[] = [
      { role: "system", content: system },
      { role: "user", content: this.#opening(dialect) },
      ...this.#markedTurns(),
    ];
    const providerOptions = this.#connection.optionsFor?.(hash(system, prefix));
    return { prompt, providerOptions, ...(dialect.takesTools ? this.#tools(dialect) : {}) };
  }

  #opening({ takesTools }: Dialect): LanguageModelV3TextPart[] {
    const { prefix, instructions } = this.#job;
    const { cacheMark } = this.#connection;
    const shared = takesTools ? prefix : paragraphs(prefix, answerFormat(this.#job));
    if (!cacheMark || shared === "")
      return [{ type: "text", text: paragraphs(shared, instructions) }];
    return [
      { type: "text", text: `${shared}\n\n`, providerOptions: cacheMark },
      { type: "text", text: instructions },
    ];
  }

  /** A second mark moves with the conversation, so that each step pays only for what is new. */
  #markedTurns(): LanguageModelV3Message[] {
    const last = this.#turns.at(-1);
    if (last?.role !== "tool") return this.#turns;
    return this.#turns.with(-1, { ...last, providerOptions: this.#connection.cacheMark });
  }

  /** Taking tools away loses the provider's cache, so that comes last. */
  #tools({ takesToolChoice }: Dialect): Pick<Request, "tools" | "toolChoice"> {
    const tools = toolsFor(this.#job);
    if (this.#demands === 0) return { tools };
    const onlySubmit = tools.filter((tool) => tool.name === SUBMIT);
    if (!takesToolChoice) return { tools: onlySubmit };
    if (this.#demands === 1) return { tools, toolChoice: { type: "tool", toolName: SUBMIT } };
    return { tools: onlySubmit, toolChoice: { type: "required" } };
  }
}
