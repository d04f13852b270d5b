// Each project commits "copy" and then holds "working tree" on disk, to show whose code runs.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { sandboxOf } from "../sandbox/support.js";
import { createRepository, scratchFolder, writeFiles } from "../support/repository.js";

/** Installing needs this machine's own settings, such as its registries. */
const install = (cwd: string, command: string) => execSync(command, { cwd, stdio: "pipe" });
const json = JSON.stringify;

function project(files) {
  const repository = createRepository({
    ".gitignore": "node_modules\n.venv\n*.egg-info\n",
    ...files,
  });
  // pyenv and rustup find their toolchains through the real home folder.
  repository.env.HOME = homedir();
  return repository;
}

/** Runs the command with and without isolation, since without it a command can reach the working tree. */
async function expectCopyRuns(repository, sources: string[], command: string, expected: RegExp) {
  const withText = (text: string) =>
    Object.fromEntries(sources.map((path) => [path, repository.read(path).replace("copy", text)]));
  const edited = withText("edit");
  repository.write(withText("working tree"));
  for (const isolated of [true, false]) {
    const run = await sandboxOf(repository, { isolated });
    expect(await run(command)).toEqual({ code: 0, output: expect.stringMatching(expected) });
    const { output } = await run(command, { files: edited });
    expect(output).toMatch(new RegExp(expected.source.replaceAll("copy", "edit")));
  }
}

describe("a workspace", () => {
  const tools = scratchFolder();
  beforeAll(() => {
    writeFiles(tools, {
      "package.json": "{}",
      "plugin/package.json": json({
        name: "@vendor/plugin",
        version: "1.0.0",
        bin: { plugin: "cli.js" },
        peerDependencies: { "@shop/core": "*" },
      }),
      "plugin/index.js": 'module.exports = require("@shop/core");',
      "plugin/cli.js": '#!/usr/bin/env node\nconsole.log(require("./index.js"));',
    });
    install(tools, "npm install pnpm@9 yarn@1 berry@npm:@yarnpkg/cli-dist@4 && npm pack ./plugin");
  });

  test.each([
    ["npm", "npm", "*"],
    ["pnpm", `node ${tools}/node_modules/pnpm/bin/pnpm.cjs`, "workspace:*"],
    ["Yarn 1", `node ${tools}/node_modules/yarn/bin/yarn.js`, "*"],
    ["Yarn 4", `node ${tools}/node_modules/berry/bin/yarn.js`, "workspace:*"],
  ])("of %s", async (_, manager, range) => {
    const plugin = `file:${tools}/vendor-plugin-1.0.0.tgz`;
    const repository = project({
      "package.json": json({
        private: true,
        workspaces: ["packages/*"],
        dependencies: { ms: "2.1.3" },
      }),
      "pnpm-workspace.yaml": "packages: [packages/*]",
      ".yarnrc.yml": `nodeLinker: node-modules\nenableImmutableInstalls: false\nnpmRegistryServer: ${registry()}`,
      "packages/core/package.json": json({ name: "@shop/core", version: "1.0.0" }),
      "packages/core/index.js": 'module.exports = "copy";',
      "packages/app/package.json": json({
        name: "app",
        version: "1.0.0",
        scripts: { test: "node test.js && plugin" },
        dependencies: { "@shop/core": range, "@vendor/plugin": plugin, ms: "2.0.0" },
      }),
      "packages/app/test.js": `console.log(require("@shop/core"), require("@vendor/plugin"),
        require("ms/package.json").version);`,
    });
    install(repository.cwd, `${manager} install`);
    repository.commit();
    writeFiles(repository.env.XDG_CONFIG_HOME!, {
      "inquest/config.yml": `sandbox: { read: [${tools}/node_modules] }`,
    });
    const command = `cd packages/app && ${manager} run test`;
    await expectCopyRuns(
      repository,
      ["packages/core/index.js"],
      command,
      /copy copy 2\.0\.0\ncopy\n/,
    );
  });

  function registry() {
    const url = new URL(install(tools, "npm config get registry").toString().trim());
    return `${url.href.replace(/\/$/, "")}\nunsafeHttpWhitelist: ["${url.hostname}"]`;
  }
});

test.each([
  ["in the working tree, with a src folder", "src/shop", ".venv"],
  ["that is active elsewhere, with a renamed folder", "code", undefined],
])("an editable install in a virtualenv %s", async (_, folder, inside) => {
  const repository = project({
    "api/pyproject.toml": `[project]\nname = "shop"\nversion = "1"\nscripts = { shop = "shop:main" }
      [tool.setuptools]\npackages = ["shop"]\npackage-dir = { "${inside ? "" : "shop"}" = "${inside ? "src" : folder}" }`,
    [`api/${folder}/__init__.py`]: 'def main():\n    import pip\n    print("copy")\n',
  });
  const venv = inside ?? join(scratchFolder(), "env");
  install(repository.cwd, `python3 -m venv ${venv} && ${venv}/bin/pip install -e api`);
  if (!inside) {
    Object.assign(repository.env, { VIRTUAL_ENV: venv, PATH: `${venv}/bin:${process.env.PATH}` });
  }
  const bin = inside ? `${venv}/bin/` : "";
  const command = `${bin}shop && ${bin}python -c "import shop; shop.main()"`;
  await expectCopyRuns(repository, [`api/${folder}/__init__.py`], command, /^copy\ncopy\n$/);
});

test("a Go module, with a build cache of the sandbox's own", async () => {
  const repository = project({
    "go.mod": "module example.com/shop\n\ngo 1.18\n",
    "main.go": `package main\nimport "github.com/google/uuid"\nfunc main() { println("copy", len(uuid.Nil)) }\n`,
  });
  install(repository.cwd, "go get github.com/google/uuid@v1.6.0");
  repository.commit();
  repository.env.GOMODCACHE = install(repository.cwd, "go env GOMODCACHE").toString().trim();
  await expectCopyRuns(repository, ["main.go"], "go run .", /^copy 16\n$/);
  expect(existsSync(join(repository.cwd, ".git/inquest/sandbox/go/README"))).toBe(true);
}, 300_000);

test("a Cargo package", async () => {
  const repository = project({
    "Cargo.toml":
      '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n[dependencies]\nitoa = "=1.0.9"\n',
    "src/main.rs": 'fn main() { println!("copy {}", itoa::Buffer::new().format(7)); }\n',
  });
  install(repository.cwd, "cargo fetch");
  repository.commit();
  if (process.env.CARGO_HOME) repository.env.CARGO_HOME = process.env.CARGO_HOME;
  await expectCopyRuns(repository, ["src/main.rs"], "cargo run -q", /^copy 7\n$/);
});
