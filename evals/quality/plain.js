// The plain request that Inquest is measured against: the same model and tools, and no machinery.

import { z } from "zod";
import { fence } from "../../dist/review/briefs/text.js";
import { ask } from "./ask.js";
import { countingPrompts } from "./prompt-tokens.js";
import { remembered } from "./remembered.js";

const SYSTEM =
  "Review this change, and report the problems that you find in it. " +
  "You can read the rest of the repository with your tools.";

const schema = z.object({
  findings: z.array(
    z.object({
      file: z.string(),
      line: z.number(),
      summary: z.string().describe("The problem, in one line"),
      details: z.string().describe("Why it happens, and what comes of it"),
      blocking: z.boolean().describe("Whether you would hold the merge for it"),
    }),
  ),
});

export function changeText({ messages, diff }) {
  return [fence("commit messages", messages), fence("the diff", diff)];
}

export function reviewPlainly(trial, options) {
  const task = {
    role: "plain",

    system: SYSTEM,
    parts: changeText(trial.change),
    schema,
  };
  return remembered(`${trial.folder}.plain.json`, async () => {
    const { result, uncached } = await countingPrompts(
      options.baseUrl,
      `${trial.folder}.plain.prompts.jsonl`,
      (baseUrl) => ask(trial, { ...options, baseUrl }, task),
    );
    const { inputTokens, cachedTokens } = result.usage;
    return { ...result.answer, uncached: uncached ?? inputTokens - cachedTokens };
  });
}
