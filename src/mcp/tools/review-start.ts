import { z } from "zod";
import { FAIL_ON, LEVELS } from "../../core/vocabulary.js";
import { namedScopeSchema } from "../../engine/run/check-options.js";
import { hostStart } from "../../engine/host/host.js";
import { tool } from "../tool.js";

const flag = z.boolean().optional();

export const reviewStart = tool({
  name: "review_start",
  description:
    "Begin a code review of a git change, and list its first tasks. Give each task's id to a " +
    "fresh agent, which calls task_brief and then task_submit. Then call review_next.",
  isReadOnly: false,
  input: {
    singleContext: z
      .boolean()
      .describe(
        "False if every task will get a fresh agent; true if you will answer them yourself",
      ),
    scope: namedScopeSchema
      .optional()
      .describe("By default the branch with its uncommitted work, else the last commit"),
    paths: z.array(z.string()).optional().describe("Globs that narrow the scope"),
    level: z
      .enum(["auto", ...LEVELS])
      .optional()
      .describe("How much to spend"),
    spec: z.string().optional().describe("The path of a file that says what the change should do"),
    focus: z.string().optional().describe("What the user wants particular attention paid to"),
    failOn: z.enum(FAIL_ON).optional().describe("The lowest severity that blocks"),
    debt: flag.describe("Add a score of technical debt"),
    full: flag.describe("Read every file again, even after a small fix"),
    resume: flag.describe("Go on with the latest run, and retry what failed"),
    prove: flag.describe("Reproduce findings with a failing test. Runs the project's tests"),
    fix: flag.describe("Fix the findings. Edits the working tree and runs the project's commands"),
    loop: flag.describe("Fix, check and review again until green"),
  },
  async run({ singleContext, ...options }, { invocation, allowCommands }) {
    return {
      data: await hostStart({ ...options, allowCommands, ...invocation }, { singleContext }),
    };
  },
});
