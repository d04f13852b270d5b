// Counts uncached prompt tokens with a loopback proxy, since many servers report no cache reads.

import { once } from "node:events";
import { appendFileSync, readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { countTokens } from "../../bench/support/tokens.js";

/**
 * Calls `work` with an address that leads to `baseUrl`, and counts the tokens that repeat the start
 * of no earlier request. The prompts are appended to `log`, so that resumed work is counted whole.
 * With no `baseUrl` there is nothing to stand in front of, and no count.
 */
export async function countingPrompts(baseUrl, log, work) {
  if (!baseUrl) return { result: await work(undefined) };
  const target = new URL(baseUrl);
  appendFileSync(log, "");
  // On a busy machine, a timer could close a connection on which a request is already waiting.
  const noTimeouts = { keepAliveTimeout: 0, headersTimeout: 0, requestTimeout: 0 };
  const proxy = http.createServer(noTimeouts, (request, response) => {
    forward(request, response, target, log).catch(() => response.destroy());
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  try {
    const result = await work(`http://127.0.0.1:${proxy.address().port}${target.pathname}`);
    const lines = readFileSync(log, "utf8").split("\n").slice(0, -1);
    return { result, uncached: countTokens(lines.map((line) => JSON.parse(line))).fresh };
  } finally {
    proxy.closeAllConnections();
    proxy.close();
  }
}

async function forward(request, response, target, log) {
  const body = await buffer(request);
  if (body.length > 0) appendFileSync(log, `${JSON.stringify(promptOf(JSON.parse(body)))}\n`);
  const { method, url: path } = request;
  const headers = { ...request.headers, host: target.host };
  const sent = (target.protocol === "https:" ? https : http).request(target.origin, {
    method,
    path,
    headers,
    agent: false,
  });
  response.on("close", () => sent.destroy());
  const [reply] = await once(sent.end(body), "response");
  await pipeline(reply, response.writeHead(reply.statusCode, reply.headers));
}

/** What the model reads, in the order in which providers cache it, whichever API it is sent in. */
function promptOf({ tools, system, systemInstruction, instructions, messages, input, contents }) {
  const texts = stringsIn([system, systemInstruction, instructions, messages, input, contents]);
  return [JSON.stringify(tools ?? []), ...texts].join("\n");
}

/** A cache mark moves from turn to turn, and is no part of the prompt. */
function stringsIn(value) {
  if (typeof value === "string") return [value];
  const entries = value && typeof value === "object" ? Object.entries(value) : [];
  return entries.flatMap(([key, inner]) => (key === "cache_control" ? [] : stringsIn(inner)));
}
