import { pathToFileURL } from "node:url";
import { beforeAll, expect, test } from "vitest";
import { reviewIn } from "../support/inquest.js";
import type { Report } from "../support/internals.js";
import {
  createRepository,
  type Files,
  repositoryAt,
  scratchFolder,
  type TestRepository,
} from "../support/repository.js";

const FILE = "src/pri ce[1].txt";
const lines = Array.from({ length: 40 }, (_, index) => `line ${index + 1}`);
const ids: Record<string, string> = {};
let repository: TestRepository;
let reviewed: Report;

function commit(date: string, subject: string, files: Files) {
  const stamp = `${date}T12:00:00Z`;
  const env = { ...repository.env, GIT_AUTHOR_DATE: stamp, GIT_COMMITTER_DATE: stamp };
  ids[subject] = repositoryAt(repository.cwd, env).commit(files, subject);
}

function rewrite(line: string, replacement: string[]) {
  lines.splice(lines.indexOf(line), 1, ...replacement);
  return { [FILE]: `${lines.join("\n")}\n` };
}

const reviewCommit = (subject: string) =>
  reviewIn(repository, { scope: { kind: "commit", revisions: [ids[subject]!] } });

beforeAll(async () => {
  repository = createRepository();
  commit("2020-01-01", "Start", rewrite("line 1", ["first"]));
  commit("2020-06-01", "Round prices", rewrite("line 20", ["round"]));
  commit("2020-06-05", "Fix the footer", rewrite("line 40", ["footer"]));
  commit("2020-06-08", "Grow the header", rewrite("first", "abcdefghij".split("")));
  repository.git("checkout", "-q", "-b", "topic");
  commit("2020-06-10", "Work", rewrite("round", ["round half even"]));
  repository.git("checkout", "-q", "main");
  repository.git("merge", "-q", "--no-ff", "--no-commit", "topic");
  commit("2020-06-11", "Merge pull request #1 from topic\n\nFix rounding", {});
  for (const day of [1, 2, 3, 4, 5]) {
    const together = [
      "api.proto",
      "client.txt.in",
      "CHANGELOG.md",
      "go.work",
      ...(day < 4 ? ["often.c"] : []),
    ];
    commit(
      `2020-07-0${day}`,
      "Extend",
      Object.fromEntries(together.map((path) => [path, `${day}\n`])),
    );
  }
  commit("2021-01-01", "Reviewed", {
    ...rewrite("round half even", ["floor"]),
    "api.proto": "6\n",
  });
  commit("2021-01-02", "Fix flooring", {
    ...rewrite("floor", ["ceil"]),
    "api.proto": "7\n",
    "client.txt.in": "7\n",
  });
  reviewed = await reviewCommit("Reviewed");
});

test("precedents follow the edited lines back from the base, through shifts and merges", () => {
  const { history } = reviewed.map;
  const precedents = history!.precedents.items.filter(({ file }) => file === FILE);
  const fix = ids["Merge pull request #1 from topic\n\nFix rounding"];
  expect(precedents.map(({ subject, fixedBy, start }) => [subject, fixedBy, start])).toEqual([
    ["Round prices", fix, 29],
    ["Fix rounding", undefined, 29],
    ["Start", undefined, 29],
  ]);
});

test("GIT-04 names the partner that was left out, and no changelog, bumped file or looser partner", () => {
  expect(reviewed.leads.filter(({ check }) => check === "GIT-04")).toMatchObject([
    {
      file: "api.proto",
      summary: expect.stringContaining("with client.txt.in (5 of 5 commits), but"),
    },
  ]);
});

test("GIT-04 is quiet when the partner changes too", async () => {
  const { checks } = await reviewCommit("Fix flooring");
  expect(checks.find(({ id }) => id === "GIT-04")?.status).toBe("pass");
});

test.each([
  ["shallow", "--depth=3"],
  ["partial", "--filter=blob:none"],
])("a %s clone has no history, and the report says so", async (kind, flag) => {
  repository.git("config", "uploadpack.allowFilter", "true");
  const clone = repositoryAt(scratchFolder("clone"));
  clone.git("clone", "-q", flag, pathToFileURL(repository.cwd).href, ".");
  clone.write({ "api.proto": "8\n" });
  const report = await reviewIn(clone);
  expect(report.map.history).toBeUndefined();
  expect([...report.notes, ...report.map.notes].join("\n")).toMatch(new RegExp(`History.*${kind}`));
  expect(report.checks.find(({ id }) => id === "GIT-04")?.status).toBe("not-run");
});

test("an audit has no history", async () => {
  expect((await reviewIn(repository, { scope: { kind: "tree" } })).map.history).toBeUndefined();
});
