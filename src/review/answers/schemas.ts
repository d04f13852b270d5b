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

const texts = new Map<string, string>();

/** A role's schema without the named fields, at whatever depth they stand. */
export function answerSchemaText(role: Role, without: readonly string[] = []): string {
  const key = [role, ...without].join();
  const known = texts.get(key);
  if (known) return known;
  const { $schema: _, ...schema } = z.toJSONSchema(SCHEMAS[role], {
    target: "draft-7",
    io: "input",
    override({ jsonSchema }) {
      for (const field of without) delete jsonSchema.properties?.[field];
      jsonSchema.required &&= jsonSchema.required.filter((field) => !without.includes(field));
    },
  });
  const text = JSON.stringify(schema);
  texts.set(key, text);
  return text;
}
