// Installs the package as a user would, far from the checkout. It needs the npm registry.
import { execFile } from "node:child_process";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { connect } from "../mcp/client.js";
import { finderAnswer, usualAnswer } from "../support/answers.js";
import { cartRepository, offByOne } from "../support/cart.js";
import { startModelServer } from "../support/model-server.js";
import {
  createRepository,
  repositoryAt,
  scratchFolder,
  writeFiles,
} from "../support/repository.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const INSTALL = ["install", "--prefer-offline", "--no-audit", "--no-fund"];
const INSTALL_TIMEOUT = 15 * 60_000;

const execute = promisify(execFile);
const npm = async (cwd: string, ...args: string[]) => (await execute("npm", args, { cwd })).stdout;

/** The checkout as a clone of it would be, with the uncommitted work. */
function freshClone() {
  const clone = createRepository();
  const listed = repositoryAt(ROOT).git(
    "ls-files",
    "-z",
    "--cached",
    "--others",
    "--exclude-standard",
  );
  for (const path of listed.split("\0").filter((path) => path && existsSync(join(ROOT, path)))) {
    cpSync(join(ROOT, path), join(clone.cwd, path));
  }
  clone.commit();
  return clone.cwd;
}

/** Each step needs another of the folders or the grammars that ship. */
async function expectToWork(bin: string) {
  const sources = ["a.ts", "a.py", "a.go", "a.java", "a.rs", "a.c", "a.php", "a.rb"];
  const repository = cartRepository(Object.fromEntries(sources.map((path) => [path, "\n"])));
  const { cwd, env } = repository;
  const run = (...args: string[]) => execute(bin, args, { cwd, env }).then(({ stdout }) => stdout);
  const server = await startModelServer((asked) =>
    asked.role === "finder" ? finderAnswer(asked, [offByOne()]) : undefined,
  );

  const report = await run(
    "--level",
    "low",
    "--fail-on",
    "never",
    "--format",
    "json",
    ...server.flags,
  );
  expect(JSON.parse(report)).toMatchObject({
    status: "complete",
    findings: [{ file: "src/cart.js", verdict: "confirmed" }],
  });
  expect(await run("show", "--format", "html")).toContain("<style");
  const { needs } = JSON.parse(await run("doctor", "--format", "json"));
  expect(needs.filter(({ name }) => name === "grammars")).toMatchObject([
    { status: "ok", detail: "TypeScript, JavaScript, Python, Go, Java, Rust, C, PHP" },
    { status: "missing", remedy: expect.stringContaining("@ast-grep/lang-ruby") },
  ]);
  expect(await run("init", "--workflow", "--skill")).toMatch(/Wrote .*Wrote .*Wrote /s);

  const mcp = await connect(cwd, bin);
  const hosted = await mcp
    .review(cwd, usualAnswer, { level: "low" })
    .finally(() => mcp.client.close());
  expect(hosted.status).toBe("complete");
}

describe("installed from npm pack, with no install script run", () => {
  let project: string;

  beforeAll(async () => {
    project = scratchFolder("project");
    writeFiles(project, { "package.json": '{"type": "module"}' });
    const packed = await npm(ROOT, "pack", "--json", "--pack-destination", project);
    await npm(project, ...INSTALL, "--ignore-scripts", `./${JSON.parse(packed)[0].filename}`);
  }, INSTALL_TIMEOUT);

  test("the command works", () => expectToWork(join(project, "node_modules/.bin/inquest")));

  test("a TypeScript program compiles against the library, and runs", async () => {
    writeFiles(project, {
      "main.ts": `import { type Finding, type Report, review, UsageError } from "inquest-review";
const report: Report = await review({ cwd: process.argv[2], scope: { kind: "uncommitted" } });
const findings: Finding[] = report.findings;
// @ts-expect-error The types are not \`any\`.
report.status satisfies number;
// @ts-expect-error Nor are the options.
const refused = await review({ level: "huge" }).catch((error) => error instanceof UsageError);
console.log(report.status, findings.length, refused);
`,
    });
    const flags = ["--strict", "--module", "nodenext", "--types", "node"];
    const compiler = [join(ROOT, "node_modules/typescript/bin/tsc"), ...flags];
    const typeRoots = ["--typeRoots", join(ROOT, "node_modules/@types")];
    await execute(process.execPath, [...compiler, ...typeRoots, "main.ts"], { cwd: project });

    const { cwd, env } = cartRepository();
    const { stdout } = await execute(process.execPath, ["main.js", cwd], { cwd: project, env });
    expect(stdout).toBe("checks-only 0 true\n");
    const schema = join(project, "node_modules/inquest-review/schemas/config.schema.json");
    expect(JSON.parse(readFileSync(schema, "utf8")).properties).toHaveProperty("failOn");
  });
});

// With --global, npm builds a git package in the very folder that it is filling, and often fails.
test("installed from a git URL, the command works", { timeout: INSTALL_TIMEOUT }, async () => {
  const project = scratchFolder("project");
  writeFiles(project, { "package.json": "{}" });
  await npm(project, ...INSTALL, `git+${pathToFileURL(freshClone()).href}`);
  await expectToWork(join(project, "node_modules/.bin/inquest"));
});

test("the pre-commit hook builds its clone, and runs", { timeout: INSTALL_TIMEOUT }, async () => {
  const clone = freshClone();
  const hooks = parse(readFileSync(join(clone, ".pre-commit-hooks.yaml"), "utf8"));
  // `node` would be installed with --global.
  expect(hooks.map(({ language }) => language)).toEqual(["script", "script"]);
  const [script, ...args] = hooks.find(({ id }) => id === "inquest-checks").entry.split(" ");
  const { cwd, env, git } = cartRepository();
  git("add", "-A");
  // npm needs the real home and variables to find its registry, but no model may be named.
  const { XDG_CONFIG_HOME } = env;
  const options = { cwd, env: { ...process.env, XDG_CONFIG_HOME, INQUEST_MODEL: "" } };
  const { stdout } = await execute(join(clone, script), args, options);
  expect(stdout).toContain("1 of 1 file checked");
});
