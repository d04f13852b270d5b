import { expect, test } from "vitest";
import { reportSchema } from "../../src/core/report.js";
import { claim, finderAnswer } from "../support/answers.js";
import { inquest } from "../support/inquest.js";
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
  const text = await inquest(repository, ["--level", "low", ...server.flags]);
  const outputs = await Promise.all(
    ["markdown", "json", "html", "sarif", "rdjson", "gitlab"].map((format) =>
      inquest(repository, ["show", "--format", format]),
    ),
  );
  for (const { code, stdout } of [text, ...outputs]) {
    expect(code).toBe(1);
    expect(stdout).toContain("The loop reads one item past the end");
    expect(stdout).not.toMatch(/(?![\n\t])\p{Cc}|^\s*::|##\[/mu);
  }

  const [markdown, json, html, sarif, rdjson, gitlab] = outputs;
  expect(text.stdout).toContain(`${PATH}:3 · confirmed · blocking`);
  expect(text.stdout).toContain("> 3 │ for (let i = 0; i <= items.length");
  expect(text.stdout).toContain("Cost    unknown");
  expect(markdown.stdout).toContain("## Severity: high");
  expect(reportSchema.parse(json.json()).findings).toMatchObject([{ file: PATH, line: 3 }]);
  expect(html.stdout).toMatch(/class="line added cited"[^\n]*<article class="card high" id="F1"/);
  expect(sarifFaults(sarif.json())).toEqual([]);
  expect(rdjson.json().diagnostics).toMatchObject([{ location: { path: PATH } }]);
  expect(gitlab.json()).toMatchObject([{ location: { path: PATH, lines: { begin: 3 } } }]);
});
