import { join } from "node:path";
import type { EarlierReview } from "../../core/earlier.js";
import type { Finding } from "../../core/finding.js";
import type { Report } from "../../core/report.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { FollowUp, Question } from "../../review/follow-up.js";
import type { CheckResult } from "../../fix/check-results.js";
import type { SittingRecord } from "../fix/record.js";
import { readJson, remove, writeJson } from "./files.js";
import type { Run } from "./runs.js";

/** What the next review of the branch starts from. */
export interface Handover {
  branch?: string;
  review: EarlierReview;
  /** They are never carried over, but a review that leaves them out names them. */
  checkBlockers?: Finding[];
}

/** The single JSON files of a run's folder. */
interface Records {
  snapshot: Snapshot;
  /** Present once the run has ended. */
  report: Report;
  handover: Handover;
  /** What `ask` has added to the report. */
  followUps: FollowUp[];
  /** One that a host has yet to answer. */
  question: Question;
  /** The tree that host agents were last told to read on the disk, and any drift from it. */
  disk: { tree?: string; notes: string[] };
  sitting: SittingRecord;
  /** How `commands.check` ended before any edit, and when it was last no worse. */
  baselines: Record<"first" | "latest", { tree: string; results: CheckResult[] }>;
}

type Folder = Pick<Run, "directory">;

export function readRecord<K extends keyof Records>(
  run: Folder,
  name: K,
): Promise<Records[K] | undefined> {
  return readJson(pathOf(run, name));
}

export function writeRecord<K extends keyof Records>(
  run: Folder,
  name: K,
  value: Records[K],
): Promise<void> {
  return writeJson(pathOf(run, name), value);
}

export function removeRecord(run: Folder, name: keyof Records): Promise<void> {
  return remove(pathOf(run, name));
}

function pathOf({ directory }: Folder, name: keyof Records): string {
  return join(directory, `${name}.json`);
}
