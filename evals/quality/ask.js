// Puts one task to the model through Inquest's own model layer, with the read tools of a finder.

import { z } from "zod";
import { freezeScope } from "../../dist/git/scopes/scope.js";
import { connectModels } from "../../dist/run/connect-models.js";
import { openRequest } from "../../dist/run/request.js";
import { browsableCode } from "../../dist/run/trees/browsable.js";
import { AgentCheckouts } from "../../dist/run/trees/checkout.js";
import { knownSecrets } from "../../dist/run/trees/known-secrets.js";
import { maskForRun } from "../../dist/run/trees/mask.js";
import { createRun, openRepoContext } from "../../dist/store/runs.js";

/**
 * The tools and the masking work on a run, so one is made for them, with the change and none of its
 * analysis. It has a store of its own, so that the review under test never sees it.
 */
export async function openForReading(folder, scope) {
  const env = { ...process.env, INQUEST_STATE_DIR: `${folder}.reading` };
  const run = await createRun(await openRepoContext({ cwd: folder, env }), { scope });
  const change = await freezeScope(run.objects, scope, []);
  await knownSecrets(run, change);
  return { ...run, snapshot: { change } };
}

/**
 * Gives the answer and its usage, or throws. `schema` is a Zod schema, which may refine the answer
 * beyond its shape. `options` are those of a review that choose and reach the model.
 */
export async function ask(trial, options, { role, system, parts, schema }) {
  const models = await connectModels(await openRequest({ ...options, cwd: trial.folder }));
  const run = await trial.run();
  const { trees } = run.snapshot.change;
  const checkouts = new AgentCheckouts(run);
  const faultsIn = (answer) =>
    schema
      .safeParse(answer)
      .error?.issues.map(({ path, message }) => `${path.join(".")}: ${message}`);
  const { $schema: _, ...jsonSchema } = z.toJSONSchema(schema, { target: "draft-7", io: "input" });

  const job = {
    model: options.model,
    system,
    prefix: await maskForRun(parts.filter(Boolean).join("\n\n"), run),
    instructions: `Answer for: ${JSON.stringify({ role, name: trial.id })}`,
    schema: jsonSchema,
    trees: browsableCode(run, trees),
    checkout: () => checkouts.of(trees.new),
    faultsIn: async (answer) => faultsIn(answer),
  };
  const reply = await models.answer(job).finally(() => checkouts.removeAll());
  if (reply.kind !== "answer") {
    throw new Error(`${role}: ${reply.reason ?? "the task is too large"}`);
  }
  const faults = faultsIn(reply.value);
  if (faults) throw new Error(`${role}: the answer is not valid: ${faults.join("; ")}`);
  return { answer: schema.parse(reply.value), usage: reply.usage };
}
