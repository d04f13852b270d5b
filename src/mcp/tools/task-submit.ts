import { z } from "zod";
import { UsageError } from "../../core/errors.js";
import { hostSubmit, type Submission } from "../../engine/host/submit.js";
import { taskId, tool } from "../tool.js";

export const taskSubmit = tool({
  name: "task_submit",
  description:
    "Hand in a task's answer, or give the task up. If the answer has faults and " +
    "`correctionLeft` is true, mend them and hand in the whole answer again.",
  isReadOnly: false,
  input: {
    task: taskId,
    answer: z
      .union([z.looseObject({}), z.string()])
      .optional()
      .describe("The JSON object that the brief asks for"),
    fail: z.string().optional().describe("In place of an answer: why the task cannot be done"),
  },
  async run({ task, answer, fail }, { invocation }) {
    const receipt = await hostSubmit(invocation, task, submissionOf(answer, fail));
    return { data: receipt, isError: !receipt.accepted };
  },
});

/** Some models fill every field, so an empty one counts as left out. */
function submissionOf(answer?: object | string, fail?: string): Submission {
  if (fail && !answer) return { fail };
  if (answer && !fail) {
    return { answer: typeof answer === "string" ? answer : JSON.stringify(answer) };
  }
  throw new UsageError("Nothing was stored.", "Give either `answer` or `fail`.");
}
