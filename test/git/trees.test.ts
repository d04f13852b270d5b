import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import {
  changedFiles,
  driftedPaths,
  freezeScope,
  freezeWorkingTree,
  git,
  isAncestor,
  openTrees,
  trustedFiles,
} from "../support/internals.js";
import { createRepository } from "../support/repository.js";
import { numberedLines, objectsOf, refusal } from "./support.js";

const UNCOMMITTED = { kind: "uncommitted" } as const;

describe("a frozen tree", () => {
  let trees;

  beforeAll(async () => {
    const repository = createRepository({ ".env": `needle\n${numberedLines("a")}`, "a.ts": "1\n" });
    repository.commit({ "a.ts": "2\n" }, "Second");
    repository.write({
      ".env": null,
      "renamed.txt": `needle\n${numberedLines("a")}`,
      id_rsa: "needle\n",
      ".gitattributes": "*.ts -diff\n",
      "app/[id]/p.ts": "a\r\nneedle\r\n",
      "app/i/p.ts": "needles\n",
      "nul.ts": "// a comment with \0 in it\nNEEDLE\nneedle\n",
      "latin.txt": Buffer.from("café needle\n", "latin1"),
      "image.raw": Buffer.from("\xff\0\x01\x02 needle\n", "latin1"),
      "dump.raw": Buffer.from(`\xff${"\0\x01".repeat(50)}\n${"pin\n".repeat(3)}`, "latin1"),
      "logo.png": "needle\n",
      "pin.txt": "pin\n",
    });
    const objects = await objectsOf(repository);
    const change = await freezeScope(objects, UNCOMMITTED, []);
    trees = openTrees(objects, change.trees, change.baseCommit);
  });

  const [bracket, plain] = ["app/[id]/p.ts:2:needle", "app/i/p.ts:1:needles"];
  const [latin, upper, lower] = ["latin.txt:1:café needle", "nul.ts:2:NEEDLE", "nul.ts:3:needle"];

  test.each([
    [{ match: "word" }, [bracket, latin, lower], false],
    [{ match: "text", limit: 2 }, [bracket, plain], true],
    [{ paths: ["app/[id]/p.ts"] }, [bracket], false],
    [{ paths: ["app/"] }, [bracket, plain], false],
    [{ paths: ["*.ts"], ignoreCase: true }, [bracket, plain, upper, lower], false],
    [{ paths: ["../elsewhere"] }, [], false],
    [{ match: "regex", patterns: ["^ne+dles$", "-absent"] }, [plain], false],
    [{ patterns: [""] }, [], false],
    [{ patterns: ["pin"], limit: 2 }, ["pin.txt:1:pin"], false],
  ])("is searched with %j", async (query, places, truncated) => {
    const found = await trees.new.search({
      patterns: ["needle"],
      match: "text",
      limit: 9,
      ...query,
    });
    expect(found.hits.map(({ path, line, text }) => `${path}:${line}:${text}`)).toEqual(places);
    expect(found.truncated).toBe(truncated);
  });

  test("refuses a malformed pattern", async () => {
    const search = trees.new.search({ patterns: ["("], match: "regex", limit: 1 });
    await expect(search).rejects.toSatisfy(refusal(/cannot be searched for/));
  });

  test("reads neither secret nor binary files", async () => {
    const paths = [".env", "id_rsa", "renamed.txt", "image.raw", "absent", "app", "a.ts"];
    expect([...(await trees.new.read(paths)).keys()]).toEqual(["a.ts"]);
    expect([...(await trees.old.read(paths)).keys()]).toEqual(["a.ts"]);
  });

  test("gives a path's history", async () => {
    expect(await trees.history("a.ts", 1)).toMatchObject([{ subject: "Second" }]);
    expect(await trees.history("../a.ts", 1)).toEqual([]);
  });
});

test("files of more than one batch, among them some over the limit, are all told apart", async () => {
  const repository = createRepository({});
  const sizes = { "a.txt": 40, "b.txt": 4, "c.txt": 6, "d.txt": 0 };
  for (const [name, size] of Object.entries(sizes)) {
    repository.write({ [name]: Buffer.alloc(size * 1024 * 1024, name) });
  }
  repository.git("-c", "core.compression=0", "add", "-A");
  const { files } = await freezeScope(await objectsOf(repository), { kind: "staged" }, []);
  expect(files.map(({ kind }) => kind)).toEqual(["too-large", "text", "too-large", "text"]);
});

test("a secret file is never stored, from the disk, the index or a patch", async () => {
  const repository = createRepository({});
  repository.write({ ".env": "staged\n" });
  repository.git("add", ".env");
  repository.write({ ".env.local": "untracked\n" });
  const patch = "--- /dev/null\n+++ b/.env\n@@ -0,0 +1 @@\n+patched\n";
  const objects = await objectsOf(repository);
  for (const scope of [UNCOMMITTED, { kind: "patch", patch } as const]) {
    const change = await freezeScope(objects, scope, []);
    expect(new Set(change.files.map(({ kind }) => kind))).toEqual(new Set(["secret"]));
    expect(await changedFiles(objects, change.trees)).toEqual(change.files);
  }
  writeFileSync(join(objects.directory, "info/alternates"), "");
  const stored = (await git(objects, ["cat-file", "--batch", "--batch-all-objects"])).toString();
  expect(stored).toContain(".env.local");
  expect(stored).not.toMatch(/staged|untracked|patched/);
});

test("staged content outlives the user's garbage collection", async () => {
  const repository = createRepository({});
  repository.write({ "src/a.ts": "staged\n" });
  repository.git("add", "-A");
  repository.git("write-tree");
  const objects = await objectsOf(repository);
  const change = await freezeScope(objects, { kind: "staged" }, []);
  repository.git("reset", "-q");
  repository.git("prune", "--expire=now");
  const later = openTrees(await objectsOf(repository, objects.directory), change.trees);
  expect(await later.new.read(["src/a.ts"])).toEqual(new Map([["src/a.ts", "staged\n"]]));
});

test("drift is where the working tree has left a frozen one", async () => {
  const repository = createRepository({ "a.ts": "a\n", "b.ts": "b\n" }, {});
  repository.write({ "a.ts": "edited\n", ".env": "secret\n" });
  const objects = await objectsOf(repository);
  const tree = await freezeWorkingTree(objects);
  expect(await driftedPaths(objects, tree)).toEqual([]);
  repository.write({ "b.ts": null, "c.ts": "c\n" });
  expect(await driftedPaths(objects, tree)).toEqual(["b.ts", "c.ts"]);
  expect(await isAncestor(objects, "HEAD~1", "HEAD")).toBe(true);
  expect(await isAncestor(objects, "HEAD", "HEAD~1")).toBe(false);
});

test("trusted files are the base with the user's own edits, read through links", async () => {
  const repository = createRepository({ "AGENTS.md": "base\n", "own.md": "base\n", "gone.md": "" });
  const link = (target, name) => symlinkSync(target, join(repository.cwd, name));
  link("AGENTS.md", "CLAUDE.md");
  link("../outside.md", "outside.md");
  link("loop.md", "loop.md");
  repository.commit();
  const base = repository.git("rev-parse", "HEAD");
  repository.commit({ "AGENTS.md": "head\n", "added.md": "head\n" });
  repository.write({ "own.md": "edited\n", "gone.md": null, ".env": "secret\n" });
  link(".env", "secret.md");

  const objects = await objectsOf(repository);
  const change = await freezeScope(objects, { kind: "since", ref: base }, []);
  const { files, unapplied } = await trustedFiles(objects, change, false);
  expect(Object.fromEntries(await files.read(await files.list()))).toEqual({
    "AGENTS.md": "base\n",
    "CLAUDE.md": "base\n",
    "own.md": "edited\n",
    "outside.md": "../outside.md",
    "loop.md": "loop.md",
  });
  expect(unapplied).toEqual(["AGENTS.md", "added.md"]);

  const trusting = await trustedFiles(objects, change, true);
  expect((await trusting.files.read(["CLAUDE.md"])).get("CLAUDE.md")).toBe("head\n");
  expect(trusting.unapplied).toEqual([]);

  const trustedText = async (path, kind, paths) => {
    const { files } = await trustedFiles(
      objects,
      await freezeScope(objects, { kind }, paths),
      false,
    );
    return (await files.read([path])).get(path);
  };
  repository.git("mv", "AGENTS.md", "renamed.md");
  repository.write({ "new.md": "staged\n" });
  repository.git("add", "new.md");
  expect(await trustedText("AGENTS.md", "staged", ["new.md"])).toBe("head\n");
  repository.write({ "new.md": "staged\nunstaged\n" });
  expect(await trustedText("new.md", "unstaged", [])).toBe("staged\nunstaged\n");
});
