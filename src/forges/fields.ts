// Fields that the forges' answers have in common.
import { z } from "zod";

/** Checked, since it goes on git's command line. */
export const commitId = z.string().regex(/^[0-9a-f]{40,64}$/);

export const idText = z.union([z.number(), z.string()]).transform(String);

export const optionalText = z
  .string()
  .nullish()
  .transform((text) => text ?? "");
