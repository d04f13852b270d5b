import { expect, test } from "vitest";
import { claim, finderAnswer } from "../support/answers.js";
import { reviewIn } from "../support/inquest.js";
import { planRewrites } from "../support/internals.js";
import { startModelServer, toolCall } from "../support/model-server.js";
import { createRepository } from "../support/repository.js";
import { countsOf } from "./support.js";

const LOAD = 'rows = load("a\\tb")\n\nprint(rows)';
const share = (divisor) =>
  `def share(rows):\n    paid = rows["paid"]\n    return paid / ${divisor}\n`;

const byText = (a, b) => String(a).localeCompare(String(b), "en");
const asLines = (source) => source.split(/(?<=\n)/);
const cellsOf = (sources, outputs, store = asLines) => ({
  cells: sources.map((source, index) => ({
    cell_type: "code",
    outputs: [{ output_type: "display_data", data: outputs[index] }],
    source: store(source),
  })),
  nbformat: 4,
});
/** The ways in which editors and scripts save a notebook. */
const WRITERS = {
  "jupyter.ipynb": (...parts) => `${JSON.stringify(cellsOf(parts[0], parts[1]), null, 1)}\n`,
  "windows.ipynb": (...parts) =>
    `\ufeff${WRITERS["jupyter.ipynb"](...parts).replaceAll("\n", "\r\n")}`,
  "strings.ipynb": (sources, outputs) => JSON.stringify(cellsOf(sources, outputs, String), null, 2),
  "minified.ipynb": (sources, outputs) => JSON.stringify(cellsOf(sources, outputs)),
};
const version = (sources, outputs) =>
  Object.fromEntries(
    Object.entries(WRITERS).map(([path, write]) => [path, write(sources, outputs)]),
  );
const table = (rows) => ({ "text/html": Array.from({ length: rows }, () => "<tr>PRINTED</tr>\n") });

test("a notebook is reviewed as its code, and findings point at lines of the file", async () => {
  const after = version([LOAD, share('rows["open"]')], [table(1), table(900)]);
  const repository = createRepository(version([LOAD, share("1")], [table(700), table(2)]), {});
  // Over the limit of a file, but only for its picture.
  after["minified.ipynb"] = after["minified.ipynb"].replace("PRINTED", "PRINTED".repeat(800_000));
  const conflict = `<<<<<<< ours\n"<tr>]",\n]}}],\n=======\n"<tr>"\n]}}],\n>>>>>>> theirs\n`;
  const unparsed = {
    "old.ipynb": JSON.stringify({
      worksheets: [{ cells: [{ outputs: [table(2)], input: ["old_format()"] }] }],
    }),
    "test/merged.ipynb": `{"cells":[{"outputs":[{"data":{"text/html":[\n${conflict}"source":["conflicted()"]}]}\n`,
  };
  repository.write({ ...after, ...unparsed });
  const quotes = {
    "jupyter.ipynb": 'paid = rows["paid"]\nreturn paid / rows["open"]',
    "windows.ipynb":
      String.raw`"    paid = rows[\"paid\"]\n",` + '\n"    return paid / rows[\\"open',
    "strings.ipynb": 'paid = rows["paid"]\n    return paid / rows["open"]',
    "minified.ipynb": 'rows["paid"]\n    return paid / rows["open"]',
  };
  const claims = Object.entries(quotes).map(([file, quote]) => claim({ file, quote, line: 1 }));
  const calls = [
    ["read", { path: "jupyter.ipynb" }],
    ["search", { pattern: "PRINTED" }],
    ["search", { pattern: 'load("a\\tb")' }],
  ] as const;
  let turn = 0;
  const server = await startModelServer((asked) => {
    if (asked.role !== "finder") return undefined;
    const call = calls[turn++];
    return call ? toolCall(asked, call[0], call[1]) : finderAnswer(asked, claims.splice(0));
  });
  const report = await reviewIn(repository, { ...server.options, level: "low" });

  const paths = Object.keys(WRITERS);
  expect(report.status).toBe("complete");
  expect(countsOf(report)).toMatchObject(Object.fromEntries(paths.map((path) => [path, "+1 -1"])));
  const lineOf = (path, code) =>
    after[path].split("\n").findIndex((line) => line.includes(code)) + 1;
  expect(
    report.findings.map(({ file, line, endLine }) => [file, line, endLine]).sort(byText),
  ).toEqual(
    paths.map((path) => [path, lineOf(path, "paid = "), lineOf(path, "return paid")]).sort(byText),
  );
  const sent = JSON.stringify(server.requests.map(({ body }) => body));
  expect(sent).not.toContain("<tr>");
  for (const seen of [
    "old_format()",
    "conflicted()",
    ">>>>>>> theirs",
    `${lineOf("jupyter.ipynb", "return paid")}+     return paid / rows[`,
    `${lineOf("jupyter.ipynb", "print(rows)")} print(rows)`,
    `jupyter.ipynb:${lineOf("jupyter.ipynb", "load(")}: rows = load(`,
  ]) {
    expect(sent).toContain(seen);
  }
  expect(sent).not.toMatch(/ipynb:\d+: ?(\\n|")/);
});

test.each(Object.entries(WRITERS))("a fix of %s changes only the cell's source", (file, write) => {
  const saved = (divisor) => Buffer.from(write([LOAD, share(divisor)], [table(2), table(2)]));
  const fixed = (find, replace) =>
    planRewrites([{ file, find, replace }], () => saved("1"))[0].bytes;
  const edited = fixed('["paid"]\n    return paid / 1', '["paid"]\n    return paid / (\n  n["a"])');
  expect(Buffer.from(edited).toString()).toBe(saved('(\n  n["a"])').toString());
  expect(() => fixed("rows", "x")).toThrow(/more than once/);
  expect(() => fixed("print(rows)\ndef share", "x")).toThrow(/No one cell/);
  expect(() => fixed('"nbformat"', "nbformat")).toThrow(/no longer be a notebook/);
});

test("a key that a cell has printed still blocks", async () => {
  const key = ["ghp", "wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx"].join("_");
  const before = version([LOAD, share("1")], [table(1), table(1)]);
  const after = version([LOAD, share("1")], [table(1), { "text/plain": [`${key}\n`] }]);
  after["old.ipynb"] = JSON.stringify({
    worksheets: [{ cells: [{ outputs: [{ text: [key] }] }] }],
  });
  // These outputs are over the limit of a file.
  after["minified.ipynb"] = after["minified.ipynb"].replace("PRINTED", " ".repeat(5_500_000));
  const repository = createRepository(before, after);
  const report = await reviewIn(repository);
  const blockers = report.findings.filter(({ blocking }) => blocking);
  const lineOf = (text) => text.split("\n").findIndex((line) => line.includes(key)) + 1;
  expect(blockers.map(({ file, line }) => [file, line]).sort(byText)).toEqual(
    Object.entries(after)
      .map(([path, text]) => [path, lineOf(text)])
      .sort(byText),
  );
  expect(JSON.stringify(report)).not.toContain(key);

  repository.commit({ ...before, "old.ipynb": null });
  const scope = { kind: "range", range: "HEAD~2..HEAD" };
  const { findings } = await reviewIn(repository, { scope, paths: ["minified.ipynb"] });
  expect(findings).toMatchObject([{ summary: expect.stringMatching(/history.*minified/) }]);
});
