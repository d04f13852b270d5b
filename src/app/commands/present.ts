// Renders a report in the chosen output format.
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { FilePatch } from "../../core/change.js";
import type { Report } from "../../core/report.js";
import { renderGitlab } from "../../formats/ci/gitlab.js";
import { renderRdjson } from "../../formats/ci/rdjson.js";
import { renderSarif } from "../../formats/ci/sarif.js";
import { renderJson } from "../../formats/escape.js";
import type { Format } from "../../formats/formats.js";
import { type Asset, renderHtml } from "../../formats/html/report.js";
import { renderMarkdown } from "../../formats/markdown.js";
import { renderText } from "../../formats/text/report.js";
import { packagePath, packageVersion } from "../../support/package.js";

interface View {
  format: Format;
  /** A path appears more than once when a large file was split. */
  patches: FilePatch[];
  /** Adds held and dropped findings to text. */
  all?: boolean;
  color?: boolean;
  width?: number;
}

const STYLES = ["page.css", "sidebar.css", "diff.css", "cards.css", "code.css", "narrow.css"];

const RENDERERS: Record<Format, (report: Report, view: View) => string | Promise<string>> = {
  text: renderText,
  markdown: renderMarkdown,
  json: renderJson,
  html: async (report, { patches }) =>
    renderHtml(report, patches, {
      style: await readAsset(STYLES),
      script: await readAsset(["report.js"]),
    }),
  sarif: (report, { patches }) => renderSarif(report, patches, packageVersion()),
  rdjson: (report, { patches }) => renderRdjson(report, patches),
  gitlab: (report, { patches }) => renderGitlab(report, patches),
};

/** Renders the report as a complete document that ends with a line feed. */
export async function present(report: Report, view: View): Promise<string> {
  return RENDERERS[view.format](report, view);
}

async function readAsset(names: string[]): Promise<Asset> {
  const texts = await Promise.all(
    names.map((name) => readFile(packagePath(`assets/${name}`), "utf8")),
  );
  // Browsers turn CRLF into LF before they check the Content Security Policy's digest.
  const source = texts.join("\n").replaceAll("\r\n", "\n");
  return { source, digest: createHash("sha256").update(source).digest("base64") };
}
