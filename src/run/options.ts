// Validates a call's options, which may come from untyped JavaScript.
import { z } from "zod";
import { EFFORTS } from "../core/effort.js";
import type { ReviewOptions } from "../core/options.js";
import { FAIL_ON, LEVELS } from "../core/vocabulary.js";
import { UsageError } from "../support/errors.js";

const text = z.string().min(1, "it is empty");
const texts = z.array(text);
const flag = z.boolean();
const whole = z.int().positive();

/** Every scope except a patch, which carries its own text. */
export const namedScopeSchema = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.enum(["auto", "uncommitted", "staged", "unstaged"]) }),
  z.strictObject({ kind: z.literal("commit"), revisions: texts.min(1, "it is empty") }),
  z.strictObject({ kind: z.literal("range"), range: text }),
  z.strictObject({ kind: z.literal("branch"), branch: text.optional(), base: text.optional() }),
  z.strictObject({ kind: z.literal("since"), ref: text }),
  z.strictObject({ kind: z.literal("tree"), paths: texts.optional() }),
  z.strictObject({ kind: z.literal("pr"), pr: text }),
]);

const scopeSchema = z.discriminatedUnion("kind", [
  ...namedScopeSchema.options,
  z.strictObject({
    kind: z.literal("patch"),
    patch: z.union([z.string(), z.instanceof(Uint8Array)]),
  }),
]);

const optionsSchema = z
  .strictObject({
    cwd: text,
    env: z.unknown(),
    signal: z.unknown(),
    onProgress: z.function(),
    scope: scopeSchema,
    paths: texts,
    level: z.enum(["auto", ...LEVELS]),
    model: text,
    baseUrl: z.url({ protocol: /^https?$/, error: "it must start with http:// or https://" }),
    contextWindow: whole,
    effort: z.enum(EFFORTS),
    requireModel: flag,
    failOn: z.enum(FAIL_ON),
    allowIncomplete: flag,
    allowCommands: flag,
    sandbox: flag,
    trustConfig: flag,
    budgetTokens: whole,
    budgetUsd: z.number().positive(),
    timeout: z.number().positive(),
    concurrency: whole,
    resume: flag,
    cache: flag,
    full: flag,
    spec: text,
    focus: z.string(),
    advisories: flag,
    debt: flag,
    prove: flag,
    fix: flag,
    loop: flag,
    keepTests: flag,
    publish: flag,
  } satisfies Record<keyof ReviewOptions, z.ZodType>)
  .partial();

/** Rejects unknown options too, so that a typo in JavaScript cannot silently use the default. */
export function checkOptions(options: ReviewOptions): void {
  const [issue] = optionsSchema.safeParse(options).error?.issues ?? [];
  if (!issue) return;
  const name = issue.path.length > 0 ? `The option ${issue.path.join(".")}` : "An option";
  throw new UsageError(
    `${name} is not valid: ${issue.message}.`,
    "`inquest review --help` lists the options.",
  );
}
