// Where the result goes when a CI job cannot put it on the pull request.
import { appendFile } from "node:fs/promises";
import type { Environment } from "../../core/options.js";
import type { Report } from "../../core/report.js";
import { annotations } from "../../render/comments/annotations.js";
import { summaryComment } from "../../render/comments/summary.js";

/** A step's summary may have 1 MiB, and a character can take three bytes. */
const JOB_SUMMARY_CHARS = 300_000;

export async function publishToJob(report: Report, env: Environment): Promise<void> {
  // GitLab has no such page. There the report is in the job's log and artifacts.
  if (!env.GITHUB_STEP_SUMMARY) return;
  const rows = report.findings.map((finding) => ({ finding }));
  const summary = summaryComment({ report, rows, fixed: [], dismissed: [] }, JOB_SUMMARY_CHARS);
  await appendFile(env.GITHUB_STEP_SUMMARY, `${summary}\n`);
  // The runner reads commands from both streams, and stdout belongs to the report.
  for (const line of annotations(report)) process.stderr.write(`${line}\n`);
}
