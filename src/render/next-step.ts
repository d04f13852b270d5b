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
  if (parked) {
    const goOn = report.loop ? `; \`${resumeCommand(report)}\` then goes on` : "";
    return `decide on ${parked.id}, and record it with \`inquest triage ${parked.id}\`${goOn}`;
  }
  if (report.loop && report.loop.ending !== "green" && !open.some(isUnsettledByFixer)) {
    return `read the edits with \`git diff\`; \`${resumeCommand(report)}\` goes on`;
  }
  const first = open.find(({ blocking, triage }) => blocking || !triage);
  if (first) return towardFixed(first, report);
  if (report.findings.some(({ outcome }) => outcome === "fixed")) {
    return "read the edits with `git diff`; `inquest undo` takes them back";
  }
  if (lacksModel(report)) return "run again with `--model <provider>:<id>`";
  if (report.dropped.length > 0) {
    return "nothing to fix; `inquest show --all` lists what was dropped";
  }
  return "nothing to fix";
}

function towardComplete(report: Report): string {
  // Resuming asks the model again, but runs no check again.
  const isCheck = (name: string): boolean => report.checks.some(({ id }) => id === name);
  const hasFailedTask = report.problems.some(({ task }) => task !== undefined && !isCheck(task));
  if (!hasFailedTask) return "remove the cause above, and review again";
  if (report.model === "host") return `\`${resumeCommand(report)}\` opens the failed tasks again`;
  return "run again with `--resume`, which pays only for what is missing";
}

function resumeCommand({ model }: Report): string {
  return model === "host" ? "inquest host start --resume" : "inquest --resume";
}

/** The loop would not take it up again. */
function isUnsettledByFixer({ blocking, outcome }: Finding): boolean {
  return blocking && outcome === "no-change-needed";
}

function towardFixed({ id, outcome, proof }: Finding, report: Report): string {
  const dismiss = `\`inquest triage ${id} --dismiss <reason>\``;
  // `inquest fix` needs a stored patch or a model of its own, and has already had its turn where there is an outcome.
  const hasModel = !lacksModel(report) && report.model !== "host";
  const canFix = (hasModel || proof?.edits !== undefined) && !outcome;
  return canFix ? `\`inquest fix ${id}\`, or ${dismiss}` : `fix ${id}, or ${dismiss}`;
}
