import type { Report } from "./report.js";
import type { Estimate, Usage } from "./usage.js";
import type { Role } from "./vocabulary.js";

export type TaskState = "started" | "answered" | "cached" | "rejected" | "too-large" | "failed";

export type ProgressEvent =
  | { type: "scope"; run: string; description: string; files: number }
  | { type: "estimate"; estimate: Estimate }
  | { type: "task"; id: string; role: Role; name: string; state: TaskState; usage?: Usage }
  /** The report as it stands before the first fix. */
  | { type: "reviewed"; report: Report }
  | { type: "step"; message: string }
  | { type: "warning"; message: string };
