import { z } from "zod";
import type { Weight } from "../../../../core/project-check.js";
import type { Format } from "./format.js";

/** Protobuf's JSON gives an enum by its name or by its number. */
const WEIGHTS: Partial<Record<string, Weight>> = {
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

/** Protobuf's JSON leaves an empty list out, so only a stray key shows another format. */
const report = z.strictObject({
  $schema: z.string().optional(),
  source: z.unknown().optional(),
  severity,
  diagnostics: z.array(diagnostic).nullish(),
});

export const rdjson: Format = (document, locate) => {
  const whole = report.parse(document);
  return (whole.diagnostics ?? []).map(({ message, code, location, ...own }) => {
    const place = locate(location?.path, location?.range?.start?.line, location?.range?.end?.line);
    const weight = WEIGHTS[String(own.severity ?? whole.severity).toUpperCase()] ?? "lead";
    return { id: code?.value ?? undefined, title: message, matches: [{ place, message, weight }] };
  });
};
