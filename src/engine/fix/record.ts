import type { ProjectConfig } from "../../core/config.js";
import type { RunSettings } from "../../core/snapshot.js";
import type { Sitting } from "../../fix/sitting.js";

/** A run's latest sitting, as it is stored. It has ended when the run has a report. */
export interface SittingRecord extends Sitting {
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
export function stepOf({ began, log }: SittingRecord): string {
  return `${began}-${String(log.length).padStart(5, "0")}`;
}
