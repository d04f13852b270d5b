import type { Estimate, Usage } from "./usage.js";
import type { Role } from "./vocabulary.js";

export type TaskState = "started" | "answered" | "cached" | "rejected" | "too-large" | "failed";

export type ProgressEvent =
  | { type: "scope"; run: string; description: string; files: number }
  | { type: "estimate"; estimate: Estimate }
  | { type: "task"; id: string; role: Role; name: string; state: TaskState; usage?: Usage }
  | { type: "step"; message: string }
  | { type: "warning"; message: string };
