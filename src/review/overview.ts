// The sentences that open a pull request's summary: what the change does and where to start.
import type { Snapshot } from "../core/snapshot.js";
import type { FinderResult } from "../core/task.js";
import { sumOf } from "../support/lists.js";
import { count, paragraphs, truncate, withCommas } from "../support/text.js";
import { prompt } from "./briefs/text.js";
import type { Assignment } from "./plan/assignment.js";

const PROMPT = "passes/overview";
const MAX_OVERVIEW_CHARS = 700;

/**
 * A re-review that skips files sees too little to describe the change, so its summary keeps the
 * earlier overview. A run that an older version began does not have the prompt.
 */
export function asksForOverview({ change, rereview, prompts }: Snapshot): boolean {
  return change.kind === "pr" && !rereview?.carriedFiles.length && PROMPT in prompts;
}

/** The first finder writes the overview along with its findings, so it costs no call of its own. */
export function withOverviewRequest(snapshot: Snapshot, assignments: Assignment[]): Assignment[] {
  const [first, ...others] = assignments;
  if (!first || !asksForOverview(snapshot)) return assignments;
  return [{ ...first, job: paragraphs(first.job, prompt(snapshot, PROMPT)) }, ...others];
}

export function overviewIn([first]: { result?: FinderResult }[]): string | undefined {
  const text = first?.result?.overview?.trim();
  return text ? truncate(text, MAX_OVERVIEW_CHARS) : undefined;
}

/** What can be said without a model. The map lists the files in reading order. */
export function overviewFromMap({ map: { files } }: Snapshot): string | undefined {
  const [first] = files;
  if (!first) return undefined;
  const added = count(
    sumOf(files, (file) => file.added),
    "line",
  );
  const removed = withCommas(sumOf(files, (file) => file.removed));
  const size = `This change adds ${added} and removes ${removed}, in ${count(files.length, "file")}.`;
  return `${size} Start reading at \`${first.path}\`.`;
}
