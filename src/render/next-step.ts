import type { Finding } from "../core/finding.js";
import type { Report } from "../core/report.js";
import { openFindings } from "./finding-words.js";
import { lacksModel } from "./run-words.js";

/** The one thing most worth doing now, with commands between backticks. */
export function nextStep(report: Report): string {
  if (report.status === "empty") return "name a scope, such as `--commit HEAD` or `--base main`";
  if (report.status === "incomplete") return towardComplete(report);
  const open = openFindings(report.findings);
  const parked = open.find(({ outcome, triage }) => outcome === "parked" && !triage);
  if (parked) return `decide on ${parked.id}, and record it with \`inquest triage ${parked.id}\``;
  const first = open.find(({ blocking, triage }) => blocking || !triage);
  if (first) return towardFixed(first, report);
  if (report.findings.some(({ outcome }) => outcome === "fixed")) {
    return "read the edits with `git diff`; `inquest undo` takes them back";
  }
  if (lacksModel(report)) return "run again with `--model <provider>:<id>`";
  if (report.dropped.length > 0)
    return "nothing to fix; `inquest show --all` lists what was dropped";
  return "nothing to fix";
}

function towardComplete(report: Report): string {
  const hasFailedTask = report.problems.some(({ task }) => task !== undefined);
  if (!hasFailedTask || report.model === "host") return "remove the cause above, and review again";
  return "run again with `--resume`, which pays only for what is missing";
}

function towardFixed({ id, outcome }: Finding, report: Report): string {
  const dismiss = `\`inquest triage ${id} --dismiss <reason>\``;
  // `inquest fix` needs a model of its own, and has already had its turn where there is an outcome.
  const canFix = !lacksModel(report) && report.model !== "host" && !outcome;
  return canFix ? `\`inquest fix ${id}\`, or ${dismiss}` : `fix ${id}, or ${dismiss}`;
}
