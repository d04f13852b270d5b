import { z } from "zod";
import { findJson } from "../../core/find-json.js";
import type { Received } from "./stream.js";
import { SUBMIT } from "./tools.js";

/** A tool call that the model wrote out as text, and that its server did not recognise. */
const writtenCallSchema = z.object({ name: z.literal(SUBMIT), arguments: z.looseObject({}) });

/** What the model submitted, or else the JSON in the text of a reply that calls no tool. */
export function answerIn({ parts }: Received): unknown {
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
