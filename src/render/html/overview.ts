import { unique } from "../../core/lists.js";
import type { Report } from "../../core/report.js";
import { count } from "../../core/text.js";
import { revealOnOneLine } from "../escape.js";
import { type Html, html, tableHtml } from "./markup.js";

/** How many candidates were left after each stage. A stage that took none away is not drawn. */
export function funnelHtml({ candidates, merged, dropped, findings, blockers }: Report): Html {
  if (candidates === 0) return html``;
  const refuted = dropped.filter(({ by }) => by === "verifier").length;
  const screened = dropped.length - refuted;
  const distinct = candidates - screened - merged;
  const stages: [amount: number, label: string, isDrawn: boolean][] = [
    [candidates, candidates === 1 ? "candidate" : "candidates", true],
    [candidates - screened, `after ${screened} dropped`, screened > 0],
    [distinct, `after ${count(merged, "duplicate")}`, merged > 0],
    [
      findings.length,
      refuted > 0 ? `kept, ${refuted} refuted` : "kept",
      findings.length !== distinct,
    ],
    [blockers, "blocking", true],
  ];
  const rows = stages
    .filter(([, , isDrawn]) => isDrawn)
    .map(
      ([amount, label]) =>
        html`<li><progress max="${candidates}" value="${amount}" aria-hidden="true"></progress><span><b>${amount}</b> ${label}</span></li>`,
    );
  return html`<ol class="funnel" aria-label="From candidates to findings">${rows}</ol>`;
}

/** Which pass accounted for which file. */
export function coverageHtml({ files, passes, map }: Report): Html {
  const failed = passes.filter(({ status }) => status === "failed").map(({ name }) => name);
  const angles = unique([...files.flatMap(({ readBy }) => readBy), ...failed]);
  const roles = new Map(map.files.map(({ path, role }) => [path, role]));
  const rows = files.map(({ path, status, readBy, carried }) => {
    const name = revealOnOneLine(path);
    const marks = angles.map((angle) => html`<td>${readBy.includes(angle) ? "✓" : "–"}</td>`);
    const state = html`<span data-tag="${status}">${status}</span>${carried && " (carried over)"}`;
    return html`<tr data-path="${name}"><td><code>${name}</code></td><td>${roles.get(path)}</td><td>${state}</td>${marks}</tr>\n`;
  });
  return tableHtml(["File", "Role", "Status", ...angles], rows);
}
