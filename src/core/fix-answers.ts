// What the arbiter and the fixer answer. The descriptions are part of the prompt.
import { z } from "zod";

export const arbiterAnswerSchema = z.object({
  rulings: z.array(
    z.object({ id: z.string(), ruling: z.enum(["fix", "decline"]), opinion: z.string() }),
  ),
});
export type ArbiterAnswer = z.infer<typeof arbiterAnswerSchema>;

export const fixerAnswerSchema = z.object({
  outcome: z.enum(["edit", "no-change-needed", "cannot"]),
  reason: z.string(),
  edits: z.array(z.object({ file: z.string(), find: z.string(), replace: z.string() })),
  proof: z.object({ file: z.string(), content: z.string() }).optional(),
});
export type FixerAnswer = z.infer<typeof fixerAnswerSchema>;
