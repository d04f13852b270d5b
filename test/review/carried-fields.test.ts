// Every field of a finding must survive the way into a report, and back out for a re-review.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { finderAnswer } from "../support/answers.js";
import { BROKEN_CART, cartRepository, offByOne } from "../support/cart.js";
import { reviewIn } from "../support/inquest.js";
import { findingSchema } from "../support/internals.js";
import { startModelServer } from "../support/model-server.js";
import { scratchFolder } from "../support/repository.js";

const file = "src/cart.js";

/** What a finding says, which a later review of the same code must say too. */
const CARRIED = {
  id: "F1",
  file,
  line: 10,
  endLine: 10,
  quote: 'export const LOCALE = "de";',
  side: "old",
  symbol: "LOCALE",
  fingerprint: expect.stringMatching(/./),
  codeHash: expect.stringMatching(/./),
  frame: { start: expect.any(Number), lines: expect.arrayContaining([expect.any(String)]) },
  summary: "The locale is gone",
  why: "Callers still import it",
  impact: "Prices are not shown",
  fix: "Export it again",
  intent: "To tidy the exports",
  severity: "critical",
  category: "security",
  slug: "lost-export",
  confidence: 7,
  verdict: "confirmed",
  verification: "No other module has it",
  evidence: { file, line: 6, quote: "  return sum;" },
  confirmedBefore: true,
  earlierDismissal: "Nobody imports it",
  source: "first-finder",
  alsoFoundBy: ["second-finder"],
  blocking: true,
  held: false,
  minor: false,
  harm: "serious",
  also: [{ file, line: 2, quote: "  let sum = 0;" }],
  notes: ["From high to critical: it cascades"],
  rule: { id: "AB-001", source: "AGENTS.md", text: "Keep exports", hardBlocker: true },
  section: "2.1",
  suggestion: 'export const LOCALE = "en";',
  safe: true,
};

/** What belongs to one run: its own numbering of leads, and what was done about the finding. */
const OF_ONE_RUN = {
  lead: "L1",
  inFix: true,
  sameCode: [{ file, line: 1, quote: "export function total(items) {" }],
  outcome: "parked",
  outcomeReason: "It needs a decision",
  options: ["Restore it"],
  parkedFix: { patch: "", reason: "It restores the export", edits: [] },
  triage: { decision: "queue", date: "2026-01-31T09:45:00.000Z" },
  proof: { reproduced: true, test: "check();", output: "failed", patch: "" },
};

test("the finding below has every field of the schema", () => {
  const fields = Object.keys({ ...CARRIED, ...OF_ONE_RUN });
  expect(fields.toSorted()).toEqual(Object.keys(findingSchema.shape).toSorted());
});

test("a re-review of unchanged code loses no field of a finding", async () => {
  const { line, quote, side, summary } = CARRIED;
  let claims = [offByOne({ line, quote, side, summary, lead: OF_ONE_RUN.lead })];
  const server = await startModelServer((asked) =>
    asked.role === "finder" ? finderAnswer(asked, claims) : undefined,
  );
  const repository = cartRepository(
    {},
    { [file]: BROKEN_CART.replace(`${quote}\n`, ""), "src/run.js": "eval(process.argv[2]);\n" },
  );
  const store = scratchFolder("state");
  const options = { ...server.options, level: "low", env: { INQUEST_STATE_DIR: store } } as const;
  const first = await reviewIn(repository, options);
  expect(first.findings).toMatchObject([{ lead: OF_ONE_RUN.lead }]);

  // No single review sets every field, so the rest are put into what it hands over.
  const name = readdirSync(store, { recursive: true }).find((path) =>
    path.endsWith("handover.json"),
  );
  const handover = JSON.parse(readFileSync(join(store, name), "utf8"));
  const { fingerprint, codeHash, frame } = first.findings[0];
  const finding = { ...CARRIED, ...OF_ONE_RUN, fingerprint, codeHash, frame };
  handover.review.findings = [findingSchema.parse(finding)];
  writeFileSync(join(store, name), JSON.stringify(handover));

  claims = [];
  repository.write({ "src/other.js": "export const other = 1;\n" });
  const { findings } = await reviewIn(repository, options);
  const notes = [...CARRIED.notes, "Still open from an earlier review"];
  expect(findings).toEqual([{ ...CARRIED, notes }]);
});
