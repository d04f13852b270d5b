// Estimates how many tokens a request's prompt holds.
import type { LanguageModelV3CallOptions } from "@ai-sdk/provider";
import { estimateTokens } from "../../support/text.js";

const CHARACTERS_PER_TOKEN = 4;

export interface PromptSize {
  /** The higher of two estimates, including the tools. It is used to plan a request. */
  likely: number;
  /** The lower of the two estimates, without the tools. No tokenizer should count much less. */
  low: number;
  /** Both estimates, without the tools. */
  estimates: number[];
  /** The part of `likely` that the tools take. */
  tools: number;
}

export function sizeOf({ prompt, tools = [] }: LanguageModelV3CallOptions): PromptSize {
  const texts = prompt.flatMap(({ content }) =>
    typeof content === "string" ? content : content.map(textOf),
  );
  const messages = estimates(texts.join("\n"));
  const toolTokens = Math.max(...estimates(JSON.stringify(tools)));
  return {
    likely: Math.max(...messages) + toolTokens,
    low: Math.min(...messages),
    estimates: messages,
    tools: toolTokens,
  };
}

/** Reasoning is left out, as many servers drop it from the prompt. */
function textOf(
  part: Exclude<LanguageModelV3CallOptions["prompt"][number]["content"], string>[number],
): string {
  if (part.type === "text") return part.text;
  if (part.type === "tool-call") return JSON.stringify(part.input);
  return part.type === "tool-result" && part.output.type === "text" ? part.output.value : "";
}

function estimates(text: string): number[] {
  return [estimateTokens(text), tokensIn(text.length)];
}

export function tokensIn(characters: number): number {
  return Math.ceil(characters / CHARACTERS_PER_TOKEN);
}
