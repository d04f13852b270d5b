import type { Tool } from "../tool.js";
import { codeTools } from "./code.js";
import { reviewNext } from "./review-next.js";
import { reviewReport } from "./review-report.js";
import { reviewStart } from "./review-start.js";
import { taskBrief } from "./task-brief.js";
import { taskSubmit } from "./task-submit.js";

/** In the order in which a review uses them. */
export const TOOLS: Tool[] = [
  reviewStart,
  taskBrief,
  ...codeTools,
  taskSubmit,
  reviewNext,
  reviewReport,
];
