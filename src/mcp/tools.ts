// The MCP server's tools, which mirror the `host` commands and `show`.
import { z } from "zod";
import { present } from "../app/commands/present.js";
import { openStored } from "../app/commands/show.js";
import { hostNext, hostStart } from "../app/host/host.js";
import {
  HOST_CODE_TOOLS,
  hostRun,
  hostSubmit,
  readBrief,
  type Submission,
} from "../app/host/tasks.js";
import { finishedReport } from "../app/review/save-report.js";
import { RUN_TOOL } from "../core/run-tool.js";
import { FAIL_ON, LEVELS } from "../core/vocabulary.js";
import { namedScopeSchema } from "../run/options.js";
import { UsageError } from "../support/errors.js";
import { firstPageOf, pageNumber, pageOf } from "./pages.js";
import { runId, taskId, tool, type Tool } from "./tool.js";

/** These two are enough to check a claim, since the brief has the history and the related code. */
const CODE_TOOL_NAMES = ["read", "search"];

/** `code_read` and `code_search`, for an agent with no file access. */
const codeTools = HOST_CODE_TOOLS.filter(({ name }) => CODE_TOOL_NAMES.includes(name)).map(
  (codeTool) =>
    tool({
      name: `code_${codeTool.name}`,
      description: `${codeTool.description} It sees the code that a task reviews.`,
      isReadOnly: true,
      input: { task: taskId, ...codeTool.parameters.shape },
      run: async ({ task, ...input }, { invocation }) => ({
        texts: firstPageOf(await codeTool.browse(invocation, task, input)),
      }),
    }),
);

const codeRun = tool({
  name: "code_run",
  description: `${RUN_TOOL.description} Use it only if the task's brief offers it.`,
  isReadOnly: false,
  input: { task: taskId, ...RUN_TOOL.parameters.shape },
  run: async ({ task, ...request }, { invocation }) => ({
    texts: [await hostRun(invocation, task, request)],
  }),
});

const reviewNext = tool({
  name: "review_next",
  description:
    "List the tasks of a review that are open now. Have them answered, and call this again " +
    "until `done` is true. Then call review_report.",
  // In a run that fixes, this call edits the working tree.
  isReadOnly: false,
  input: { run: runId },
  run: async ({ run }, { invocation }) => ({ data: await hostNext(invocation, run) }),
  whileRunning: ({ run }) => ({ data: { run, done: false, tasks: [] } }),
});

const reviewReport = tool({
  name: "review_report",
  description: "Get the report of a review that is done. Pass it on to the user as it is.",
  // It finishes the run and stores its report if the last answer has been submitted.
  isReadOnly: false,
  input: {
    run: runId.optional().describe("The run's id; this branch's latest by default"),
    format: z.enum(["text", "markdown", "json"]).default("text"),
    all: z.boolean().optional().describe("In text, add held and dropped findings"),
    page: pageNumber,
  },
  async run({ run: id, format, all, page }, { invocation }) {
    const { run } = await openStored(invocation, id);
    const report = await finishedReport(run);
    const text = await present(report, { format, all, patches: run.snapshot.shards.flat() });
    return {
      texts: [...pageOf(text, page), `Status: ${report.status}. Exit code: ${report.exitCode}.`],
    };
  },
});

const flag = z.boolean().optional();

const reviewStart = tool({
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
    spec: z
      .string()
      .optional()
      .describe("What the change should do: a path, an issue's URL or #42"),
    focus: z.string().optional().describe("What the user wants particular attention paid to"),
    failOn: z.enum(FAIL_ON).optional().describe("The lowest severity that blocks"),
    debt: flag.describe("Add a score of technical debt"),
    full: flag.describe("Read every file again, even after a small fix"),
    resume: flag.describe("Go on with the latest run, and retry what failed"),
    prove: flag.describe("Reproduce findings with a failing test. Runs the project's tests"),
    fix: flag.describe("Fix the findings. Edits the working tree and runs the project's commands"),
    loop: flag.describe("Fix, check and review again until green"),
    keepTests: flag.describe("With fix or loop, keep the test that proves each fix"),
  },
  async run({ singleContext, ...options }, { invocation, allowCommands, sandbox }) {
    return {
      data: await hostStart(
        { ...options, allowCommands, sandbox, ...invocation },
        { singleContext },
      ),
    };
  },
});

const taskBrief = tool({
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

const taskSubmit = tool({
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

/** Some models fill in every field, so an empty field counts as absent. */
function submissionOf(answer?: object | string, fail?: string): Submission {
  if (fail && !answer) return { fail };
  if (answer && !fail) {
    return { answer: typeof answer === "string" ? answer : JSON.stringify(answer) };
  }
  throw new UsageError("Nothing was stored.", "Give either `answer` or `fail`.");
}

/** The tools, in the order in which a review uses them. */
export const TOOLS: Tool[] = [
  reviewStart,
  taskBrief,
  ...codeTools,
  codeRun,
  taskSubmit,
  reviewNext,
  reviewReport,
];
