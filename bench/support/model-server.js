// A model on loopback, in the OpenAI chat format, that records what it is asked.

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const CHARACTERS_PER_TOKEN = 4;

/**
 * Lends a server. `script` gives each request's reply, as `{ text }` or `{ tool, input }`. No byte
 * of it, not even a header, is sent until `delayMs` have passed, whether or not the client streams.
 */
export async function withModelServer({ script, delayMs = 0 }, work) {
  const prompts = [];
  let fault;
  const server = createServer(async (request, response) => {
    try {
      const body = await json(request);
      const due = sleep(delayMs);
      const prompt = promptOf(body);
      prompts.push(prompt);
      const reply = replyOf(script(prompt, body), prompt);
      await due;
      (body.stream ? sendStream : sendWhole)(response, reply);
    } catch (error) {
      fault ??= error;
      response.writeHead(400).end();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  try {
    const result = await work({ url: `http://127.0.0.1:${server.address().port}/v1`, prompts });
    if (fault) throw fault;
    return result;
  } catch (error) {
    throw fault ?? error;
  } finally {
    server.closeAllConnections();
    server.close();
  }
}

/** All that the model reads, in the order in which providers cache it: tools, then messages. */
function promptOf({ tools, messages }) {
  const parts = messages.flatMap(({ role, content, tool_calls: calls }) => [
    `${role}:`,
    ...(Array.isArray(content) ? content.map((part) => part.text) : [content]),
    calls && JSON.stringify(calls),
  ]);
  return [tools && JSON.stringify(tools), ...parts].filter(Boolean).join("\n");
}

function replyOf({ text, tool, input }, prompt) {
  const called = { name: tool, arguments: JSON.stringify(input) };
  const calls = tool && [{ index: 0, id: "call-1", type: "function", function: called }];
  const tokensIn = (said) => Math.ceil(said.length / CHARACTERS_PER_TOKEN);
  return {
    message: { role: "assistant", content: text ?? null, tool_calls: calls },
    finish_reason: tool ? "tool_calls" : "stop",
    usage: {
      prompt_tokens: tokensIn(prompt),
      completion_tokens: tokensIn(text ?? called.arguments),
    },
  };
}

function sendWhole(response, { usage, ...choice }) {
  response.writeHead(200, { "content-type": "application/json" });
  response.end(JSON.stringify({ choices: [{ index: 0, ...choice }], usage }));
}

function sendStream(response, { usage, message, ...choice }) {
  const chunk = { choices: [{ index: 0, delta: message, ...choice }], usage };
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
}
