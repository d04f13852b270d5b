import type { Job } from "../core/backend.js";

/** Stands in for the `submit` tool where there is none. */
export function answerFormat({ schema }: Job): string {
  return `Reply with one JSON object that fits this JSON Schema:\n${JSON.stringify(schema)}`;
}
