// The parsers that have no property test beside their other tests.
import { brotliCompressSync, constants } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ZodError } from "zod";
import { finderAnswer } from "../support/answers.js";
import { BROKEN_CART, offByOne } from "../support/cart.js";
import { damaged, seeded } from "../support/fuzz.js";
import {
  checkAnswer,
  findQuote,
  locatorIn,
  parseCheck,
  parseLog,
  parseSettings,
  preparePatch,
  projectFileSchema,
  rdjson,
  readSummaryMarker,
  sarif,
  serializeLogEntry,
  withoutWhitespace,
  status,
  tidy,
  UsageError,
  userFileSchema,
} from "../support/internals.js";
import { scratchFolder } from "../support/repository.js";

const RUNS = seeded(8, 100);
const QUICKLY = { params: { [constants.BROTLI_PARAM_QUALITY]: 0 } };

const codeLine = fc.string({ unit: fc.constantFrom(..."ab1+-`( \t".split("")), maxLength: 8 });
const codeLines = fc.array(codeLine, { minLength: 1, maxLength: 8 });

test("lines that are quoted, however indented, are found on the cited line", () => {
  const property = fc.property(codeLines, fc.nat(), fc.nat(3), (lines, at, more) => {
    const first = at % lines.length;
    fc.pre(withoutWhitespace(lines[first]) !== "");
    const quote = lines.slice(first, first + more + 1).join("\n    ");
    const { start, end } = findQuote(lines, quote, first + 1)!;
    expect(withoutWhitespace(lines.slice(start - 1, end).join(""))).toContain(
      withoutWhitespace(quote),
    );
    expect(start <= first + 1 && first + 1 <= end).toBe(true);
  });
  fc.assert(property, RUNS);
});

test("a damaged answer loses no finding, and anchors only to lines of the file", () => {
  const expected = { files: ["src/cart.js"], rules: ["R1"], leads: ["L1"], candidates: [] };
  const also = [{ file: "src/cart.js", line: 6, quote: "return sum;" }];
  const answer = finderAnswer(expected, [offByOne({ rule: "R1", lead: "L1", also })]);
  const lines = BROKEN_CART.split("\n");
  const lookup = (file, side) => ({ file, side, lines, outline: [] });
  const property = fc.property(damaged(answer), (text) => {
    const given = tidy(JSON.parse(text));
    const outcome = checkAnswer({ role: "finder", expected, renames: [] }, given, lookup);
    const { claims = [], dropped = [] } = outcome.result ?? outcome.salvage ?? {};
    const findings = Array.isArray(given?.findings) ? given.findings : [];
    expect(claims.length + dropped.length).toBe(findings.length);
    for (const { anchor } of claims) expect(anchor.quote).toContain(lines[anchor.line - 1]);
  });
  fc.assert(property, RUNS);
});

const ENTRY = {
  format: 1,
  file: "a.js",
  fingerprint: "f",
  date: "2026-01-31T09:45:00.000Z",
  event: "found",
  slug: "off-by-one",
  line: 3,
  summary: "Reads past the end",
  category: "correctness",
  codeHash: "c",
  besides: ["other"],
  run: "r",
  head: "h",
};

test("a damaged line of the log costs no other, and what is read can be written back", () => {
  const good = JSON.stringify(ENTRY);
  const property = fc.property(damaged(ENTRY), fc.option(fc.nat(200)), (text, cut) => {
    const { entries } = parseLog([good, text.slice(0, cut ?? Infinity), good].join("\n"));
    expect([entries[0].entry, entries.at(-1)!.entry]).toEqual([ENTRY, ENTRY]);
    for (const { entry } of entries) {
      expect(parseLog(serializeLogEntry(entry)).entries[0].entry).toEqual(entry);
    }
  });
  fc.assert(property, { ...RUNS, examples: [['{"format":{"toString":0}}', null]] });
});

test("a marker that unpacks to the wrong shape is still the summary", () => {
  const data = { posted: [{ fingerprint: "f", category: "correctness" }], state: { run: "r" } };
  const property = fc.property(damaged(data), (text) => {
    const body = `<!-- inquest:summary ${brotliCompressSync(text, QUICKLY).toString("base64")} -->`;
    expect(readSummaryMarker(body)).toEqual({ posted: expect.any(Array) });
  });
  fc.assert(property, RUNS);
});

const physicalLocation = {
  artifactLocation: { uri: "a.js" },
  region: { startLine: 2, endLine: 3 },
};
const result = { ruleId: "A", ruleIndex: 0, level: "error", locations: [{ physicalLocation }] };
const location = { path: "a.js", range: { start: { line: 2 }, end: { line: 3 } } };

test.each([
  ["SARIF", sarif, { runs: [{ tool: { driver: { rules: [{ id: "A" }] } }, results: [result] }] }],
  ["rdjson", rdjson, { severity: 1, diagnostics: [{ message: "m", severity: "INFO", location }] }],
  ["a status map", status, { A: { status: "fail", count: 2, locations: ["a.js:2", location] } }],
])("damaged output in %s is refused, or gives well-formed matches", (_name, format, document) => {
  const locate = locatorIn(scratchFolder(), ["a.js"]);
  let placed = 0;
  const property = fc.property(damaged(document), (text) => {
    const reported = unlessRefused(ZodError, () => format(JSON.parse(text), locate)) ?? [];
    for (const { weight, place } of reported.flatMap(({ matches }) => matches)) {
      expect(["high", "lead", "info"]).toContain(weight);
      if (!place) continue;
      expect(place.file === "a.js" && place.line >= 1).toBe(true);
      placed++;
    }
  });
  fc.assert(property, RUNS);
  expect(placed).toBeGreaterThan(0);
});

const CHECK = {
  id: "no-eval",
  language: ["javascript"],
  severity: "error",
  message: "m",
  files: ["src/**"],
  rule: { pattern: "eval($A)" },
  examples: { valid: ["a()"], invalid: ["eval(a)"] },
};
const CONFIG = {
  level: "low",
  commands: { check: "true" },
  ignore: [{ check: "SEC-01", paths: ["a/**"], reason: "r", since: "2026-12-01" }],
  checks: { commands: [{ name: "a", run: "b", format: "sarif" }], routes: { S: "security" } },
};

test.each([
  ["check", CHECK, (text) => parseCheck("f", text)],
  ["config", CONFIG, (text) => parseSettings("f", text, projectFileSchema)],
  [
    "user's config",
    { model: "a:b", trusted: ["~/a"] },
    (text) => parseSettings("f", text, userFileSchema),
  ],
])("a damaged %s is read, or refused as a usage error", (_name, document, parse) => {
  expect(parse(JSON.stringify(document))).toBeDefined();
  const property = fc.property(damaged(document), (text) => {
    unlessRefused(UsageError, () => parse(text));
  });
  fc.assert(property, RUNS);
});

test("a patch is the same after CRLF, colour, a BOM or UTF-16", () => {
  const text = fc.string({ unit: fc.constantFrom(..."a é文+-@\\\t".split("")), maxLength: 8 });
  const body = fc.array(fc.tuple(fc.constantFrom("+", "-", " "), text), { minLength: 1 });
  const property = fc.property(body, (rows) => {
    const header = ["diff --git a/x b/x", "--- a/x", "+++ b/x", "@@ -1 +1 @@"];
    const lines = [...header, ...rows.map((row) => row.join(""))];
    const patch = `${lines.join("\n")}\n`;
    for (const mangled of [
      patch,
      patch.replaceAll("\n", "\r\n"),
      lines.map((line) => `\x1b[1m${line}\x1b[m\n`).join(""),
      `\uFEFF${patch}`,
      Buffer.from(`\uFEFF${patch}`, "utf16le"),
    ]) {
      expect(preparePatch(mangled).bytes.toString()).toBe(patch);
    }
  });
  fc.assert(property, RUNS);
});

function unlessRefused<T>(refusal: Function, parse: () => T): T | undefined {
  try {
    return parse();
  } catch (error) {
    if (error instanceof refusal) return undefined;
    throw error;
  }
}
