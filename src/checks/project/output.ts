// Parses what a check command prints: rdjson, SARIF, or Inquest's own status format.
import { existsSync, statSync } from "node:fs";
import { posix, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { z } from "zod";
import { CHECK_STATUSES } from "../../core/check.js";
import { groupBy } from "../../support/lists.js";
import type { Weight } from "./project-check.js";
import type { Match, MatchLocation, Tally } from "./tally.js";

/**
 * Resolves a tool's file and lines to a location in the tree. Every format makes lines optional.
 */
export type Locate = (
  file: string | undefined,
  line: number | undefined,
  endLine?: number,
) => MatchLocation | undefined;

/** A tally that may hold just one result. Those with the same id are merged later. */
export type Reported = Omit<Tally, "id" | "source"> & { id?: string };

/** Throws if the document is not in this format, or if it says that the tool failed. */
export type OutputParser = (document: unknown, locate: Locate) => Reported[];

/** Protobuf's JSON gives an enum by its name or by its number. */
const RDJSON_WEIGHTS: Partial<Record<string, Weight>> = {
  ERROR: "high",
  1: "high",
  INFO: "info",
  3: "info",
};

const severity = z.union([z.string(), z.int()]).nullish();
const position = z.object({ line: z.int().optional() }).nullish();

const diagnostic = z.object({
  message: z.string(),
  severity,
  code: z.object({ value: z.string().nullish() }).nullish(),
  location: z
    .object({
      path: z.string().optional(),
      range: z.object({ start: position, end: position }).nullish(),
    })
    .nullish(),
});

/** Protobuf's JSON omits an empty list, so only an unknown key reveals a different format. */
const report = z.strictObject({
  $schema: z.string().optional(),
  source: z.unknown().optional(),
  severity,
  diagnostics: z.array(diagnostic).nullish(),
});

export const rdjson: OutputParser = (document, locate) => {
  const whole = report.parse(document);
  return (whole.diagnostics ?? []).map(({ message, code, location, ...own }) => {
    const place = locate(location?.path, location?.range?.start?.line, location?.range?.end?.line);
    const weight = RDJSON_WEIGHTS[String(own.severity ?? whole.severity).toUpperCase()] ?? "lead";
    return { id: code?.value ?? undefined, title: message, matches: [{ place, message, weight }] };
  });
};

const SARIF_WEIGHTS = { error: "high", warning: "lead", note: "info", none: "info" } as const;

const level = z.enum(["error", "warning", "note", "none"]).nullish();
const text = z.object({ text: z.string().nullish() }).nullish();

const rule = z.object({
  id: z.string(),
  shortDescription: text,
  defaultConfiguration: z.object({ level }).nullish(),
});

const sarifLocation = z.object({
  artifactLocation: z.object({ uri: z.string().optional() }).nullish(),
  region: z.object({ startLine: z.int().optional(), endLine: z.int().optional() }).nullish(),
});

const result = z.object({
  ruleId: z.string().nullish(),
  ruleIndex: z.int().nullish(),
  kind: z.string().nullish(),
  level,
  message: text,
  locations: z.array(z.object({ physicalLocation: sarifLocation.nullish() })).nullish(),
  suppressions: z.array(z.object({ status: z.string().nullish() })).nullish(),
});

const run = z.object({
  tool: z.object({ driver: z.object({ rules: z.array(rule).nullish() }) }).nullish(),
  invocations: z.array(z.object({ executionSuccessful: z.boolean().nullish() })).nullish(),
  // This is required because SARIF treats a run without a list of results as failed.
  results: z.array(result),
});

const log = z.object({ runs: z.array(run) });

export const sarif: OutputParser = (document, locate) =>
  log.parse(document).runs.flatMap(({ tool, invocations, results }) => {
    if (invocations?.some(({ executionSuccessful }) => executionSuccessful === false)) {
      throw new Error("the tool says that it did not finish");
    }
    const rules = tool?.driver.rules ?? [];
    return results.filter(isActiveResult).map((each) => sarifResult(each, rules, locate));
  });

function isActiveResult({ kind, suppressions }: z.output<typeof result>): boolean {
  const isSuppressed = suppressions?.some(({ status }) => (status ?? "accepted") === "accepted");
  return !isSuppressed && kind !== "pass" && kind !== "notApplicable";
}

function sarifResult(
  found: z.output<typeof result>,
  rules: z.output<typeof rule>[],
  locate: Locate,
): Reported {
  const own = rules.find(({ id }) => id === found.ruleId) ?? rules[found.ruleIndex ?? -1];
  const id = found.ruleId ?? own?.id;
  const message = found.message?.text ?? own?.shortDescription?.text ?? id ?? "No message";
  const weight = SARIF_WEIGHTS[found.level ?? own?.defaultConfiguration?.level ?? "warning"];
  const { artifactLocation, region } = found.locations?.[0]?.physicalLocation ?? {};
  const place = locate(artifactLocation?.uri, region?.startLine, region?.endLine);
  return {
    id,
    title: own?.shortDescription?.text ?? message,
    matches: [{ place, message, weight }],
  };
}

const STATUS_WEIGHTS = { fail: "high", warn: "lead", info: "info", pass: "info" } as const;
/** `file`, `file:line`, or a line of `grep -n`. */
const LOCATION_TEXT = /^(.+?)(?::(\d+)(?:[:-].*)?)?$/s;

const location = z.union([
  z.string(),
  z.object({ file: z.string(), line: z.int().optional() }),
  z.object({ path: z.string(), line: z.int().optional() }),
]);

const entry = z.object({
  status: z.string().toLowerCase().pipe(z.enum(CHECK_STATUSES)),
  count: z.int().min(0).nullish(),
  message: z.string().nullish(),
  locations: z.array(location).nullish(),
});

/** Reads `{ID: {status, count, message, locations}}`, which a short script can print. */
export const status: OutputParser = (document, locate) =>
  Object.entries(z.record(z.string(), entry).parse(document)).map(([id, written]) =>
    reported(id, written, locate),
  );

function reported(id: string, written: z.output<typeof entry>, locate: Locate): Reported {
  const message = written.message || id;
  if (written.status === "error" || written.status === "not-run") {
    return { id, title: id, matches: [], unknown: { status: written.status, detail: message } };
  }
  const weight = STATUS_WEIGHTS[written.status];
  const total = written.count ?? undefined;
  const matches = (written.locations ?? []).map(
    (each): Match => ({ place: placeOf(each, locate), message, weight }),
  );
  const unlisted = (total ?? 0) - matches.length;
  // A result about the whole repository has no location, but must still be reported.
  if (matches.length === 0 && written.status !== "pass") matches.push({ message, weight });
  else if (unlisted > 0 && weight !== "info") {
    matches.push({ message: `${message} (${unlisted} more, with no location)`, weight: "lead" });
  }
  return { id, title: message, total, matches };
}

function placeOf(written: z.output<typeof location>, locate: Locate): MatchLocation | undefined {
  if (typeof written !== "string") {
    return locate("file" in written ? written.file : written.path, written.line);
  }
  const [, file, line] = LOCATION_TEXT.exec(written) ?? [];
  return locate(file, line === undefined ? undefined : Number(line));
}

/** Resolves the paths that a command reports when it runs in `folder`, which holds `files`. */
export function locatorIn(folder: string, files: readonly string[]): Locate {
  const byName = groupBy(files, (path) => posix.basename(path));

  function fileOf(written: string): string | undefined {
    const absolute = resolve(folder, written);
    const path = relative(folder, absolute).replaceAll(sep, "/");
    const sameName = byName.get(posix.basename(path)) ?? [];
    if (sameName.includes(path)) return path;
    // A command that starts with `cd web` writes its paths from there.
    const below = sameName.filter((each) => each.endsWith(`/${path}`));
    if (below.length === 1) return below[0];
    // An installed or generated file keeps its path, so that it is not blamed on the change.
    return existsSync(absolute) && statSync(absolute).isFile() ? path : undefined;
  }

  return (written, line, endLine) => {
    const file = written && (fileOf(written) ?? fileOf(decoded(written)));
    if (!file) return undefined;
    if (!line || line < 1) return { file, line: 1, endLine: Infinity };
    return { file, line, endLine: Math.max(line, endLine ?? line) };
  };
}

function decoded(uri: string): string {
  try {
    return uri.startsWith("file:") ? fileURLToPath(uri) : decodeURIComponent(uri);
  } catch {
    return uri;
  }
}
