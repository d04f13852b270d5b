import { readBrief } from "../../engine/host/tickets.js";
import { pageNumber, pageOf } from "../pages.js";
import { taskId, tool } from "../tool.js";

export const taskBrief = tool({
  name: "task_brief",
  description:
    "Get all that is needed to do one task, with the schema of its answer. Read every page. " +
    "If you cannot open the folder that it names, read the code with the code_ tools.",
  isReadOnly: true,
  input: { task: taskId, page: pageNumber },
  run: async ({ task, page }, { invocation }) => ({
    texts: pageOf(await readBrief(invocation, task), page),
  }),
});
