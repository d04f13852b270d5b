// A scripted model behind the two APIs that the agents speak: Anthropic's and Gemini's.
import { tmpdir } from "node:os";
import { type Recorded, rightAnswer, sendEvents, textsIn } from "../models/fixture.js";
import type { Respond } from "../support/agent-cli.js";
import { parseBrief } from "../support/answers.js";

export interface ToolCall {
  name: string;
  input: object;
}

/** Gives the calls that the model makes, one a turn, before it answers. */
export type Script = (checkout: string) => ToolCall[];

export const isTask = ({ body }: Recorded) => textsIn(body).includes("\nAnswer for: ");

/** What the agent has sent back from its tools, in either API. */
export function toolResults({ body }: Recorded): string[] {
  const parts = (body.messages ?? body.contents).flatMap((turn) => turn.content ?? turn.parts);
  return parts.filter((part) => part.type === "tool_result" || part.functionResponse).map(textsIn);
}

function nextTurn(request: Recorded, script: Script): ToolCall | { answer: object } {
  const text = textsIn(request.body);
  const checkout = new RegExp(`${tmpdir()}/inquest-checkout-\\w+`).exec(text)?.[0] ?? "";
  const call = script(checkout)[toolResults(request).length];
  return call ?? { answer: rightAnswer(parseBrief(text)) as object };
}

export const anthropicApi =
  (script: Script): Respond =>
  (request, response) => {
    if (!isTask(request)) return response.writeHead(404).end("{}");
    let turn = nextTurn(request, script);
    if ("answer" in turn && request.body.tools?.some(({ name }) => name === "StructuredOutput")) {
      turn = { name: "StructuredOutput", input: turn.answer };
    }
    const id = `call_${request.body.messages.length}`;
    const [block, delta] =
      "answer" in turn
        ? [
            { type: "text", text: "" },
            { type: "text_delta", text: JSON.stringify(turn.answer) },
          ]
        : [
            { type: "tool_use", id, name: turn.name, input: {} },
            { type: "input_json_delta", partial_json: JSON.stringify(turn.input) },
          ];
    const usage = { input_tokens: 1000, cache_read_input_tokens: 4000, output_tokens: 50 };
    const { model } = request.body;
    const message = { id, type: "message", role: "assistant", model, content: [], usage };
    const stop_reason = "answer" in turn ? "end_turn" : "tool_use";
    return sendEvents(response, [
      { type: "message_start", message },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason }, usage },
      { type: "message_stop" },
    ]);
  };

export const geminiApi =
  (script: Script): Respond =>
  (request, response) => {
    if (!isTask(request)) return response.writeHead(404).end("{}");
    const turn = nextTurn(request, script);
    const part =
      "answer" in turn
        ? { text: JSON.stringify(turn.answer) }
        : { functionCall: { name: turn.name, args: turn.input } };
    const chunk = {
      candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }],
      usageMetadata: {
        promptTokenCount: 5000,
        cachedContentTokenCount: 4000,
        candidatesTokenCount: 50,
        totalTokenCount: 5050,
      },
    };
    response.writeHead(200, { "content-type": "text/event-stream" });
    return response.end(`data: ${JSON.stringify(chunk)}\n\n`);
  };
