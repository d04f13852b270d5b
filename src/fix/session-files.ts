// The files in which a run stores its fix session and the results of the project's checks.
import type { ProjectConfig } from "../core/config.js";
import type { RunSettings } from "../core/snapshot.js";
import { runFile } from "../store/run-files.js";
import type { CheckResult } from "./workflow/check-results.js";
import type { FixSession } from "./workflow/session.js";

/** A run's latest fix session, as it is stored. The session has ended once the run has a report. */
export interface StoredFixSession extends FixSession {
  /** The session's position among those of its run, counting from 1. */
  number: number;
  /** The start time, in milliseconds since 1970. */
  began: number;
  commands: ProjectConfig["commands"];
  /** False if the user began the session with `--no-sandbox`. */
  sandbox?: boolean;
  /**
   * Set if the session started by itself, to review these files, which changed during the one
   * before.
   */
  editedMeanwhile?: string[];
  /**
   * The models that answer this session's tasks. `inquest fix` may name others than the review did.
   */
  answerers: Pick<RunSettings, "model" | "models">;
}

/** Names the step that a session has reached. The names of a run's steps sort by time. */
export function stepOf({ began, log }: StoredFixSession): string {
  return `${began}-${String(log.length).padStart(5, "0")}`;
}

/** "sitting" is the stored name of a fix session. */
export const fixSessionFile = runFile<StoredFixSession>("sitting");

/**
 * The results of `commands.check` before any edit (`first`), and from its last run with no new
 * failure (`latest`).
 */
export const checkBaselinesFile =
  runFile<Record<"first" | "latest", { tree: string; results: CheckResult[] }>>("baselines");
