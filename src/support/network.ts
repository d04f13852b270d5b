// The `fetch` behind every request that Inquest makes. It follows the standard proxy variables.
import { BlockList, isIP } from "node:net";
import type { Dispatcher, RequestInit as ProxiedInit } from "undici";
import { codeOf, messageOf, UsageError } from "./errors.js";
import type { Environment } from "./program-path.js";

const PROXY_PROTOCOLS = ["http:", "https:", "socks5:"];

/** A request that got no response. The message is the underlying cause, not "fetch failed". */
export class ConnectionError extends Error {
  /** The system's or the HTTP client's code, such as `ECONNREFUSED`. */
  readonly code: string;
  /** Whether nothing listens at a port of this machine. */
  readonly isRefusedLocally: boolean;

  constructor(error: unknown, hint: string) {
    let cause = error;
    while (cause instanceof Error && cause.cause instanceof Error) cause = cause.cause;
    // A name with several addresses fails with one error for each.
    if (cause instanceof AggregateError) cause = cause.errors[0];
    super(messageOf(cause).trim() + hint);
    this.code = String(codeOf(cause) ?? "");
    this.isRefusedLocally = /ECONNREFUSED (?:127\.|::1:|0\.0\.0\.0)/.test(this.message);
  }
}

/**
 * Reads the proxies from `env` alone, since a library call may have another environment than its
 * process. `directHosts` are added to `NO_PROXY`. Throws a `UsageError` for a malformed proxy.
 */
export function createFetch(env: Environment, directHosts: string[] = []): typeof fetch {
  const http = proxyIn(env, "http_proxy", "all_proxy");
  const https = proxyIn(env, "https_proxy", "all_proxy");
  const listed = (env.no_proxy || env.NO_PROXY || "").split(/[\s,]+/);
  const variable = (https ?? http)?.variable;
  if (!variable || listed.includes("*")) return explainingFailures(fetch, "");

  const directAddresses = addressesIn(listed);
  const dispatchers: Record<string, Dispatcher> = {};
  const proxied: typeof fetch = async (input, init) => {
    const url = new URL(input instanceof Request ? input.url : input);
    const host = url.hostname.replace(/^\[|\]$/g, "");
    if (isIP(host) && directAddresses.check(host, familyOf(host))) return fetch(input, init);
    const undici = await import("undici");
    // Each protocol has its own agent, since its proxy may have another login.
    const proxy = url.protocol === "https:" ? (https ?? http) : http;
    const dispatcher = (dispatchers[url.protocol] ??= new undici.EnvHttpProxyAgent({
      ...(proxy && socksLogin(proxy.url)),
      // An empty string keeps the agent from reading this process's own environment.
      httpProxy: http?.url ?? "",
      httpsProxy: https?.url ?? "",
      noProxy: [...listed, ...directHosts].join(","),
      // Many proxies allow a tunnel only to port 443.
      proxyTunnel: false,
    }));
    return undici.fetch(url, { ...(init as ProxiedInit), dispatcher }) as Promise<Response>;
  };
  return explainingFailures(proxied, ` (a proxy is set in ${variable})`);
}

/** The agent decodes the login in the address of an HTTP proxy, but not that of a SOCKS5 proxy. */
function socksLogin(proxy: string): { username: string; password: string } | undefined {
  const { protocol, username, password } = new URL(proxy);
  if (protocol !== "socks5:") return undefined;
  return { username: decodeURIComponent(username), password: decodeURIComponent(password) };
}

function explainingFailures(send: typeof fetch, hint: string): typeof fetch {
  return (input, init) =>
    send(input, init).catch((error: unknown) => {
      throw init?.signal?.aborted ? error : new ConnectionError(error, hint);
    });
}

/** As in curl, the lower-case variable wins, and an address with no scheme is an HTTP proxy. */
function proxyIn(
  env: Environment,
  ...names: string[]
): { variable: string; url: string } | undefined {
  const variable = names
    .flatMap((name) => [name, name.toUpperCase()])
    .find((name) => env[name]?.trim());
  if (!variable) return undefined;
  const written = (env[variable] ?? "").trim().replace(/^socks5?h?:\/\//, "socks5://");
  const url = written.includes("://") ? written : `http://${written}`;
  if (URL.canParse(url) && PROXY_PROTOCOLS.includes(new URL(url).protocol)) {
    // A percent sign that starts no escape is part of the password.
    return { variable, url: url.replace(/%(?![\da-f]{2})/gi, "%25") };
  }
  // The value is not repeated, as it may hold a password.
  throw new UsageError(
    `${variable} does not hold the address of an HTTP or SOCKS5 proxy.`,
    "Write it as http://user:password@host:port, and percent-encode any #, / or ? in the password.",
  );
}

/** The IP addresses and ranges in `NO_PROXY`. The proxy agent itself compares only names. */
function addressesIn(entries: string[]): BlockList {
  const addresses = new BlockList();
  for (const entry of entries) {
    const [, address = "", bits] = /^([^/]*)(?:\/(\d+))?$/.exec(entry) ?? [];
    const allBits = isIP(address) === 4 ? 32 : 128;
    const prefix = Math.min(Number(bits ?? allBits), allBits);
    if (isIP(address)) addresses.addSubnet(address, prefix, familyOf(address));
  }
  return addresses;
}

function familyOf(address: string): "ipv4" | "ipv6" {
  return isIP(address) === 4 ? "ipv4" : "ipv6";
}
