// A pull request as GitHub's API gives it, and as the event of an Actions job does.
import { z } from "zod";
import { commitId, optionalText } from "./fields.js";
import type { Details } from "./forge.js";

/** A deleted fork has no `repo`. */
const endSchema = z.object({
  sha: commitId,
  ref: z.string(),
  repo: z.object({ full_name: z.string() }).nullish(),
});
export const pullSchema = z.object({
  number: z.number(),
  title: optionalText,
  body: optionalText,
  base: endSchema,
  head: endSchema,
});

export function detailsOf({ title, body, base, head }: z.infer<typeof pullSchema>): Details {
  const fork = head.repo?.full_name !== base.repo?.full_name;
  return { title, body, fork, branch: head.ref, baseCommit: base.sha, headCommit: head.sha };
}
