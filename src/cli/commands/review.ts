// The flags and output of `inquest review`, the default command.
import { Command } from "commander";
import type { DryRun } from "../../app/review/dry-run.js";
import type { ReviewOptions } from "../../core/options.js";
import { forTerminal } from "../../formats/escape.js";
import { count } from "../../support/text.js";
import {
  addModelOptions,
  addReviewOptions,
  type ModelFlags,
  modelOptionsOf,
  type ReviewFlags,
  reviewOptionsOf,
} from "../flags.js";
import { invoke } from "../invocation.js";
import { estimateText } from "../progress.js";
import {
  addOutputOptions,
  checkOutput,
  deliver,
  emit,
  type OutputFlags,
} from "../report-output.js";

type Flags = ReviewFlags & ModelFlags & OutputFlags & { dryRun?: boolean };

const EXAMPLES = `Examples:
  inquest                                   the checks alone, on your current work
  inquest --model anthropic:<id>            a full review
  inquest --staged --model ollama:<id>      what you are about to commit, locally
  inquest --base main --format sarif --output review.sarif
`;

const EXIT_CODES = `
Exit codes:
  0 nothing blocks   1 a finding blocks   2 usage or configuration   3 incomplete`;

export function reviewCommand(): Command {
  const command = new Command("review");
  command.description("review a change and print the report (the default)");
  addReviewOptions(command);
  addModelOptions(command);
  command.option("--dry-run", "print the plan, tokens and cost, and call no model");
  return addOutputOptions(command)
    .addHelpText("before", EXAMPLES)
    .addHelpText("after", EXIT_CODES)
    .action(review);
}

async function review(flags: Flags): Promise<void> {
  checkOutput(flags);
  const options = { ...(await reviewOptionsOf(flags)), ...modelOptionsOf(flags) };
  await (flags.dryRun ? printPlan(options, flags) : printReview(options, flags));
}

async function printReview(options: ReviewOptions, flags: Flags): Promise<void> {
  const { runReview } = await import("../../app/review/review.js");
  // A machine-readable format must be one document, so the report before the fixes goes to stderr.
  const isPlainText = (flags.format ?? "text") === "text" && !flags.output;
  const stream = isPlainText ? process.stdout : process.stderr;
  const reports =
    options.fix || options.loop || options.prove || options.resume ? stream : undefined;
  const reviewed = await invoke(flags, (where) => runReview({ ...options, ...where }), reports);
  await deliver(reviewed, flags);
}

async function printPlan(options: ReviewOptions, flags: Flags): Promise<void> {
  const { dryRun } = await import("../../app/review/dry-run.js");
  const plan = await invoke(flags, (invocation) => dryRun({ ...options, ...invocation }));
  const { format = "text" } = flags;
  const text = format === "json" ? JSON.stringify(plan, null, 2) : forTerminal(planText(plan));
  // A plan is only text or JSON, so it must not be written to a file that should hold SARIF or
  // HTML.
  const target = format === "text" || format === "json" ? flags : {};
  await emit(`${text}\n`, target, "Name another file.");
}

function planText(plan: DryRun): string {
  const { scope, level, model, files, shards, tasks, estimate, warning } = plan;
  const rows = tasks.map(({ name, files: read, tokens, cached }) => {
    const size = cached ? "cached" : count(tokens, "token");
    return `  ${name.padEnd(20)}${count(read, "file").padEnd(12)}${size}`;
  });
  return [
    `Plan for ${scope}, at level ${level}, with ${model ?? "no model named yet"}`,
    `${count(files.reviewed, "file")} in ${count(shards, "shard")}; ${files.excluded} excluded, ${files.skipped} skipped`,
    ...rows,
    `Estimate: ${estimateText(estimate)}. Nothing was sent.`,
    ...(warning ? [warning] : []),
  ].join("\n");
}
