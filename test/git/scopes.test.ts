import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { BIN, reviewIn } from "../support/inquest.js";
import { createRepository, type TestRepository } from "../support/repository.js";
import { changeIn, cloneOf, countsOf, pathsIn, pathsOf, refusal } from "./support.js";

describe("on a branch with staged, unstaged and untracked work", () => {
  let repository: TestRepository;
  let root: string;
  let commits: string[];

  beforeAll(() => {
    repository = createRepository({ "staged.ts": "a\n", "src/unstaged.ts": "a\n" });
    root = repository.git("rev-parse", "HEAD");
    repository.git("checkout", "-q", "-b", "other");
    repository.commit({ "other.ts": "a\n" });
    repository.git("checkout", "-q", "-b", "feature", "main");
    commits = ["one", "two", "three"].map((name) => repository.commit({ [`${name}.ts`]: "a\n" }));
    repository.write({ "staged.ts": "b\n" });
    repository.git("add", "staged.ts");
    repository.write({ "src/unstaged.ts": "b\n", "src/new.ts": "a\n" });
  });

  const uncommitted = ["src/new.ts", "src/unstaged.ts", "staged.ts"];
  const committed = ["one.ts", "three.ts", "two.ts"];

  test.each([
    [{ kind: "uncommitted" }, uncommitted],
    [{ kind: "staged" }, ["staged.ts"]],
    [{ kind: "unstaged" }, ["src/new.ts", "src/unstaged.ts"]],
    [{ kind: "commit", revisions: ["HEAD~1"] }, ["two.ts"]],
    [{ kind: "commit", revisions: ["main"] }, ["src/unstaged.ts", "staged.ts"]],
    [{ kind: "range", range: "other..feature" }, committed],
    [{ kind: "range", range: "feature...other" }, ["other.ts"]],
    [{ kind: "branch" }, committed],
    [{ kind: "branch", branch: "other" }, ["other.ts"]],
    [{ kind: "branch", base: "HEAD~1" }, ["three.ts"]],
    [{ kind: "since", ref: "HEAD~1" }, [...uncommitted, "three.ts"]],
    [{ kind: "tree" }, [...uncommitted, ...committed].sort()],
    [{ kind: "tree", paths: ["src", "o*.ts"] }, ["one.ts", "src/new.ts", "src/unstaged.ts"]],
  ])("%j", async (scope, paths) => {
    expect(pathsOf(await changeIn(repository, scope))).toEqual(paths);
  });

  test("the default is all of it", async () => {
    const report = await reviewIn(repository);
    expect(pathsOf(report)).toEqual([...uncommitted, ...committed].sort());
    expect(report.scope).toMatchObject({
      kind: "branch",
      base: root,
      description: "feature against main, with uncommitted work",
    });
  });

  test("a list of commits, in any order, is limited to their own files", async () => {
    const revisions = [commits[2], commits[0]];
    const report = await reviewIn(repository, { scope: { kind: "commit", revisions } });
    expect(pathsOf(report)).toEqual(["one.ts", "three.ts"]);
    expect(report.scope).toMatchObject({ base: root, head: commits[2] });
    expect(report.notes).toContainEqual(expect.stringMatching(/Left out.*two\.ts/));
  });

  test("a reversed range is turned round", async () => {
    const report = await reviewIn(repository, { scope: { kind: "range", range: "HEAD..main" } });
    expect(pathsOf(report)).toEqual(committed);
    expect(report.notes).toContainEqual(expect.stringContaining("reversed"));
  });

  test("--path narrows a scope and lists the rest", async () => {
    const scope = { kind: "uncommitted" } as const;
    const report = await reviewIn(repository, { scope, paths: ["src", "!**/new.ts"] });
    expect(pathsOf(report)).toEqual(["src/unstaged.ts"]);
    expect(report.scope.leftOut).toEqual(["src/new.ts", "staged.ts"]);
  });

  test("in a subfolder, the scope is whole and an audit's paths start there", async () => {
    const inside = { ...repository, cwd: join(repository.cwd, "src") };
    expect(await pathsIn(inside)).toEqual([...uncommitted, ...committed].sort());
    expect(await pathsIn(inside, { kind: "tree", paths: ["new.ts"] })).toEqual(["src/new.ts"]);
  });

  test.each([
    [{ kind: "commit", revisions: ["nowhere"] }, /"nowhere" does not name a commit/],
    [{ kind: "commit", revisions: ["--output=x"] }, /does not name a commit/],
    [{ kind: "commit", revisions: ["@{upstream}"] }, /does not name a commit/],
    [{ kind: "commit", revisions: ["other", "feature"] }, /not on one line of history/],
    [{ kind: "commit", revisions: ["main..feature"] }, /is a range/],
    [{ kind: "range", range: "main" }, /is not a range/],
    [{ kind: "branch", base: "nowhere" }, /The base "nowhere"/],
    [{ kind: "tree", paths: ["nowhere"] }, /No file .* matches "nowhere"/],
  ])("%j is refused", async (scope, message) => {
    await expect(changeIn(repository, scope)).rejects.toSatisfy(refusal(message));
  });
});

test("with no edits, the default is the branch or else the last commit, with untracked files", async () => {
  const repository = createRepository({ "a.ts": "a\n" }, { "last.ts": "a\n" });
  expect(await pathsIn(repository)).toEqual(["last.ts"]);
  const nothing = await reviewIn(repository, { scope: { kind: "staged" } });
  expect(nothing).toMatchObject({ status: "empty", exitCode: 0 });

  repository.write({ "new.ts": "a\n" });
  expect(await pathsIn(repository)).toEqual(["last.ts", "new.ts"]);

  repository.git("checkout", "-q", "-b", "feature");
  repository.commit();
  repository.write({ "untracked.ts": "a\n" });
  const report = await reviewIn(repository);
  expect(pathsOf(report)).toEqual(["new.ts", "untracked.ts"]);
  expect(report.scope).toMatchObject({ kind: "branch", branch: "feature" });
});

test("a redirected report is no part of the change, even where it is tracked", () => {
  const repository = createRepository({ "broken.json": "{" });
  const { cwd, env, read } = repository;
  const redirected = () => {
    const script = '"$0" "$1" --format json > report.json 2> log.txt';
    spawnSync("sh", ["-c", script, process.execPath, BIN], { cwd, env });
    return pathsOf(JSON.parse(read("report.json")));
  };
  expect(redirected()).toEqual(["broken.json"]);
  repository.commit();
  repository.commit({ "last.ts": "a\n" });
  expect(redirected()).toEqual(["last.ts"]);
});

test("the base is what the branch tracks, but never its own pushed copy", async () => {
  const origin = createRepository({ "shared.ts": "a\n" });
  const parent = cloneOf(origin);
  parent.commit({ "theirs.ts": "a\n" });
  const clone = cloneOf(origin);
  clone.git("remote", "add", "-f", "acme/parent", parent.cwd);

  clone.git("checkout", "-q", "-b", "low", "--track", "acme/parent/main");
  clone.commit({ "low.ts": "a\n" });
  clone.git("update-ref", "refs/remotes/origin/main", "HEAD");
  const forked = await reviewIn(clone);
  expect(pathsOf(forked)).toEqual(["low.ts"]);
  expect(forked.notes.join()).toContain("The base is acme/parent/main, which low tracks");

  for (const [name, below] of Object.entries({ middle: "low", top: "middle" })) {
    clone.git("checkout", "-q", "-b", name, "--track", below);
    clone.commit({ [`${name}.ts`]: "a\n" });
  }
  expect(await pathsIn(clone)).toEqual(["top.ts"]);
  expect(await pathsIn(clone, { kind: "branch", branch: "middle" })).toEqual(["middle.ts"]);

  const pushes = [
    ["top", "origin"],
    ["top", "acme/parent"],
    ["top:another-name", "origin"],
  ] as const;
  for (const [target, pushDefault] of pushes) {
    clone.git("config", "remote.pushDefault", pushDefault);
    clone.git("push", "-q", "-u", "origin", target);
    expect(await pathsIn(clone), target).toEqual(["middle.ts", "top.ts"]);
  }
  clone.git("checkout", "-q", "--detach");
  clone.write({ "shared.ts": "b\n" });
  expect(await pathsIn(clone), "detached").toEqual(["middle.ts", "shared.ts", "top.ts"]);
});

test("only a branch's own work is reviewed, wherever its base has moved", async () => {
  const origin = createRepository({ "shared.ts": "a\n" });
  const clone = cloneOf(origin);
  const branch = { kind: "branch" };

  origin.commit({ "remote.ts": "a\n" });
  clone.git("fetch", "-q");
  clone.git("checkout", "-q", "--no-track", "-b", "feature", "origin/main");
  const first = clone.commit({ "own.ts": "a\n" });
  expect(await pathsIn(clone, branch), "main behind origin/main").toEqual(["own.ts"]);

  clone.git("checkout", "-q", "-B", "main", "origin/main");
  clone.commit({ "local.ts": "a\n" });
  clone.commit({ "shared.ts": "b\n" });
  expect(await pathsIn(clone), "unpushed commits on main").toEqual(["local.ts", "shared.ts"]);

  clone.git("checkout", "-q", "feature");
  clone.git("merge", "-q", "--no-edit", "main");
  clone.commit({ "later.ts": "a\n" });
  expect(await pathsIn(clone), "main ahead, and merged in").toEqual(["later.ts", "own.ts"]);
  expect(await pathsIn(clone, { kind: "since", ref: first })).toEqual(["later.ts"]);
});

test("a shallow clone is refused with the command that cures it", async () => {
  const origin = createRepository({ "a.ts": "a\n" }, { "b.ts": "a\n" });
  origin.git("checkout", "-q", "-b", "feature", "HEAD~1");
  origin.commit({ "own.ts": "a\n" });
  const clone = cloneOf(origin, "--depth=1", "--no-single-branch");
  const branch = { kind: "branch", base: "main" } as const;

  await expect(reviewIn(clone, { scope: branch })).rejects.toSatisfy(
    refusal(/shallow/, /git fetch --unshallow/),
  );
  await expect(pathsIn(clone, { kind: "commit", revisions: ["HEAD"] })).rejects.toSatisfy(
    refusal(/lacks the parent/, /git fetch --deepen=1/),
  );
  clone.write({ "new.ts": "a\n" });
  await expect(reviewIn(clone)).rejects.toSatisfy(refusal(/shallow/, /git fetch.*--uncommitted/));
  clone.git("fetch", "-q", "--unshallow");
  expect(await pathsIn(clone, branch)).toEqual(["own.ts"]);
});

test("a partial clone fetches what it lacks once, and not into its own store", async () => {
  const origin = createRepository(
    { "a.ts": "a\n", "b.ts": "b\n" },
    { "a.ts": "c\n", "b.ts": "d\n" },
  );
  origin.git("config", "uploadpack.allowFilter", "true");
  const clone = cloneOf(origin, "--filter=blob:none");
  const stored = clone.git("count-objects", "-v");
  const report = await reviewIn(clone);
  expect(countsOf(report)).toEqual({ "a.ts": "+1 -1", "b.ts": "+1 -1" });
  expect(report.notes).toContainEqual(expect.stringContaining("Fetched 2 files"));
  expect(clone.git("count-objects", "-v")).toBe(stored);
});

test("with no remote, blocked commits stay in the default scope until they are mended", async () => {
  const repository = createRepository(
    { "a.ts": "a\n", "broken.json": "[]\n" },
    { "broken.json": "{\n" },
  );
  const outcome = async (options = {}) => {
    const report = await reviewIn(repository, options);
    // An interrupted fix or resume leaves its run without a report.
    rmSync(join(repository.cwd, ".git/inquest/runs", report.run, "report.json"));
    return [report.exitCode, ...pathsOf(report)];
  };
  expect(await outcome()).toEqual([1, "broken.json"]);
  expect(await outcome({ failOn: "never" })).toEqual([0, "broken.json"]);
  repository.write({ "a.ts": "b\n" });
  expect(await outcome()).toEqual([1, "a.ts", "broken.json"]);
  repository.commit();
  expect(await outcome()).toEqual([1, "a.ts", "broken.json"]);
  repository.write({ "broken.json": "{}\n" });
  expect(await outcome()).toEqual([0, "a.ts", "broken.json"]);
  expect(await outcome({ resume: true })).toEqual([0, "a.ts", "broken.json"]);
  expect(await outcome()).toEqual([0, "broken.json"]);
});

test("a blocked first commit stays in the default scope after a second commit", async () => {
  const conflict = ["<<<<<<< HEAD", "one();", "=======", "two();", ">>>>>>> other", ""].join("\n");
  const repository = createRepository({ "a.ts": "a\n", "c.ts": conflict });
  expect((await reviewIn(repository)).exitCode).toBe(1);
  repository.commit({ "a.ts": "b\n" });
  expect((await reviewIn(repository)).exitCode).toBe(1);
});

test("with no default branch, the default is the last commit, and says how to review more", async () => {
  const repository = createRepository({ "a.ts": "a\n" }, { "b.ts": "b\n" });
  repository.git("branch", "-m", "trunk");
  const report = await reviewIn(repository);
  expect(pathsOf(report)).toEqual(["b.ts"]);
  expect(report.notes).toContainEqual(expect.stringMatching(/^Left out: earlier.*--since/));
});
