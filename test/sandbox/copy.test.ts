import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cartRepository } from "../support/cart.js";
import { inquest, reviewIn } from "../support/inquest.js";
import { diagnose, MASK, sandboxProblem, UsageError } from "../support/internals.js";
import { createRepository, scratchFolder, writeFiles } from "../support/repository.js";
import { sandboxOf } from "./support.js";

const COPY_ALONE = { isolated: false };

test("each command sees exactly its tree and its files, whatever the last one did", async () => {
  const outside = scratchFolder();
  const repository = createRepository({ "src/a": "base\n", gone: "" });
  const base = repository.git("rev-parse", "HEAD^{tree}");
  repository.write({
    "run it": "#!/bin/sh\ncat src/a link\n",
    "data.bin": new Uint8Array([0, 255]),
  });
  chmodSync(join(repository.cwd, "run it"), 0o755);
  symlinkSync("src/a", join(repository.cwd, "link"));
  symlinkSync(outside, join(repository.cwd, "out"));
  repository.commit({ "src/a": "head\n", gone: null, ".env": "A=1", ".gitignore": "db\n" });
  repository.write({ "src/a": "working tree\n", db: "rows" });
  const run = await sandboxOf(repository, COPY_ALONE);
  const list = "find . ! -type d | LC_ALL=C sort | tr '\\n' ' '";

  expect(await run(`'./run it'; od -An -tu1 data.bin | tr -d ' ' >&2; ${list}; exit 3`)).toEqual({
    code: 3,
    output: "head\nhead\n0255\n./.gitignore ./data.bin ./link ./out ./run it ./src/a ",
  });
  const vandal = `cp -p src/a t; echo HEAD > src/a; touch -r t src/a; touch "$HOME/x"; chmod 500 src`;
  expect((await run(vandal)).code).toBe(0);
  expect((await run(`cat src/a; ls "$HOME"; rm -r src; ln -s ${outside} src`)).output).toBe(
    "head\n",
  );
  const files = { "src/new": "new\n", "out/x": "", link: "edited\n", "data.bin": null };
  expect((await run("cat a new ../link; ls ..", { files, directory: "src/" })).output).toBe(
    "head\nnew\nedited\nlink\nout\nrun it\nsrc\n",
  );
  expect((await run(`cat src/a; ${list}`, { tree: base })).output).toBe("base\n./gone ./src/a ");
  expect(readdirSync(outside)).toEqual([]);
  expect([repository.read("src/a"), repository.read("db")]).toEqual(["working tree\n", "rows"]);

  for (const path of ["../a", "/a", "src/../../a", ".git/config", "", "a/"]) {
    await expect(run("true", { files: { [path]: "" } }), path).rejects.toThrow(UsageError);
  }
  for (const directory of ["..", "out", "absent"]) {
    await expect(run("true", { directory })).rejects.toThrow(/directory .* is not in this version/);
  }
  const record = join(outside, "copy");
  expect((await run(`pwd | tee ${record}; echo "$PWD/src/a:1"`)).output).toBe(".\nsrc/a:1\n");
  await run.close();
  expect(existsSync(readFileSync(record, "utf8").trim())).toBe(false);
});

test("a command gets only the listed variables, and a credential among them is masked", async () => {
  const repository = createRepository({ a: "" });
  Object.assign(repository.env, {
    UNLISTED: "x",
    REGION: "north",
    SHOP_TOKEN: "plainwords",
    SKIP_AUTH: "1",
    GATE: "plainwords-and-more",
  });
  writeFiles(repository.env.XDG_CONFIG_HOME!, {
    "inquest/config.yml": `sandbox: { env: [REGION, SHOP_TOKEN, SKIP_AUTH, GATE] }
endpoints:
  anthropic: { headers: { Authorization: Bearer $GATE } }`,
  });
  const run = await sandboxOf(repository, COPY_ALONE);
  const { output } = await run('echo "[$UNLISTED]" $REGION $SHOP_TOKEN $SKIP_AUTH $GATE');
  expect(output).toBe(`[] north ${MASK} 1 ${MASK}\n`);
});

test("what a branch commits is not taken for an installed dependency, on either side", async () => {
  const outside = scratchFolder();
  writeFiles(outside, { private: "words", "pyvenv.cfg": "" });
  const repository = createRepository({ a: "" });
  const base = repository.git("rev-parse", "HEAD^{tree}");
  repository.write({ "node_modules/.pnpm/x/a": "", "fake/pyvenv.cfg": "" });
  for (const link of ["node_modules/.pnpm/x/node_modules", "venv"]) {
    symlinkSync(outside, join(repository.cwd, link));
  }
  repository.commit();
  const run = await sandboxOf(repository, COPY_ALONE);
  const list = "find . -name private -o -name pyvenv.cfg";
  expect((await run(list)).output).toBe("./fake/pyvenv.cfg\n");
  expect((await run(list, { tree: base })).output).toBe("");
});

test("a project's config can neither turn the sandbox off nor widen it", async () => {
  for (const setting of ["false", "{ read: [/] }"]) {
    const repository = createRepository({ ".inquest/config.yml": `sandbox: ${setting}\n` });
    const { needs } = await diagnose(repository, {});
    expect(needs.find(({ name }) => name === "project config")?.status).toBe("broken");
  }
});

test.runIf(process.platform === "linux")("says how to install a missing sandbox", async () => {
  const env = { PATH: scratchFolder() };
  const { cwd: root } = createRepository({ "bin/bwrap": "#!/bin/sh\n" });
  chmodSync(join(root, "bin/bwrap"), 0o755);
  const where = { root, env: { PATH: `${root}/bin:${env.PATH}` } };
  expect(await sandboxProblem(where, {})).toEqual({
    reason: "The sandbox cannot start: bubblewrap is not installed.",
    remedy: expect.stringMatching(/`sudo apt-get install bubblewrap`.*--no-sandbox/),
  });
  expect(await sandboxProblem(where, { sandbox: false })).toBeUndefined();

  writeFiles(env.PATH, { bwrap: "#!/bin/sh\necho 'bwrap: No permissions' >&2; exit 1\n" });
  chmodSync(join(env.PATH, "bwrap"), 0o755);
  expect(await sandboxProblem(where, {})).toEqual({
    reason: "The sandbox cannot start: bwrap: No permissions.",
    remedy: expect.stringContaining("user namespaces"),
  });
});

test("a `which` that the repository puts on the PATH is never run", async () => {
  const repository = createRepository({ "bin/which": "#!/bin/sh\ntouch ran\n" });
  const { cwd, env } = repository;
  chmodSync(join(cwd, "bin/which"), 0o755);
  const asWithNpx = { cwd, env: { ...env, PATH: `${cwd}/bin:${env.PATH}` } };
  const { stdout } = await inquest(asWithNpx, ["doctor"]);
  expect(stdout).toMatch(/sandbox[^]*bin\/which,\s+a\s+program\s+of\s+the\s+reviewed/);
  expect(repository.git("ls-files", "--others")).toBe("");
});

test("an existing Go test file runs without the rest of its package", async () => {
  const repository = createRepository({
    "a_test.go": "package a\n\nfunc TestOwn(t *testing.T) {}\n",
    ".inquest/config.yml":
      "commands:\n  testFile: test -f {file} && printenv GOFLAGS | grep TestOwn",
  });
  const { needs } = await diagnose(repository, { run: true, sandbox: false });
  expect(needs.find(({ name }) => name === "run testFile")?.status).toBe("ok");
});

test("a failure that cannot be confirmed leaves the review incomplete", async () => {
  const seen = join(scratchFolder(), "seen");
  const repository = cartRepository({
    "src/cart.test.js": `[ -f ${seen}2 ] && exit 127; [ -f ${seen} ] && touch ${seen}2 && exit; touch ${seen}; exit 1`,
    ".inquest/config.yml": "commands:\n  testFile: sh {file}\n",
  });
  expect(await reviewIn(repository, { allowCommands: true, sandbox: false })).toMatchObject({
    status: "incomplete",
    findings: [],
    tests: expect.stringContaining("1 failing with the change and not checked further"),
  });
});

test("doctor --run tries each command, and shows why one does not work", async () => {
  const repository = createRepository({
    "a.test.js": "",
    "api/test_b.py": "",
    "api/only-here": "",
    ".inquest/config.yml": `commands:
  testFile: test -f {file}
  check: echo lint says no; false
  packages:
    - { paths: ["api/**"], directory: api, testFile: "./absent {file}", check: test -f only-here }`,
  });
  const { needs } = await diagnose(repository, { run: true, sandbox: false });
  expect(needs.filter(({ name }) => name.startsWith("run "))).toMatchObject([
    { status: "ok", detail: "`test -f {file}` passes on a.test.js" },
    { status: "missing", detail: expect.stringContaining("lint says no") },
    {
      status: "broken",
      detail: expect.stringMatching(/api\/test_b.py:\n.*absent: (not f|No such)/),
    },
    { status: "ok", detail: "`cd api && test -f only-here` passes" },
  ]);
});
