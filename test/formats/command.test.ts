import { expect, test } from "vitest";
import { claim, finderAnswer } from "../support/answers.js";
import { inquest, reviewIn } from "../support/inquest.js";
import { FORMATS, openStored, present, reportSchema } from "../support/internals.js";
import { startModelServer } from "../support/model-server.js";
import { createRepository } from "../support/repository.js";
import { HOSTILE } from "./sample-report.js";
import { sarifFaults } from "./sarif-schema.js";

const PATH = "src/my [cart].ts";
const source = (bound: string) => `export function total(items) {
  let sum = 0; // \u001b[2J ##[error] <script>
  for (let i = 0; i ${bound} items.length; i++) sum += items[i].price;
  return sum;
}
`;

test("one real review is written in every format, with its exit code", async () => {
  const repository = createRepository({ [PATH]: source("<") }, { [PATH]: source("<=") });
  const found = claim({ file: PATH, line: 3, quote: "i <= items.length", impact: HOSTILE });
  const server = await startModelServer((asked) =>
    asked.role === "finder" ? finderAnswer(asked, [found]) : undefined,
  );
  await reviewIn(repository, { level: "low", ...server.options });
  const shown = await inquest(repository, ["show", "--format", "html"]);
  expect(shown.code).toBe(1);
  const { run, report } = await openStored(repository);
  const patches = run.snapshot.shards.flat();
  const outputs = await Promise.all(FORMATS.map((format) => present(report!, { format, patches })));
  for (const output of outputs) {
    expect(output).toContain("The loop reads one item past the end");
    expect(output).not.toMatch(/(?![\n\t])\p{Cc}|^\s*::|##\[/mu);
  }

  const [text, markdown, json, html, sarif, rdjson, gitlab] = outputs;
  expect(shown.stdout).toBe(html);
  expect(text).toContain(`${PATH}:3 · confirmed · blocking`);
  expect(text).toContain("> 3 │ for (let i = 0; i <= items.length");
  expect(text).toContain("Cost    unknown");
  expect(markdown).toContain("## Severity: high");
  expect(reportSchema.parse(JSON.parse(json)).findings).toMatchObject([{ file: PATH, line: 3 }]);
  expect(html).toMatch(/class="line added cited"[^\n]*<a class="marker high" id="F1-in-diff"/);
  expect(sarifFaults(JSON.parse(sarif))).toEqual([]);
  expect(JSON.parse(rdjson).diagnostics).toMatchObject([{ location: { path: PATH } }]);
  expect(JSON.parse(gitlab)).toMatchObject([{ location: { path: PATH, lines: { begin: 3 } } }]);
});
