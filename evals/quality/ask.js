// Puts one task to the model through Inquest's own model layer, with the read tools of a finder.

import { z } from "zod";
import { openObjects } from "../../dist/git/objects.js";
import { openTrees } from "../../dist/git/trees.js";
import { connectModels } from "../../dist/run/connect-models.js";
import { openRequest } from "../../dist/run/request.js";
import { maskedTrees, maskSecrets, maskStrings } from "../../dist/secrets/mask.js";

/**
 * Gives the answer and its usage, or throws. `task.schema` is a Zod schema, which may refine the
 * answer beyond its shape. `options` are those of a review that choose and reach the model.
 */
export async function ask({ folder, change }, options, task) {
  const { role, name, system, parts, schema } = task;
  const request = await openRequest({ ...options, cwd: folder });
  const objects = await openObjects(request.repository, `${folder}.${role}.objects`);
  const faultsIn = (answer) =>
    schema
      .safeParse(answer)
      .error?.issues.map(({ path, message }) => `${path.join(".")}: ${message}`);

  const models = await connectModels(request);
  const reply = await models.answer({
    model: options.model,
    system,
    prefix: await maskSecrets(parts.filter(Boolean).join("\n\n")),
    instructions: `Answer for: ${JSON.stringify({ role, name })}`,
    schema: z.toJSONSchema(schema, { target: "draft-7", io: "input" }),
    trees: maskedTrees(openTrees(objects, change.trees, change.base), maskStrings),
    checkout: async () => folder,
    faultsIn: async (answer) => faultsIn(answer),
  });
  if (reply.kind !== "answer")
    throw new Error(`${role}: ${reply.reason ?? "the task is too large"}`);
  const faults = faultsIn(reply.value);
  if (faults) throw new Error(`${role}: the answer is not valid: ${faults.join("; ")}`);
  return { answer: schema.parse(reply.value), usage: reply.usage };
}
