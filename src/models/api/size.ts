import type { LanguageModelV3CallOptions } from "@ai-sdk/provider";
import { estimateTokens } from "../../core/text.js";

const CHARACTERS_PER_TOKEN = 4;
/** No server's window is smaller, so a lower count is a fault of its accounting. */
const SMALLEST_WINDOW = 2_000;
/** A server that cuts a prompt to a window reports about a power of two. */
const ROUND_WINDOW_SLACK = 8;

export interface PromptSize {
  /** For planning: the higher of two estimates, with the tools. */
  likely: number;
  /** What any tokenizer should come near: the lower of the two, without the tools. */
  least: number;
}

export function sizeOf({ prompt, tools = [] }: LanguageModelV3CallOptions): PromptSize {
  const texts = prompt.flatMap(({ content }) =>
    typeof content === "string" ? content : content.map(textOf),
  );
  const messages = estimates(texts.join("\n"));
  return {
    likely: Math.max(...messages) + Math.max(...estimates(JSON.stringify(tools))),
    least: Math.min(...messages),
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

/** Whether the server's own count shows that the model saw only part of the prompt. */
export function wasCut({ least }: PromptSize, reported: number): boolean {
  if (reported < SMALLEST_WINDOW) return false;
  const nearestPower = 2 ** Math.round(Math.log2(reported));
  const isRound = Math.abs(reported - nearestPower) <= ROUND_WINDOW_SLACK;
  return isRound ? reported < least : reported < least / 2;
}
