import fc from "fast-check";
import { expect, test } from "vitest";
import { seeded } from "../support/fuzz.js";
import { findJson } from "../support/internals.js";

const ANSWER = { findings: [{ quote: 'if (a) { say("</think> ```") }', line: -1.5e3 }], ok: null };
const JSON_TEXT = JSON.stringify(ANSWER, null, 2);

test.each([
  ["alone", JSON_TEXT],
  ["in a fence", `\`\`\`json\n${JSON_TEXT}\n\`\`\``],
  ["between prose", `The loop { is wrong.\n${JSON_TEXT}\nMind the } there.`],
  ["after a smaller object", `The file has {"a": 1}. ${JSON_TEXT}`],
  ["after a stray quote on its line", `Take {"a then ${JSON.stringify(ANSWER)}`],
  ["after reasoning with a draft", `<think>{"draft": "${"x".repeat(999)}"} {"</think>${JSON_TEXT}`],
  ["after reasoning that was never opened", `{"draft": "${"x".repeat(999)}"}</think>${JSON_TEXT}`],
  ["after a BOM, with CRLF", `\uFEFF${JSON_TEXT.replaceAll("\n", "\r\n")}`],
])("finds the object %s", (_, reply) => {
  expect(findJson(reply)).toEqual(ANSWER);
});

test.each([
  ["nothing", ""],
  ["prose", "It looks fine: `() => {}` does no harm."],
  ["a list of numbers", "[1, 2]"],
  ["a reply that breaks off", '{"files": [{"path": "a"}], "findings": [{"file": "a'],
  ["reasoning that breaks off", `<think>Perhaps ${JSON_TEXT}`],
])("finds nothing in %s", (_, reply) => {
  expect(findJson(reply)).toBeUndefined();
});

test("gets through a megabyte that opens objects and never finishes one", () => {
  for (const unit of ["{", '{"', '{"a":', '{"":}', '{"\\', "{ "]) {
    expect(findJson(unit.repeat(1e6 / unit.length))).toBeUndefined();
  }
});

test("finds any object after any reasoning, and gives only objects for any text", () => {
  const noise = fc.string({
    unit: fc.constantFrom(...'{}[]":,\\ \na1'.split(""), "<think>"),
    maxLength: 60,
  });
  const object = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 3 }), { minKeys: 1 });
  const property = fc.property(noise, object, (reasoning, value) => {
    const text = JSON.stringify(value);
    expect(findJson(`<think>${reasoning}</think>\n${text}`)).toEqual(JSON.parse(text));
    expect(["object", "undefined"]).toContain(typeof findJson(reasoning));
  });
  fc.assert(property, seeded(1, 200));
});
