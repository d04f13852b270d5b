import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { afterAll, onTestFinished } from "vitest";
import type { ReviewOptions } from "../../src/index.js";
import { type Asked, claim, finderAnswer, usualAnswer } from "../support/answers.js";
import { reviewIn } from "../support/inquest.js";
import { chatReply, type Received } from "../support/model-server.js";
import {
  createRepository,
  type Files,
  scratchFolder,
  type TestRepository,
} from "../support/repository.js";

export const FAULTY_LINE = "for (let i = 0; i <= items.length; i++) sum += items[i].price;";

const cart = (loop: string) =>
  `export function total(items) {\n  let sum = 0;\n  ${loop}\n  return sum;\n}\n`;

/** A repository whose last commit brings an off-by-one error, along with `changed`. */
export function cartRepository(unchanged: Files = {}, changed: Files = {}) {
  return createRepository(
    { "cart.js": cart("for (const item of items) sum += item.price;"), ...unchanged },
    { "cart.js": cart(FAULTY_LINE), ...changed },
  );
}

/** A change of about `lines` times 15 tokens. */
export function longFile(lines: number) {
  const line = (n: number) => `export const rate${n} = lookUp("region-${n}", ${n} * factor);\n`;
  return Array.from({ length: lines }, (_, n) => line(n)).join("");
}

/**
 * By default one finder, and a verifier if it finds anything. Each review has a store of its own,
 * so that tests can share a repository.
 */
export function reviewAfresh(repository: TestRepository, options: ReviewOptions) {
  const env = { INQUEST_STATE_DIR: scratchFolder("state"), ...options.env };
  return reviewIn(repository, { level: "low", ...options, env });
}

/** Finds the off-by-one error, and confirms it. */
export function rightAnswer(asked: Asked) {
  if (asked.role !== "finder") return usualAnswer(asked);
  return finderAnswer(asked, [claim({ file: "cart.js", line: 3, quote: FAULTY_LINE })]);
}

/** A made-up key, put together here so that no scanner takes it for a real one. */
export const KEY = ["made", "up", "0123456789"].join("-");

export const say = (received: Received, content: string, finish = "stop") =>
  chatReply(received, { content }, finish);

/** In place of `onTestFinished`, which cannot tell concurrent tests apart. */
export function afterThisFile() {
  const endings: (() => void)[] = [];
  afterAll(() => endings.forEach((end) => end()));
  return (end: () => void) => void endings.push(end);
}

export interface Recorded {
  path: string;
  headers: IncomingHttpHeaders;
  body: Record<string, any>; // oxlint-disable-line typescript/no-explicit-any
}

/** A loopback server for any wire format, which keeps each request exactly as it came. */
export async function startRecorder(
  respond: (request: Recorded, response: ServerResponse) => unknown,
  atEnd = onTestFinished,
) {
  const requests: Recorded[] = [];
  const server = createServer(async (incoming, response) => {
    const body = JSON.parse((await text(incoming)) || "{}");
    const request = { path: incoming.url!, headers: incoming.headers, body };
    requests.push(request);
    await respond(request, response);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  atEnd(() => {
    server.closeAllConnections();
    server.close();
  });
  return { requests, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

/** Streams named events, as the Anthropic and Responses APIs do. */
export function sendEvents(response: ServerResponse, events: Record<string, unknown>[]) {
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const event of events) {
    response.write(`event: ${String(event.type)}\ndata: ${JSON.stringify(event)}\n\n`);
  }
  response.end();
}

/** Every string in a request, whatever its format, with a line break after each. */
export function textsIn(value: unknown): string {
  if (typeof value === "string") return `${value}\n`;
  return value && typeof value === "object" ? Object.values(value).map(textsIn).join("") : "";
}
