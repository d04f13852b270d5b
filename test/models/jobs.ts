// Jobs sent straight to a model, with no repository and no review around them.
import { onTestFinished } from "vitest";
import { type Job, type ModelsOptions, openModels } from "../support/internals.js";
import { type Script, startModelServer } from "../support/model-server.js";

export const MODEL = "compatible:scripted";
export const ANSWER = { opinion: "Fine" };

export function job(name: string, fields: Partial<Job> = {}): Job {
  return {
    model: MODEL,
    system: "Review.",
    prefix: "A change.",
    instructions: `Answer for: ${JSON.stringify({ role: "advisor", name })}`,
    schema: { type: "object" },
    checkout: () => Promise.reject(new Error("An API needs no checkout")),
    ...fields,
  };
}

export const jobs = (amount: number, fields: Partial<Job> = {}) =>
  Array.from({ length: amount }, (_, index) => job(String(index), fields));

export async function open(
  script: Script,
  options: Partial<ModelsOptions> = {},
  atEnd = onTestFinished,
) {
  const { requests, options: reach } = await startModelServer(script, atEnd);
  const warnings: string[] = [];
  const models = await openModels({
    names: [MODEL],
    endpointOf: () => ({ baseUrl: reach.baseUrl }),
    env: {},
    cwd: ".",
    budgetTokens: 3e6,
    onWarning: (message) => warnings.push(message),
    ...options,
  });
  const answerAll = (all: Job[]) => Promise.all(all.map((one) => models.answer(one)));
  return { requests, warnings, answerAll };
}
