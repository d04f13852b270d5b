// Shows a run's progress on stderr.
import type { ProgressEvent } from "../core/options.js";
import { type Estimate, roughly } from "../core/usage.js";
import { fitMessage } from "../formats/text/message.js";
import { count, listSome } from "../support/text.js";
import { hasColor, tell } from "./output.js";

export interface Progress {
  show: (event: ProgressEvent) => void;
  stop: () => void;
}

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 100;

/**
 * Progress goes to stderr: one live line on a terminal, and plain lines anywhere else. The report
 * that is shown before the first fix goes to `reports`.
 */
export async function startProgress(reports?: NodeJS.WriteStream): Promise<Progress> {
  // The text format is slow to load, so only the commands that can show that report load it.
  const text = reports && (await import("../formats/text/report.js"));
  const show = (event: ProgressEvent): void => {
    const line = lineOf(event);
    if (line) tell(line);
    if (event.type !== "reviewed" || !text) return;
    const view = { color: hasColor(reports), width: reports.columns, interim: true };
    reports.write(`${text.renderText(event.report, view)}\n`);
  };
  const isLive = process.stderr.isTTY && process.env.TERM !== "dumb";
  return isLive ? liveProgress(show) : { show, stop: () => {} };
}

export function estimateText({ tasks, countedTokens, costUsd }: Estimate): string {
  const cost = costUsd === null ? "price unknown" : `about $${costUsd.toFixed(2)}`;
  const tokens = count(roughly(countedTokens), "token");
  return `${count(tasks, "task")}; with tool calls and verification, about ${tokens} of the budget, ${cost}`;
}

async function liveProgress(showPlainly: Progress["show"]): Promise<Progress> {
  const { logUpdateStderr: live } = await import("log-update");
  const running = new Map<string, string>();
  const start = Date.now();
  let ended = 0;
  const timer = setInterval(() => {
    const elapsed = Date.now() - start;
    const doing =
      running.size > 0 ? `${listSome([...running.values()])} · ${ended} done` : "working";
    const spinner = SPINNER[Math.floor(elapsed / FRAME_MS) % SPINNER.length];
    live(
      fitMessage(`${spinner} ${doing} · ${Math.floor(elapsed / 1000)}s`, process.stderr.columns),
    );
  }, FRAME_MS).unref();

  const show = (event: ProgressEvent): void => {
    if (event.type === "task") {
      if (event.state === "started") running.set(event.id, event.name);
      else if (running.delete(event.id)) ended++;
    } else if (event.type !== "scope") {
      live.clear();
      showPlainly(event);
    }
  };
  const stop = (): void => {
    clearInterval(timer);
    live.clear();
    live.done();
  };
  return { show, stop };
}

function lineOf(event: ProgressEvent): string | undefined {
  switch (event.type) {
    case "scope":
      return `Reviewing ${event.description}: ${count(event.files, "file")}`;
    case "estimate":
      return `Estimate: ${estimateText(event.estimate)}`;
    case "task":
      return event.state === "started" ? undefined : `${event.name}: ${event.state}`;
    case "reviewed":
      return undefined;
    case "step":
      return event.message;
    case "warning":
      return `warning: ${event.message}`;
  }
}
