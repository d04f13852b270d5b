// The single JSON files of a run's folder, each with its stored name and its type.
import { basename, join } from "node:path";
import type { ReviewBaseline } from "../core/baseline.js";
import type { Finding } from "../core/finding.js";
import type { Report } from "../core/report.js";
import type { Snapshot } from "../core/snapshot.js";
import type { FailOn } from "../core/vocabulary.js";
import type { FollowUp, Question } from "../review/question.js";
import { listFolder, readJson, remove, writeJson } from "./files.js";

/** What the next review of the branch starts from. It is stored as `handover.json`. */
export interface StoredBaseline {
  branch?: string;
  review: ReviewBaseline;
  /** The blocking findings of checks, which a later review names if it leaves them out. */
  checkBlockers?: Finding[];
  /** The ids of the checks that ran. Only they can have cleared an earlier blocker. */
  checksRun?: string[];
  /** Set if the review had the default scope, and its work has yet to pass. */
  blocked?: BlockedWork;
}

export interface BlockedWork {
  /** The commit after which the work begins, or the empty tree. */
  base: string;
  /** The `failOn` of each review since the work was first blocked. */
  gates: FailOn[];
}

interface RunFolder {
  directory: string;
}

export interface RunFile<T> {
  read(run: RunFolder): Promise<T | undefined>;
  write(run: RunFolder, value: T): Promise<void>;
  remove(run: RunFolder): Promise<void>;
}

/** The name and the keys of `T` are part of the stored format, so a change needs a migration. */
export function runFile<T>(name: string): RunFile<T> {
  const pathIn = ({ directory }: RunFolder): string => join(directory, `${name}.json`);
  return {
    read: (run) => readJson(pathIn(run)),
    write: (run, value) => writeJson(pathIn(run), value),
    remove: (run) => remove(pathIn(run)),
  };
}

export const snapshotFile = runFile<Snapshot>("snapshot");

const LATER_SNAPSHOTS = "reviews";

/** The snapshot of a review that a step of a fix session took. */
export function laterSnapshotFile(step: string): RunFile<Snapshot> {
  return runFile(join(LATER_SNAPSHOTS, step));
}

/** The run's own snapshot and those of its later reviews, as far as they are stored. */
export async function readSnapshots(run: RunFolder): Promise<Snapshot[]> {
  const names = await listFolder(join(run.directory, LATER_SNAPSHOTS));
  const later = names.map((name) => laterSnapshotFile(basename(name, ".json")));
  const snapshots = await Promise.all([snapshotFile, ...later].map((file) => file.read(run)));
  return snapshots.filter((snapshot) => snapshot !== undefined);
}

/** This file exists once the run has ended. */
export const reportFile = runFile<Report>("report");

export const baselineFile = runFile<StoredBaseline>("handover");

/** What `ask` has added to the report. */
export const followUpsFile = runFile<FollowUp[]>("followUps");

/** A question that a host has yet to answer. */
export const questionFile = runFile<Question>("question");

/** The tree that host agents were last told to read from disk, with notes on changes since. */
export const hostDiskFile = runFile<{ tree?: string; notes: string[] }>("disk");
