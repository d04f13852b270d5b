import fc from "fast-check";
import { expect, test } from "vitest";
import { seeded } from "../support/fuzz.js";
import { codeBlock, forMarkdown, FORMATS, forTerminal, present } from "../support/internals.js";
import { FULL, PATCHES, poisoned } from "./sample-report.js";

/** What a terminal or a CI runner would obey. */
const OBEYED = /(?![\n\t])[\p{Cc}\p{Cf}]|^\s*::|##\[/mu;

/** What a forge would bring to life, once code and escaped characters are taken away. */
const ALIVE = /<(?!\/?code>)|\[|@\w|#\d|^\/|:\/\/|www\./m;

function withoutCode(markdown: string) {
  return markdown
    .replace(/^( ?`{3,})\w*\n[^]*?\n\1$/gm, "")
    .replace(/\\[^\n]|`[^`|\n]+`/g, "_")
    .replaceAll(/&#\d+;/g, " ");
}

test.each([
  ["\u001b[31mred", "<U+001B>[31mred"],
  ["over\rwritten\r\n", "over<U+000D>written\n"],
  ["a\u202eb\u200bc\u{e0041}\u3164\ud800", "a<U+202E>b<U+200B>c<U+E0041><U+3164><U+D800>"],
  ["one\n  ::error::two", "one\n  \\::error::two"],
  ["x ##[error] ##vso[task]", "x ##\\[error] ##vso\\[task]"],
  ["a\u200db", "a<U+200D>b"],
])("forTerminal shows %j as %j", (text, shown) => {
  expect(forTerminal(text)).toBe(shown);
});

test.each(["std::move(x)\tcafé 文件", "👩🏽\u200d💻 ⚠\ufe0f", "می\u200cخواهم"])(
  "forTerminal leaves %j alone",
  (text) => {
    expect(forTerminal(text)).toBe(text);
  },
);

test.each([
  ["max_retries is `a[i] < @b`", "max_retries is `a[i] < @b`"],
  ["<script>&", "&lt;script&gt;&amp;"],
  ["cc @all, see #12", "cc @&#8203;all, see #&#8203;12"],
  ["fine\n  /merge", "fine\n\\/merge"],
  ["![a](b) *c* _d_", "!\\[a\\](b) \\*c\\* \\_d\\_"],
  ["See https://example.com/a_b.", "See `https://example.com/a_b`."],
  ["# a\n1. b\n---", "\\# a\n1\\. b\n\\---"],
  ["`a || <b>`", "<code>a \\|\\| &lt;b&gt;</code>"],
  ["``<b>`", "&#96;&#96;&lt;b&gt;&#96;"],
])("forMarkdown writes %j as %j", (text, written) => {
  expect(forMarkdown(text)).toBe(written);
});

test.each([
  ["// a\n", "ts", "```ts\n// a\n```"],
  ["````\n@all", "a`b\n", "`````ab\n````\n@all\n`````"],
  ["/merge", undefined, " ```\n /merge\n ```"],
])("codeBlock fences %j", (text, language, written) => {
  expect(codeBlock(text, language)).toBe(written);
});

test("no mix of markup comes alive", () => {
  const piece = fc.constantFrom(
    ..."` `` \\ | <b> [a](b) @a #1 /merge :: ##[ http:// www. a &".split(" "),
    ..." \n\r\u001b\u2028\u200b".split(""),
  );
  const text = fc.array(piece, { maxLength: 12 }).map((pieces) => pieces.join(""));
  const staysText = fc.property(text, (hostile) => {
    expect(forTerminal(hostile)).not.toMatch(OBEYED);
    expect(forMarkdown(hostile)).not.toMatch(OBEYED);
    expect(withoutCode(forMarkdown(hostile))).not.toMatch(ALIVE);
  });
  fc.assert(staysText, seeded(1, 500));
});

const HOSTILE_REPORT = poisoned(FULL);
const view = { patches: poisoned(PATCHES), all: true };

test.each(FORMATS)("%s holds nothing that a terminal or a runner obeys", async (format) => {
  const output = await present(HOSTILE_REPORT, { ...view, format });
  expect(output).toContain("forged");
  expect(output).not.toMatch(OBEYED);
});

test("wrapping brings no command to the start of a line, at any width", async () => {
  const notes = [`${"word ".repeat(7)}::error::forged `.repeat(9)];
  for (let width = 40; width <= 120; width += 5) {
    const output = await present({ ...HOSTILE_REPORT, notes }, { ...view, format: "text", width });
    expect(output).not.toMatch(OBEYED);
  }
});

test("the Markdown record has no live HTML, link, mention or quick action", async () => {
  const output = await present(HOSTILE_REPORT, { ...view, format: "markdown" });
  expect(withoutCode(output)).toContain("&lt;script&gt;");
  expect(withoutCode(output)).not.toMatch(ALIVE);
});

test("JSON keeps hostile text exactly", async () => {
  const output = await present(HOSTILE_REPORT, { ...view, format: "json" });
  expect(JSON.parse(output)).toEqual(HOSTILE_REPORT);
});
