// The `run` tool as a model sees it. API models, `inquest host run` and MCP's `code_run` share it.
import { z } from "zod";
import type { TestResult, TestRun } from "./runners.js";

export const RUN_TOOL = {
  name: "run",
  description:
    "Run a new test file with the project's test command, in a scratch copy. Side old is before the change.",
  parameters: z.object({
    file: z.string().describe("A new path from the root, beside the project's tests"),
    content: z.string(),
    side: z.enum(["old", "new"]).optional(),
  }),
};
export type RunRequest = z.infer<typeof RUN_TOOL.parameters>;

const RESULT_SENTENCES: Record<TestResult, string> = {
  passes: "The test passes.",
  fails: "The test fails.",
  "does-not-load": "The test does not load, which shows nothing.",
  "not-started": "The test could not be started.",
  stopped: "The test was stopped, which shows nothing.",
};

export function describeTestRun({ result, output }: TestRun): string {
  return `${RESULT_SENTENCES[result]}\n${output}`.trimEnd();
}
