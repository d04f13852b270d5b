// Proxies, custom headers and outages, on loopback sockets.
import { createServer, request } from "node:http";
import { type AddressInfo } from "node:net";
import { describe, expect, test } from "vitest";
import { freePort } from "../support/free-port.js";
import { httpError, toolCall } from "../support/model-server.js";
import { scratchFolder, writeFiles } from "../support/repository.js";
import { afterThisFile, cartRepository, KEY, reviewAfresh, startRecorder } from "./fixture.js";
import { ANSWER, job, jobs, open } from "./jobs.js";

const atEnd = afterThisFile();
const ANSWERED = [{ kind: "answer", value: ANSWER }];

/** Passes plain requests on to this machine's ports, and refuses every tunnel. */
async function startProxy() {
  const seen: { url?: string; login?: string }[] = [];
  const server = createServer((incoming, response) => {
    const { url, method, headers } = incoming;
    seen.push({ url, login: headers["proxy-authorization"] });
    const { port, pathname: path } = new URL(url!);
    const onward = request({ host: "127.0.0.1", port, path, method }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode!, reply.headers)),
    );
    incoming.pipe(onward);
  }).on("connect", ({ url }, socket) => {
    seen.push({ url });
    socket.end("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  atEnd(() => server.close().closeAllConnections());
  return { seen, address: `127.0.0.1:${(server.address() as AddressInfo).port}` };
}

describe("a proxy", () => {
  test.each<[Record<string, string>, boolean]>([
    [{ HTTP_PROXY: "http://PROXY" }, true],
    [{ http_proxy: "PROXY", HTTP_PROXY: "not used" }, true],
    [{ http_proxy: "", ALL_PROXY: "http://PROXY/", NO_PROXY: ".corp,10.0.0.0/8" }, true],
    [{ HTTPS_PROXY: "http://PROXY" }, false],
    [{ HTTP_PROXY: "http://PROXY", NO_PROXY: "localhost, 127.0.0.1" }, false],
    [{ HTTP_PROXY: "http://PROXY", no_proxy: "::1,127.0.0.0/8" }, false],
    [{ HTTP_PROXY: "http://PROXY", NO_PROXY: "a,*" }, false],
  ])("in %j is used: %s", async (variables, isUsed) => {
    const { seen, address } = await startProxy();
    const env = JSON.parse(JSON.stringify(variables).replace(/(?<!_)PROXY/, address));
    const { answerAll } = await open(() => ANSWER, { env });
    expect(await answerAll(jobs(1))).toMatchObject(ANSWERED);
    expect(seen).toHaveLength(isUsed ? 1 : 0);
  });

  test("carries the requests to a forge and to OSV too", async () => {
    const { seen, address } = await startProxy();
    const { url } = await startRecorder((_, response) => httpError(404)(response));
    const env = {
      HTTP_PROXY: address,
      INQUEST_OSV_URL: url,
      GITHUB_SERVER_URL: url,
      GITHUB_API_URL: url,
    };
    const manifest = JSON.stringify({ dependencies: { ms: "2.1.3" } });
    const packages = { "node_modules/ms": { version: "2.1.3" } };
    const lockfile = JSON.stringify({ lockfileVersion: 3, packages });
    const repository = cartRepository(
      {},
      { "package.json": manifest, "package-lock.json": lockfile },
    );
    await reviewAfresh(repository, { env, advisories: true });
    const scope = { kind: "pr", pr: `${url}/shop/cart/pull/1` } as const;
    await expect(reviewAfresh(repository, { env, scope })).rejects.toThrow();
    expect(seen.map((each) => each.url)).toEqual(
      expect.arrayContaining([
        `${url}/v1/querybatch`,
        expect.stringContaining("shop/cart/pulls/1"),
      ]),
    );
  });

  test("is given its login", async () => {
    const { seen, address } = await startProxy();
    const env = { HTTP_PROXY: `http://me:p%40ss%@${address}` };
    await (await open(() => ANSWER, { env })).answerAll(jobs(1));
    expect(seen).toMatchObject([{ login: `Basic ${btoa("me:p@ss%")}` }]);
  });

  test("that refuses a tunnel is named", async () => {
    const { seen, address } = await startProxy();
    const host = `127.0.0.1:${await freePort()}`;
    const options = {
      env: { HTTPS_PROXY: address },
      endpointOf: () => ({ baseUrl: `https://${host}` }),
    };
    const [reply] = await (await open(() => ANSWER, options)).answerAll(jobs(1));
    expect(reply.reason).toMatch(/407.*HTTPS_PROXY/);
    expect(seen[0]).toEqual({ url: host });
  });

  test("that is malformed is refused, and its password is not shown", async () => {
    const error = await open(() => ANSWER, {
      env: { HTTPS_PROXY: "http://me:se#cret@proxy:x" },
    }).catch((cause) => cause);
    expect(error.message).toMatch(/^HTTPS_PROXY(?!.*cret)/);
  });
});

test("an endpoint's headers come from variables, and their values are hidden", async () => {
  const { url, requests } = await startRecorder((_, response) =>
    httpError(400, `Bad ${KEY}`)(response),
  );
  const XDG_CONFIG_HOME = scratchFolder("config");
  const headers = { "X-Team": "TEAM", Authorization: "Bearer ${PASS}" };
  writeFiles(XDG_CONFIG_HOME, {
    "inquest/config.yml": JSON.stringify({ endpoints: { compatible: { baseUrl: url, headers } } }),
  });
  const repository = cartRepository();
  const reviewWith = (env) =>
    reviewAfresh(repository, { model: "compatible:x", env: { XDG_CONFIG_HOME, ...env } });

  await expect(reviewWith({ TEAM: "shop" })).rejects.toThrow(
    /Authorization.*PASS, which is not set/,
  );
  const report = await reviewWith({ TEAM: "shop", PASS: KEY });
  expect(requests[0]!.headers).toMatchObject({ "x-team": "shop", authorization: `Bearer ${KEY}` });
  expect(JSON.stringify(report.problems)).toContain("Bad <PASS>");
});

describe.concurrent("an outage", () => {
  test("is sat out with a notice, and the conversation keeps its turns", async () => {
    let requestCount = 0;
    const { answerAll, warnings, requests } = await open(
      (received) => {
        if (++requestCount === 1) return toolCall(received, "list", {});
        return requestCount <= 4 ? httpError(503, "Try again") : ANSWER;
      },
      {},
      atEnd,
    );
    const trees = { new: { list: async () => ["notes.txt"] } };
    expect(await answerAll([job("reader", { trees })])).toMatchObject(ANSWERED);
    expect(warnings).toEqual([expect.stringContaining("503. Trying again for up to 120 seconds")]);
    expect(requests.at(-1)!.body.messages.at(-1).role).toBe("tool");
  });

  test("ends the task when the patience has run out", async () => {
    const env = { INQUEST_RETRY_SECONDS: "1" };
    const { answerAll } = await open(() => httpError(500, "Down"), { env }, atEnd);
    expect(await answerAll(jobs(1))).toMatchObject([{ reason: expect.stringContaining("Down") }]);
  });

  test("is not assumed where nothing listens, or where a server knows no POST", async () => {
    const baseUrl = `http://127.0.0.1:${await freePort()}`;
    const closed = await open(() => ANSWER, { endpointOf: () => ({ baseUrl }) }, atEnd);
    const other = await open(() => httpError(501), {}, atEnd);
    const replies = await Promise.all([closed, other].map((each) => each.answerAll(jobs(1))));
    expect(replies.flat().map(({ usage }) => usage.requests)).toEqual([3, 3]);
  });

  test("is not assumed for a local server that was stopped", async () => {
    let stop = () => {};
    const { answerAll } = await open(
      () => ANSWER,
      {},
      (end) => (stop = end),
    );
    expect(await answerAll(jobs(1))).toMatchObject(ANSWERED);
    stop();
    expect(await answerAll(jobs(1))).toMatchObject([{ kind: "failed", usage: { requests: 3 } }]);
  });
});
