// Fills in an endpoint's custom headers, whose values come from environment variables.
import { HEADER_VARIABLE } from "../../core/environment.js";
import { UsageError } from "../../support/errors.js";
import type { BackendOptions } from "../backend.js";

const HEADER_VALUE = /^[\t\x20-\x7e]*$/;

/** Returns a `fetch` that adds the headers. Throws a `UsageError` if a variable cannot be used. */
export function withCustomHeaders(send: typeof fetch, options: BackendOptions): typeof fetch {
  const custom = Object.entries(options.endpoint.headers ?? {}).map(([header, template]) => ({
    header,
    value: template.replace(HEADER_VARIABLE, (_, braced?: string, bare?: string) =>
      valueOf(braced ?? bare ?? "", header, options),
    ),
  }));
  return (input, init) => {
    const headers = new Headers(init?.headers);
    for (const { header, value } of custom) headers.set(header, value);
    return send(input, { ...init, headers });
  };
}

function valueOf(variable: string, header: string, { name, env }: BackendOptions): string {
  const value = env[variable]?.trim();
  if (value && HEADER_VALUE.test(value)) return value;
  const problem = value ? "holds a character that no header may have" : "is not set";
  throw new UsageError(
    `The header ${header} of ${name} needs ${variable}, which ${problem}.`,
    `Set ${variable}, or take the header out of the endpoint in your config.`,
  );
}
