import fc from "fast-check";
import { expect, test } from "vitest";
import { seeded } from "../support/fuzz.js";
import {
  looseKeys,
  parseChecklist,
  parseCriticalPath,
  parseSettings,
  projectFileSchema,
  splitFrontMatter,
  UsageError,
} from "../support/internals.js";

const RUNS = seeded(20261201, 100);

const PIECES = [
  ["---", "...", "```", "<!--", "-->", "## ", "### ", "Hard blockers", "When to load this path"],
  ["Coverage map", "**PRIMARY**", "- ", "- [ ] ", "**", "AB-001", "..", "§", " — ", "(", ")"],
  ["sections:", "primary:", "covers:", "paths:", "ignore:", "level:", "__proto__:", "<<: "],
  ["{", "}", "[", "]", ",", '"', "*", "&a ", "*a", "!", "#", ": ", "? ", "|", "  ", "\t"],
].flat();
const line = fc
  .array(fc.oneof({ weight: 5, arbitrary: fc.constantFrom(...PIECES) }, fc.string()), {
    maxLength: 5,
  })
  .map((pieces) => pieces.join(""));
const soup = fc.array(line, { maxLength: 8 }).map((lines) => lines.join("\n"));
const file = fc.oneof(
  soup,
  line.map((rest) => `level: low # ${rest}`),
  fc.tuple(soup, soup).map(([top, body]) => `---\nprimary: ${top}\n---\n${body}`),
  fc.tuple(soup, soup).map(([top, body]) => `---\nsections: ${top}\n---\n${body}`),
);

test.each([
  ["config", (text: string) => parseSettings("f", text, projectFileSchema)],
  ["checklist", (text: string) => parseChecklist("f", text)],
  ["critical path", (text: string) => parseCriticalPath("f", text)],
])("any text is a %s, or an error with a line of the file and a remedy", (_name, parse) => {
  let accepted = 0;
  const property = fc.property(file, (text) => {
    try {
      parse(text);
      if (text.trim() !== "") accepted++;
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      const place = Number(/^f:(\d+): /.exec(error.message)?.[1]);
      expect(place).toBeGreaterThanOrEqual(1);
      expect(place).toBeLessThanOrEqual(text.split("\n").length);
      expect(error.remedy).not.toBe("");
    }
  });
  fc.assert(property, RUNS);
  expect(accepted).toBeGreaterThan(0);
});

test("splitting off front matter moves no line, and another tool's keys never fail", () => {
  const property = fc.property(file, (text) => {
    const { frontMatter = "", body } = splitFrontMatter(text);
    const original = text.split("\n");
    expect(body.split("\n")).toHaveLength(original.length);
    for (const part of [frontMatter, body]) {
      part.split("\n").forEach((kept, index) => expect(["", original[index]]).toContain(kept));
    }
    expect(looseKeys(frontMatter).list("primary")).not.toContain("");
  });
  fc.assert(property, RUNS);
});

const style = fc.record({
  bullet: fc.constantFrom("- ", "* ", "+ ", "• ", "– ", "1. ", "2) ", "  - ", "-\t"),
  box: fc.constantFrom("[ ] ", "[x] ", "[X] ", "[] ", ""),
  emphasis: fc.constantFrom("**", "__", "`", ""),
  lower: fc.boolean(),
  dash: fc.constantFrom(" — ", "—", " – ", " - ", " -- ", ": ", " "),
  gap: fc.constantFrom("\n", "\n\n", "  \n"),
  words: fc.stringMatching(/^[A-Za-z][A-Za-z ,`*()-]{0,30}[a-z.]$/),
});

test("a rule is read the same with any bullet, box, emphasis, letter case and dash", () => {
  const property = fc.property(fc.array(style, { minLength: 1, maxLength: 6 }), (styles) => {
    const lines = styles.map(({ bullet, box, emphasis, lower, dash, gap, words }, index) => {
      const id = `${emphasis}${lower ? "ab" : "AB"}-00${index}${emphasis}`;
      return bullet + box + id + dash + words + gap;
    });
    const text = `## Section\n${lines.join("")}`;
    const expected = styles.map(({ words }, index) => ({ id: `AB-00${index}`, text: words }));
    expect(parseChecklist("f", text).sections[0]?.rules).toMatchObject(expected);
    expect(parseCriticalPath("f", text).rules).toMatchObject(expected);
  });
  fc.assert(property, RUNS);
});

test("a list of globs is read the same in each way that the tools' users write it", () => {
  const glob = fc.constantFrom("*.ts", "**/*", "src/**/*.{js,jsx}", "a b/*.md", "app/[id]/*", "*");
  const property = fc.property(fc.array(glob, { minLength: 1, maxLength: 4 }), (globs) => {
    const quoted = globs.map((each) => `"${each}"`);
    const spellings = [
      globs.join(","),
      `${globs.join(", ")} # note`,
      `"${globs.join(",")}"`,
      `[${quoted.join(", ")}]`,
      `[\n  ${quoted.join(",\n  ")}\n]`,
      globs.map((each) => `\n- ${each}`).join(""),
      quoted.map((each) => `\n  - ${each}`).join(""),
    ];
    for (const spelling of spellings) {
      expect(looseKeys(`Globs: ${spelling}\nalwaysApply: false`).list("globs")).toEqual(globs);
    }
  });
  fc.assert(property, seeded(20261201, 50));
});
