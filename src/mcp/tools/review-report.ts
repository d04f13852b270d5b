import { z } from "zod";
import { finishedReport } from "../../engine/memory/save-report.js";
import { present } from "../../engine/present.js";
import { openStored } from "../../engine/show.js";
import { pageNumber, pageOf } from "../pages.js";
import { runId, tool } from "../tool.js";

export const reviewReport = tool({
  name: "review_report",
  description: "Get the report of a review that is done. Pass it on to the user as it is.",
  // It takes a run to its end if the last answer is in.
  isReadOnly: false,
  input: {
    run: runId.optional().describe("The run's id; this worktree's latest by default"),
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
