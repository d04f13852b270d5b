import { z } from "zod";
import type { Format, Locate, Reported } from "./format.js";

const WEIGHTS = { error: "high", warning: "lead", note: "info", none: "info" } as const;

const level = z.enum(["error", "warning", "note", "none"]).nullish();
const text = z.object({ text: z.string().nullish() }).nullish();

const rule = z.object({
  id: z.string(),
  shortDescription: text,
  defaultConfiguration: z.object({ level }).nullish(),
});

const location = z.object({
  artifactLocation: z.object({ uri: z.string().optional() }).nullish(),
  region: z.object({ startLine: z.int().optional(), endLine: z.int().optional() }).nullish(),
});

const result = z.object({
  ruleId: z.string().nullish(),
  ruleIndex: z.int().nullish(),
  kind: z.string().nullish(),
  level,
  message: text,
  locations: z.array(z.object({ physicalLocation: location.nullish() })).nullish(),
  suppressions: z.array(z.object({ status: z.string().nullish() })).nullish(),
});

const run = z.object({
  tool: z.object({ driver: z.object({ rules: z.array(rule).nullish() }) }).nullish(),
  invocations: z.array(z.object({ executionSuccessful: z.boolean().nullish() })).nullish(),
  // The standard reads a run with no list of results as one that failed.
  results: z.array(result),
});

const log = z.object({ runs: z.array(run) });

export const sarif: Format = (document, locate) =>
  log.parse(document).runs.flatMap(({ tool, invocations, results }) => {
    if (invocations?.some(({ executionSuccessful }) => executionSuccessful === false)) {
      throw new Error("the tool says that it did not finish");
    }
    const rules = tool?.driver.rules ?? [];
    return results.filter(stands).map((each) => reported(each, rules, locate));
  });

function stands({ kind, suppressions }: z.output<typeof result>): boolean {
  const isSuppressed = suppressions?.some(({ status }) => (status ?? "accepted") === "accepted");
  return !isSuppressed && kind !== "pass" && kind !== "notApplicable";
}

function reported(
  found: z.output<typeof result>,
  rules: z.output<typeof rule>[],
  locate: Locate,
): Reported {
  const own = rules.find(({ id }) => id === found.ruleId) ?? rules[found.ruleIndex ?? -1];
  const id = found.ruleId ?? own?.id;
  const message = found.message?.text ?? own?.shortDescription?.text ?? id ?? "No message";
  const weight = WEIGHTS[found.level ?? own?.defaultConfiguration?.level ?? "warning"];
  const { artifactLocation, region } = found.locations?.[0]?.physicalLocation ?? {};
  const place = locate(artifactLocation?.uri, region?.startLine, region?.endLine);
  return {
    id,
    title: own?.shortDescription?.text ?? message,
    matches: [{ place, message, weight }],
  };
}
