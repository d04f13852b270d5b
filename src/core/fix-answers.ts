// What the arbiter and the fixer answer. The descriptions are part of the prompt.
import { z } from "zod";

export const arbiterAnswerSchema = z.object({
  rulings: z.array(
    z.object({
      id: z.string(),
      ruling: z.enum(["fix", "decline"]),
      opinion: z.string(),
      keepProof: z.boolean().optional().describe("Leave the fix's test in the project"),
    }),
  ),
  revisit: z
    .array(
      z.object({ id: z.string(), ruling: z.enum(["shrink", "back-out"]), opinion: z.string() }),
    )
    .optional()
    .describe("Only for fixes that the brief lists as made"),
  wholePass: z.boolean().optional().describe("Only when the brief offers one"),
});
export type ArbiterAnswer = z.infer<typeof arbiterAnswerSchema>;

export const editSchema = z.object({
  file: z.string(),
  find: z.string().describe("Text that stands exactly once in the file; empty to create the file"),
  replace: z.string(),
  delete: z.boolean().optional().describe("Delete the file; find and replace are then empty"),
});
export type FileEdit = z.infer<typeof editSchema>;

export const fixerAnswerSchema = z.object({
  outcome: z.enum(["edit", "no-change-needed", "cannot"]),
  reason: z.string().describe("What the edit does, or why there is none, in a sentence"),
  edits: z.array(editSchema).optional(),
  proof: z
    .object({ file: z.string(), content: z.string() })
    .optional()
    .describe("A new test file that fails before the edits and passes after them"),
});
export type FixerAnswer = z.infer<typeof fixerAnswerSchema>;
