import type { ProjectConfig } from "../core/config.js";
import type { RunSettings } from "../core/snapshot.js";
import type { FixSession } from "./workflow/session.js";
import { runFile } from "../store/run-files.js";
import { type CheckResult } from "./workflow/check-results.js";

/** A run's latest sitting, as it is stored. It has ended when the run has a report. */
export interface StoredFixSession extends FixSession {
  /** Counts from 1. */
  number: number;
  /** In milliseconds since 1970. */
  began: number;
  commands: ProjectConfig["commands"];
  /** Set if it began by itself, to review these files, which changed while the one before ran. */
  editedMeanwhile?: string[];
  /** `fix` may name another model than the review's. */
  answerers: Pick<RunSettings, "model" | "models">;
}

/** Names the step that a sitting has reached. The names of a run's steps sort by time. */
export function stepOf({ began, log }: StoredFixSession): string {
  return `${began}-${String(log.length).padStart(5, "0")}`;
}

export const fixSessionFile = runFile<StoredFixSession>("sitting");

/** How `commands.check` ended before any edit, and when it was last no worse. */
export const checkBaselinesFile =
  runFile<Record<"first" | "latest", { tree: string; results: CheckResult[] }>>("baselines");
