// A file of `checks/` as it is written: an ast-grep rule, with its examples beside it.
import { z } from "zod";
import { globs, listOf, mapOf, oneOf, text, wordsOf } from "../settings/fields.js";

/** ast-grep's own words, then those of a finding. */
const SEVERITY_WORDS = [
  "error",
  "warning",
  "info",
  "hint",
  "critical",
  "high",
  "medium",
  "low",
] as const;

/** ast-grep itself judges what is inside. */
const forAstGrep = z.record(z.string(), z.unknown());
const unused = z.unknown().optional();
const snippets = listOf(text).refine((list) => list.length > 0, "Give at least one example.");

const EXAMPLES =
  'Under "examples", list code that must match as "invalid", and code that must not as "valid".';

/** All that it takes to switch a pack's check off. */
export const switchedOffSchema = z.object({ id: text, severity: oneOf(["off"]) });

export const checkFileSchema = mapOf({
  id: text,
  language: wordsOf(text).refine((list) => list.length > 0, "Name a language."),
  message: text,
  note: text.optional(),
  severity: oneOf(SEVERITY_WORDS).optional(),
  files: globs.optional(),
  ignores: globs.optional(),
  rule: forAstGrep,
  constraints: forAstGrep.optional(),
  utils: forAstGrep.optional(),
  transform: forAstGrep.optional(),
  examples: z
    .unknown()
    .refine((given): boolean => given !== undefined, EXAMPLES)
    .pipe(mapOf({ invalid: snippets, valid: snippets }, () => EXAMPLES)),
  // A rule that is copied from an ast-grep project may have these.
  fix: unused,
  rewriters: unused,
  labels: unused,
  metadata: unused,
  url: unused,
});
