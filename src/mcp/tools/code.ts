import { HOST_BROWSERS } from "../../engine/host/browse.js";
import { taskId, tool } from "../tool.js";

/** Enough to check a claim. The brief has the history and the neighbours of what changed. */
const OFFERED = ["read", "search"];

/** `code_read` and `code_search`, for an agent with no file access. */
export const codeTools = HOST_BROWSERS.filter(({ name }) => OFFERED.includes(name)).map((browser) =>
  tool({
    name: `code_${browser.name}`,
    description: `${browser.description} It sees the code that a task reviews.`,
    isReadOnly: true,
    input: { task: taskId, ...browser.parameters.shape },
    run: async ({ task, ...input }, { invocation }) => ({
      texts: [await browser.browse(invocation, task, input)],
    }),
  }),
);
