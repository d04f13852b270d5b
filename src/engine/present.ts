import type { FilePatch } from "../core/patch.js";
import type { Report } from "../core/report.js";
import type { Format } from "../render/formats.js";
import { renderJson } from "../render/json.js";
import { renderText } from "../render/text/report.js";

export interface View {
  format: Format;
  /** A path appears more than once when a large file was split. */
  patches: FilePatch[];
  /** Adds held and dropped findings to text. */
  all?: boolean;
  color?: boolean;
  width?: number;
}

/** The report as one whole document, which ends with a line feed. */
export async function present(report: Report, view: View): Promise<string> {
  if (view.format === "text") return renderText(report, view);
  if (view.format === "json") return renderJson(report);
  throw new Error(`The ${view.format} format is not written yet`);
}
