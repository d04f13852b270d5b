import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { type Asked, parseBrief, usualAnswer } from "./answers.js";

export interface Received extends Asked {
  /** The chat request as it was sent. */
  body: Record<string, any>; // oxlint-disable-line typescript/no-explicit-any
}

type Responder = (response: ServerResponse) => void;

/** Gives an answer to submit, a `Responder` for anything else, or nothing for the usual answer. */
export type Script = (received: Received) => unknown;

const USAGE = { prompt_tokens: 0, completion_tokens: 20 };

/** Streams one assistant message in the OpenAI chat format. */
export function chatReply(
  received: Received,
  delta: object,
  finish: string,
  usage = {},
): Responder {
  const promptTokens = Math.ceil(JSON.stringify(received.body.messages).length / 4);
  const chunks = [
    { choices: [{ index: 0, delta: { role: "assistant", ...delta } }] },
    {
      choices: [{ index: 0, delta: {}, finish_reason: finish }],
      usage: { ...USAGE, prompt_tokens: promptTokens, ...usage },
    },
  ];
  return (response) => {
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const chunk of chunks) response.write(`data: ${JSON.stringify(chunk)}\n\n`);
    response.end("data: [DONE]\n\n");
  };
}

export function toolCall(received: Received, name: string, input: unknown, usage = {}): Responder {
  const id = `call-${received.body.messages.length}`;
  const call = {
    index: 0,
    id,
    type: "function",
    function: { name, arguments: JSON.stringify(input) },
  };
  return chatReply(received, { tool_calls: [call] }, "tool_calls", usage);
}

export function httpError(status: number, message = "Refused", headers = {}): Responder {
  return (response) => {
    response.writeHead(status, { "content-type": "application/json", ...headers });
    response.end(JSON.stringify({ error: { message } }));
  };
}

async function receive(request: IncomingMessage): Promise<Received> {
  const body = (await json(request)) as Received["body"];
  const texts = body.messages
    .filter(({ role }) => role !== "assistant")
    .map(({ content }) =>
      Array.isArray(content) ? content.map((part) => part.text).join("\n") : content,
    );
  return { ...parseBrief(texts.join("\n")), body };
}

/** A scripted OpenAI-compatible server on loopback, which stops when the test ends. */
export async function startModelServer(script: Script = () => undefined, atEnd = onTestFinished) {
  const requests: Received[] = [];
  const server = createServer(async (request, response) => {
    const received = await receive(request);
    requests.push(received);
    const reply = (await script(received)) ?? usualAnswer(received);
    const respond = typeof reply === "function" ? reply : toolCall(received, "submit", reply);
    respond(response);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  atEnd(() => {
    server.closeAllConnections();
    server.close();
  });
  const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  const model = "compatible:scripted";
  return {
    requests,
    /** For `reviewIn`. */
    options: { model, baseUrl, concurrency: 8 },
    /** For `inquest`. */
    flags: ["--model", model, "--base-url", baseUrl],
  };
}
