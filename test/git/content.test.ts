import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { claim, finderAnswer } from "../support/answers.js";
import { reviewIn } from "../support/inquest.js";
import { startModelServer, toolCall } from "../support/model-server.js";
import { createRepository, scratchFolder } from "../support/repository.js";
import { countsOf, numberedLines, pathsOf } from "./support.js";

const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
const plain = (text) => text;

/** How each file is written. All have the same edit on their second line. */
const WRITERS = {
  "src/café/文件.go": plain,
  "my file.txt": plain,
  'a"b.ts': plain,
  "-rf.ts": plain,
  "app/[id]/p.ts": plain,
  "app/i/p.ts": plain,
  "crlf.ts": (text) => text.replaceAll("\n", "\r\n"),
  "bom.ts": (text) => `\ufeff${text}`,
  "latin.ts": (text) => Buffer.from(text, "latin1"),
  "little.ts": utf16,
  "big.ts": (text) => utf16(text).swap16(),
  "unended.ts": (text) => text.trimEnd(),
  "nul.ts": (text) => `/* \0 */${text}`,
};

function version(verb: string) {
  const entries = Object.entries(WRITERS).map(([path, write], index) => [
    path,
    write(`start${index}();\n${verb}${index}("é");\n`),
  ]);
  return Object.fromEntries(entries);
}

test("awkward names and encodings are reviewed, and their quotes match", async () => {
  const repository = createRepository(
    { ...version("before"), "marks.sql": "a\n-- c\nb\n", "old-name.ts": numberedLines("moved") },
    {
      ...version("after"),
      ".gitattributes": "*.ts -diff\n",
      "marks.sql": "a\n++ d\nb\n",
      "old-name.ts": null,
      "new-name.ts": numberedLines("moved").replace("moved1 = 1", "moved1 = -1"),
    },
  );
  const cited = [
    ...Object.keys(WRITERS).map((file, index) => ({ file, quote: `after${index}("é");` })),
    { file: "marks.sql", quote: "++ d" },
    { file: "old-name.ts", quote: "const moved1 = -1;" },
  ];
  // Half for each of two finders, since one may raise only eight.
  const shares = [cited.slice(0, 8), cited.slice(8)];
  const server = await startModelServer((asked) => {
    if (asked.role !== "finder") return undefined;
    const findings = (shares.shift() ?? []).map((place) => claim({ ...place, line: 1 }));
    return finderAnswer(asked, findings);
  });
  const report = await reviewIn(repository, { ...server.options, level: "high" });

  const paths = [...Object.keys(WRITERS), "marks.sql", "new-name.ts"];
  const edited = Object.fromEntries(paths.map((path) => [path, "+1 -1"]));
  expect(report.status).toBe("complete");
  expect(countsOf(report)).toEqual({ ...edited, ".gitattributes": "+1 -0" });
  const found = report.findings.filter(({ slug }) => slug === "off-by-one");
  expect(found.map(({ file, line }) => `${file}:${line}`).sort()).toEqual(
    paths.map((path) => `${path}:2`).sort(),
  );
});

test("a model's tools take names exactly, and reach neither secrets nor what a link points at", async () => {
  const outside = join(scratchFolder("outside"), "private.txt");
  writeFileSync(outside, "kept outside\n");
  const repository = createRepository({ ...version("call"), ".gitattributes": "*.ts -diff\n" });
  repository.write({ ".env": "NAME=kept secret\n" });
  symlinkSync(outside, join(repository.cwd, "link"));
  symlinkSync("nowhere", join(repository.cwd, "dangling"));

  const calls = [
    ["read", { path: "src/café/文件.go" }, 'call0("é")'],
    ["read", { path: "-rf.ts" }, 'call3("é")'],
    ["search", { pattern: "call", path: "app/[id]/p.ts" }, /^app\/\[id\]\/p\.ts:2: call4\S+$/],
    ["search", { pattern: "call12" }, "nul.ts:2:"],
    ["history", { path: 'a"b.ts' }, "Change"],
    ["read", { path: "link" }, outside],
    ["read", { path: "dangling" }, "nowhere"],
    ["read", { path: ".env" }, "No readable file"],
    ["search", { pattern: "kept" }, /./],
  ] as const;
  const resultsIn = ({ body }) => body.messages.filter(({ role }) => role === "tool");
  const server = await startModelServer((asked) => {
    const [name, input] = calls[resultsIn(asked).length] ?? [];
    return name && toolCall(asked, name, input);
  });
  const scope = { kind: "uncommitted" } as const;
  const report = await reviewIn(repository, { ...server.options, scope, level: "low" });

  expect(pathsOf(report)).toEqual([".env", "dangling", "link"]);
  const results = resultsIn(server.requests.at(-1)).map(({ content }) => content);
  expect(results).toHaveLength(calls.length);
  calls.forEach(([, , expected], index) => expect(results[index]).toMatch(expected));
  expect(JSON.stringify([server.requests, report])).not.toMatch(/kept (outside|secret)/);
});

test("a file name that is not UTF-8 is reviewed under an escaped name", async ({ skip }) => {
  skip(process.platform !== "linux", "Other systems refuse such a name");
  const repository = createRepository({});
  writeFileSync(Buffer.from(join(repository.cwd, "caf\xe9.ts"), "latin1"), "a\nb\n");
  expect(countsOf(await reviewIn(repository))).toEqual({ "caf\\xE9.ts": "+2 -0" });
});
