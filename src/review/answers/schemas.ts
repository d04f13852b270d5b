// The JSON Schema of each role's answer, as it is sent to models.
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

/**
 * A role's schema never varies, so that its requests start with the same bytes and can be cached.
 */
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
