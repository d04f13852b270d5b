import { beforeAll, expect, test } from "vitest";
import { reviewIn } from "../support/inquest.js";
import { createRepository, type TestRepository } from "../support/repository.js";
import { changeIn, countsOf, numberedLines, rawGit, refusal } from "./support.js";

const COUNTS = { "src/a.ts": "+1 -1", "src/new.ts": "+1 -0", "src/windows.ts": "+1 -1" };

let repository: TestRepository;
const diff = (...flags: string[]) =>
  rawGit(repository, ["diff", ...flags, "main", "next"]).toString();
const freezePatch = (patch) => changeIn(repository, { kind: "patch", patch });

beforeAll(() => {
  repository = createRepository({ "src/a.ts": numberedLines("a"), "src/windows.ts": "a\r\nb\r\n" });
  repository.git("checkout", "-q", "-b", "next");
  repository.commit({
    "src/a.ts": numberedLines("a").replace("= 9", "= 'é'"),
    "src/new.ts": "fresh\n",
    "src/windows.ts": "a\r\nc\r\n",
  });
  repository.git("checkout", "-q", "main");
});

test.each([
  ["as git writes it", () => diff()],
  ["with CRLF", () => diff().replace(/\r?\n/g, "\r\n")],
  ["in UTF-16", () => Buffer.from(`\ufeff${diff().replaceAll("\n", "\r\n")}`, "utf16le")],
  ["with a BOM and no last line end", () => `\ufeff${diff().slice(0, -1)}`],
  ["with no prefixes and no context", () => diff("--no-prefix", "-U0")],
  ["in colour", () => diff("--color=always")],
  ["as a mail", () => rawGit(repository, ["format-patch", "--stdout", "main..next"])],
])("a patch %s", async (_, patch) => {
  expect(countsOf(await freezePatch(patch()))).toEqual(COUNTS);
  expect(repository.git("status", "--porcelain")).toBe("");
});

test("a binary file that the patch only names is left out, with a note", async () => {
  const binary = [
    "diff --git a/logo.png b/logo.png",
    "index 1234567..89abcde 100644",
    "Binary files a/logo.png and b/logo.png differ",
  ];
  const patch = `${binary.join("\n")}\n${diff()}`;
  const report = await reviewIn(repository, { scope: { kind: "patch", patch } });
  expect(countsOf(report)).toEqual(COUNTS);
  expect(report.notes).toContainEqual(expect.stringContaining("logo.png"));
});

test.each([
  ["made on other code", () => diff().replace("-const a9", "-const z9"), /src\/a\.ts/],
  ["that leaves the repository", () => diff().replaceAll("src/new.ts", "../new.ts"), /\.\.\/new/],
  [
    "that adds a file which exists",
    () => diff("--diff-filter=A").replaceAll("new.ts", "a.ts"),
    /already exists/,
  ],
  ["that is prose", () => "Please review this.\n", /No valid patches/],
])("a patch %s is refused", async (_, patch, message) => {
  await expect(freezePatch(patch())).rejects.toSatisfy(refusal(message));
});
