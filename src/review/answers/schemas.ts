import { z } from "zod";
import {
  advisorAnswerSchema,
  arbiterAnswerSchema,
  finderAnswerSchema,
  fixerAnswerSchema,
  matcherAnswerSchema,
  verifierAnswerSchema,
} from "../../core/answers.js";
import type { Role } from "../../core/vocabulary.js";

const SCHEMAS: Record<Role, z.ZodType> = {
  finder: finderAnswerSchema,
  verifier: verifierAnswerSchema,
  matcher: matcherAnswerSchema,
  advisor: advisorAnswerSchema,
  arbiter: arbiterAnswerSchema,
  fixer: fixerAnswerSchema,
};

const texts = new Map<Role, string>();

/** One static schema for each role, so that siblings' requests start with the same bytes. */
export function answerSchemaText(role: Role): string {
  const known = texts.get(role);
  if (known) return known;
  const { $schema: _, ...schema } = z.toJSONSchema(SCHEMAS[role], {
    target: "draft-7",
    io: "input",
  });
  const text = JSON.stringify(schema);
  texts.set(role, text);
  return text;
}

export function answerSchema(role: Role): Record<string, unknown> {
  return JSON.parse(answerSchemaText(role)) as Record<string, unknown>;
}
