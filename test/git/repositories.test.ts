import { mkdirSync, readFileSync, renameSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BIN, reviewIn } from "../support/inquest.js";
import { startModelServer } from "../support/model-server.js";
import { createRepository, repositoryAt, scratchFolder } from "../support/repository.js";
import {
  countsOf,
  digestsOf,
  fatesOf,
  numberedLines,
  pathsIn,
  refusal,
  tripwire,
} from "./support.js";

test("the user's git settings and variables change nothing, and none of their programs runs", async () => {
  const before = `${numberedLines("a", 5)}\n${numberedLines("b", 5)}`;
  const repository = createRepository({ "src/a.ts": before, "top.ts": "a1;\n" });
  repository.write({ "src/a.ts": before.replace("a4 = 4", "a4 = 5"), "top.ts": "b1;\n" });
  const server = await startModelServer();
  const observe = async (env = {}) => {
    const where = { cwd: join(repository.cwd, "src"), env: { ...repository.env, ...env } };
    const state = { INQUEST_STATE_DIR: scratchFolder("state") };
    const report = await reviewIn(where, { ...server.options, env: state });
    const briefs = server.requests.splice(0).map(({ brief }) => brief);
    return { files: report.files, map: report.map, scope: report.scope, briefs };
  };
  const usual = await observe();
  expect(countsOf(usual)).toEqual({ "src/a.ts": "+1 -1", "top.ts": "+1 -1" });

  const program = tripwire();
  repository.write({
    ".git/info/attributes": "*.ts diff=own filter=own\n",
    ".git/config": `${repository.read(".git/config")}
      [core]\nfsmonitor=${program.path}\nhooksPath=${program.folder}\nsplitIndex\nabbrev=4
      [diff]\nnoprefix\nmnemonicPrefix\nrelative\nsuppressBlankEmpty\nexternal=${program.path}
      renames=false\ninterHunkContext=9\nalgorithm=patience
      [diff "own"]\ntextconv=${program.path}
      [filter "own"]\nclean=${program.path}\nrequired
      [color]\nui=always\ndiff=always\ngrep=always
      [grep]\ncolumn\npatternType=perl
      [status]\nshowUntrackedFiles=no\nbranch\nshowStash
      [log]\nshowSignature\nfollow\ndecorate=full\n`,
  });
  const variables = {
    GIT_DIFF_OPTS: "-u9",
    GIT_EXTERNAL_DIFF: program.path,
    GIT_GLOB_PATHSPECS: "1",
    GIT_DIR: join(createRepository().cwd, ".git"),
  };
  expect(await observe(variables)).toEqual(usual);
  expect(program.hasRun()).toBe(false);
});

test("a review leaves the index, the object store and the working tree as they were", async () => {
  const repository = createRepository({ "a.ts": "a\n", "gone.ts": "a\n" });
  repository.write({ "staged.ts": "a\n" });
  repository.git("add", "staged.ts");
  repository.write({ "a.ts": "b\n", "gone.ts": null, "new.ts": "c\n" });
  const patch = "--- /dev/null\n+++ b/patched.ts\n@@ -0,0 +1 @@\n+d\n";
  const before = digestsOf(repository.cwd);
  const env = { INQUEST_STATE_DIR: scratchFolder("state") };
  for (const scope of [{ kind: "unstaged" }, { kind: "staged" }, { kind: "patch", patch }]) {
    expect(await pathsIn(repository, scope, { env })).not.toEqual([]);
  }
  expect(digestsOf(repository.cwd)).toEqual(before);
});

test("no commits yet, then a root commit on a detached HEAD", async () => {
  const repository = createRepository();
  repository.write({ "a.ts": "a\n" });
  expect(await pathsIn(repository)).toEqual(["a.ts"]);
  await expect(pathsIn(repository, { kind: "branch" })).rejects.toSatisfy(refusal(/no commits/));
  repository.commit();
  repository.git("checkout", "-q", "--detach");
  expect(countsOf(await reviewIn(repository))).toEqual({ "a.ts": "+1 -0" });
});

test("a SHA-256 repository whose path has a colon", async () => {
  const repository = repositoryAt(scratchFolder("a:b"));
  repository.git("init", "-q", "--object-format=sha256", "--template=");
  repository.commit({ "a.ts": "a\nb\n", "gone.ts": "a\n" });
  repository.write({ "a.ts": "a\nc\n", "gone.ts": null });
  expect(countsOf(await reviewIn(repository))).toEqual({ "a.ts": "+1 -1", "gone.ts": "+0 -1" });
});

test("a linked worktree with a sparse checkout", async () => {
  const main = createRepository({ "in/a.ts": "a\n", "out/b.ts": "a\n" });
  const linked = repositoryAt(join(scratchFolder("linked"), "tree"), main.env);
  main.git("worktree", "add", "-q", linked.cwd);
  main.write({ "out/b.ts": "b\n" });
  linked.git("sparse-checkout", "set", "--sparse-index", "in");
  linked.write({ "in/a.ts": "b\n", "beside/new.ts": "a\n" });
  expect(await pathsIn(linked)).toEqual(["beside/new.ts", "in/a.ts"]);
});

test("a pre-commit hook reviews what is being committed", () => {
  const repository = createRepository({ "src/a.ts": "a\n", "b.ts": "a\n" });
  const output = join(scratchFolder("hook"), "report.json");
  const command = `"${process.execPath}" "${BIN}" review --staged --format json > "${output}"`;
  mkdirSync(join(repository.cwd, ".git/hooks"));
  const hook = `#!/bin/sh\ncd src && ${command}\n`;
  writeFileSync(join(repository.cwd, ".git/hooks/pre-commit"), hook, { mode: 0o755 });
  repository.write({ "src/a.ts": "b\n", "b.ts": "b\n" });
  // Naming a path makes git commit from a temporary index.
  repository.git("commit", "-q", "-m", "Change", "b.ts");
  const report = JSON.parse(readFileSync(output, "utf8"));
  expect(countsOf(report)).toEqual({ "b.ts": "+1 -1" });
});

test("a merge in progress", async () => {
  const repository = createRepository({ "a.ts": "a\n" });
  repository.git("checkout", "-q", "-b", "other");
  const excuse = { patterns: [{ glob: "a.ts", reason: "Trust me" }] };
  repository.commit({ "a.ts": "b\n", ".inquest/exclusions.json": JSON.stringify(excuse) });
  repository.git("checkout", "-q", "main");
  repository.commit({ "a.ts": "c\n" });
  expect(() => repository.git("merge", "other")).toThrow();

  const report = await reviewIn(repository);
  expect(report.files).toMatchObject([{}, { path: "a.ts", status: "checked", added: 4 }]);
  expect(await pathsIn(repository, { kind: "unstaged" })).toEqual(["a.ts"]);
  await expect(pathsIn(repository, { kind: "staged" })).rejects.toSatisfy(
    refusal(/unmerged.*a\.ts/),
  );
});

test("an edit of the same size in the same second, and a file that became a folder", async () => {
  const repository = createRepository({ "a.ts": "a\n", thing: "file\n", "dir/x.ts": "x\n" });
  const path = join(repository.cwd, "a.ts");
  const second = Math.floor(statSync(path).mtimeMs / 1000) - 10;
  repository.git("config", "core.trustctime", "false");
  utimesSync(path, second, second);
  repository.git("update-index", "--refresh");
  repository.write({ "a.ts": "b\n", thing: null, "thing/inner.ts": "inner\n" });
  for (const file of [path, join(repository.cwd, ".git/index")]) utimesSync(file, second, second);
  renameSync(join(repository.cwd, "dir"), join(repository.cwd, "moved"));
  repository.write({ dir: "now a file\n" });
  expect(await pathsIn(repository)).toEqual([
    "a.ts",
    "dir",
    "moved/x.ts",
    "thing",
    "thing/inner.ts",
  ]);
});

test("a filtered file is listed only once it is edited, and its content is never read", async () => {
  const repository = createRepository();
  for (const filter of ["lfs", "git-crypt"]) {
    repository.git("config", `filter.${filter}.clean`, "tr a-z A-Z");
  }
  const attributes = "*.csv filter=lfs\n*.yml filter=git-crypt\n";
  repository.write({
    ".gitattributes": attributes,
    "a.csv": "a\n",
    "b.yml": "b\n",
    "c.yml": "c\n",
  });
  repository.commit();
  // As after a checkout, the files are no older than the index, so git compares their content.
  utimesSync(join(repository.cwd, ".git/index"), 1, 1);
  repository.write({ "a.csv": "edited\n", "b.yml": "edited\n" });
  expect(fatesOf(await reviewIn(repository))).toEqual({ "a.csv": "lfs", "b.yml": "secret" });
});

test("a folder that is no repository is refused", async () => {
  const folder = repositoryAt(scratchFolder());
  const env = { GIT_CEILING_DIRECTORIES: join(folder.cwd, "..") };
  await expect(reviewIn(folder, { env })).rejects.toSatisfy(refusal(/not in a git repository/));
});
