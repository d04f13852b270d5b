import fc from "fast-check";
import { expect, test } from "vitest";
import { seeded } from "../../support/fuzz.js";
import { viewsOf } from "../../support/internals.js";

const EXTENSIONS = ["ts", "py", "go", "java", "rs", "c", "php", "rb", "sh", "sql", "yml", "md"];
const PIECES = [
  '"',
  "'",
  "`",
  '"""',
  "\\",
  "/",
  "//",
  "/*",
  "*/",
  "#",
  "<!--",
  "-->",
  "r#",
  "=",
  "[",
];
const text = fc
  .array(fc.constantFrom(...PIECES, "<<<END\n", "END", "\n", "\r\n", " ", "a", "😀"), {
    maxLength: 40,
  })
  .map((pieces) => pieces.join(""));

test("a view only ever turns characters into spaces, and never a line break", () => {
  const property = fc.property(fc.constantFrom(...EXTENSIONS), text, (extension, after) => {
    const source = { path: `a.${extension}`, after, added: 0, removed: 0, edits: [] };
    const { code, bare } = viewsOf({ ...source, status: "added", kind: "text" });
    for (const view of [code, bare]) {
      const restored = view.replace(/ /g, (_, index) => after[index].replace(/[\r\n]/, " "));
      expect(restored).toBe(after);
    }
  });
  fc.assert(property, seeded(1, 300));
});
