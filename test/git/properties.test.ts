import fc from "fast-check";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { seeded } from "../support/fuzz.js";
import {
  decode,
  encode,
  freezeScope,
  joinFields,
  loadExclusions,
  planRewrites,
  preparePatch,
  readObjects,
  splitFields,
  splitLines,
  withOpenReader,
} from "../support/internals.js";
import { createRepository } from "../support/repository.js";
import { objectsOf } from "./support.js";

const SEEDED = seeded(2, 300);

const joined = (...pieces: string[]) =>
  fc.array(fc.constantFrom(...pieces)).map((all) => all.join(""));
const bytesOf = (...pieces: string[]) =>
  joined(...pieces).map((text) => Buffer.from(text, "latin1"));
const awkwardBytes = fc.oneof(
  fc.uint8Array().map((bytes) => Buffer.from(bytes)),
  bytesOf(
    "\xff\xfe",
    "\xfe\xff",
    "\xef\xbb\xbf",
    "a\0",
    "\0a",
    "\xc3\xa9",
    "\xe9",
    "\0\xd8",
    "text\r\n",
  ),
);

test("an edit of any bytes keeps all the others, or is refused", () => {
  let kept = 0;
  const edit = (tail) => {
    const fileWith = (word) => Buffer.concat([Buffer.from(`${word}\n`), tail]);
    const edits = [{ file: "a", find: "BEFORE", replace: "AFTER!" }];
    let bytes;
    try {
      bytes = planRewrites(edits, () => fileWith("BEFORE"))[0].bytes;
    } catch (error) {
      expect(error.message).toMatch(/not a text file|bytes outside the edit|not have/);
      return;
    }
    expect(Buffer.from(bytes)).toEqual(fileWith("AFTER!"));
    kept++;
  };
  fc.assert(fc.property(awkwardBytes, edit), SEEDED);
  expect(kept).toBeGreaterThan(20);
});

test.each([
  ["gbk", "总价", "工具提示", "计算购物车中所有商品的总价，不包含运费和税费。"],
  ["shift_jis", "合計", "表示", "テスト", "カートの中の商品の合計金額を計算します。"],
  ["windows-1252", "café", "Größe", "“don’t” – 5 €", "ação", "© Müller", "« déjà vu »"],
  ["windows-1251", "Считает общую стоимость всех товаров в корзине"],
])("a comment in %s is read, however short", (encoding, ...comments) => {
  for (const comment of comments) {
    const text = `function total(items) {\n  return sum(items); // ${comment}\n}\n`;
    expect(decode(iconv.encode(text, encoding))).toEqual({ text, encoding, bom: false });
  }
});

test("any file name survives the way from git and back", () => {
  const names = bytesOf("\\", "x", "E9", "5C", "\xe9", "\xc3\xa9", "\n", "\0");
  const roundTrip = (name) => {
    const output = Buffer.concat([name, Buffer.from([0])]);
    expect(joinFields(splitFields(output))).toEqual(output);
  };
  fc.assert(fc.property(names, roundTrip), SEEDED);
});

test("reads side by side each get their own objects, whatever becomes of the others", async () => {
  const maxBytes = 200_000;
  // These are empty, look like git's own output, span several reads of a pipe, and are too large.
  const bodies = [
    "",
    "ab blob 3\n",
    "x missing\n\n",
    "a".repeat(maxBytes),
    "b".repeat(maxBytes + 1),
  ];
  const repository = createRepository(Object.fromEntries(bodies.entries()));
  const objects = await objectsOf(repository);
  const expected = {
    ...Object.fromEntries(bodies.map((body, name) => [`HEAD:${name}`, body])),
    "HEAD:4": "too large",
    "HEAD:nothing": "missing",
    "HEAD@{99}": "GitError",
  };
  const outcomeOf = (reading) =>
    reading.then(
      (object) => (object ? (object.body?.toString() ?? "too large") : "missing"),
      (error) => error.name,
    );
  const read = async (names) => {
    const outcomes = await Promise.all(readObjects(objects, names, maxBytes).map(outcomeOf));
    expect(outcomes).toEqual(names.map((name) => expected[name]));
  };
  const readAll = (lists) => Promise.all(lists.map((names) => read(names).then(() => read(names))));
  const lists = fc.array(fc.array(fc.constantFrom(...Object.keys(expected)), { maxLength: 4 }), {
    maxLength: 3,
  });
  const isRight = async (names, isKeptOpen) => {
    await (isKeptOpen ? withOpenReader(objects, () => readAll(names)) : readAll(names));
  };
  await fc.assert(fc.asyncProperty(lists, fc.boolean(), isRight), seeded(2, 40));
});

test("a patch is prepared the same with either line end", () => {
  const lines = joined("diff --git a b\n", "Binary files a and b differ\n", " a\n", "+é\n", "\n");
  const same = (body) => {
    const patch = `@@ -1 +1 @@\n${body}`;
    expect(preparePatch(patch.replaceAll("\n", "\r\n"))).toEqual(preparePatch(patch));
  };
  fc.assert(fc.property(lines, same), SEEDED);
});

test("any exclusion list is used whole or not at all", async () => {
  const value = fc.oneof(fc.string(), fc.jsonValue({ maxDepth: 1 }));
  const pattern = fc.record({ glob: value, reason: value }, { requiredKeys: [] });
  const json = fc
    .record({ patterns: fc.array(pattern, { maxLength: 2 }) })
    .map((list) => JSON.stringify(list));
  const wholeOrNothing = async (text) => {
    const read = async ([path]) => new Map([[path, text]]);
    const { patterns, problem } = await loadExclusions({ list: async () => [], read });
    expect(patterns.length === 0).toBe(problem !== undefined);
    expect(patterns.filter(({ glob, reason }) => !glob || !reason)).toEqual([]);
  };
  await fc.assert(fc.asyncProperty(fc.oneof(json, fc.json(), fc.string()), wholeOrNothing), SEEDED);
});

test("the edits turn the old text into the new, in any pair of encodings", async () => {
  const lines = [
    "a\n",
    "b\r\n",
    "é\n",
    "\n",
    "-- c\n",
    "++ d\n",
    "@@ -1 +1 @@\n",
    "diff --git 0 0\n",
    "x\r",
    "y",
  ];
  const encoding = fc.constantFrom("utf-8", "utf-16le", "utf-16be", "latin1");
  const side = fc.record({ text: joined(...lines), encoding });
  const pairs = fc.sample(fc.tuple(side, side), seeded(2, 150));
  const filesOf = (index) =>
    Object.fromEntries(
      pairs.map((pair, name) => [
        name,
        encode({ ...pair[index], bom: pair[index].encoding !== "latin1" }),
      ]),
    );
  const repository = createRepository(filesOf(0), filesOf(1));
  const { files } = await freezeScope(await objectsOf(repository), { kind: "auto" }, []);
  expect(files.length).toBeGreaterThan(140);
  for (const { path, edits } of files) {
    const [before, after] = pairs[Number(path)].map(({ text }) => splitLines(text));
    for (const { oldStart, oldLines, newStart, newLines } of edits.toReversed()) {
      before.splice(oldStart - 1, oldLines, ...after.slice(newStart - 1, newStart - 1 + newLines));
    }
    expect(before).toEqual(after);
  }
});
