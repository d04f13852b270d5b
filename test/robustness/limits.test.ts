// The limits that are cheap to reach. bench/limits.js has the others.
import { truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cartRepository, finding } from "../support/cart.js";
import { inquest, reviewIn } from "../support/inquest.js";
import { startModelServer } from "../support/model-server.js";

const MB = 1024 * 1024;
const DEEP = `${"[".repeat(100_000)}\n`;
const times = (count: number, make: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => make(n)).join("");

test("a sparse file of several GB is skipped, and deep YAML in the change is passed over", async () => {
  const repository = cartRepository(
    { "data.yml": "a: 1\n", "locales/en.yml": "a: b\n", "locales/de.yml": "a: b\n" },
    { "dump.js": "", "data.yml": DEEP, "locales/en.yml": DEEP },
  );
  truncateSync(join(repository.cwd, "dump.js"), 3000 * MB);
  const { files, checks } = await reviewIn(repository);
  const reason = expect.stringContaining("limit of 5 MB");
  expect(files).toContainEqual(expect.objectContaining({ path: "dump.js", reason }));
  expect(checks.filter(({ status }) => status === "error")).toEqual([]);
});

test.each([
  ["over 1 MB", "#".repeat(MB + 1), /:1: .*limit of 1 MB/],
  ["nested deeply", `level: low\nignore: ${DEEP}`, /:2: .*nests over 100 levels/],
  ["full of aliases", `a: &a 1\nb:\n${"- *a\n".repeat(2000)}`, /:1003: .*over 1,000 aliases/],
  [
    "an alias bomb",
    `a0: &a0 x\n${times(40, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]\n`)}`,
    /not usable YAML/,
  ],
])("a config that is %s is refused", async (_name, text, message) => {
  await expect(reviewIn(cartRepository({ ".inquest/config.yml": text }))).rejects.toThrow(message);
});

test("an answer of too many values is refused before it is checked", async () => {
  const server = await startModelServer(finding({ "all-angles": Array(100_000).fill({}) }));
  const report = await reviewIn(cartRepository(), { ...server.options, level: "low" });
  expect(report.status).toBe("incomplete");
  expect(JSON.stringify(report)).toContain("limit of 100,000 values");
});

test("validate names the limit on an answer's size", async () => {
  const input = " ".repeat(4 * MB + 1);
  const result = await inquest(cartRepository(), ["validate", "-"], { input });
  expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining("limit of 4 MB") });
});
