import { expect, test } from "vitest";
import { parse } from "yaml";
import { inquest } from "../support/inquest.js";
import { configText, detectCommands } from "../support/internals.js";
import { createRepository } from "../support/repository.js";

type Files = Record<string, string>;

const npm = (scripts: Files, rest = {}) => ({
  "package.json": JSON.stringify({ scripts, ...rest }),
});
const NAME = '"$(basename {file} | cut -d. -f1)"';

// biome-ignore format: a row for each project
const PROJECTS: [string, Files, string?, string?][] = [
  ["nothing", { "notes.txt": "" }],
  ["a manifest that is no JSON", { "package.json": "[" }],
  ["npm's placeholder", npm({ test: 'echo "Error: no test specified" && exit 1' })],
  ["an unknown runner", npm({ test: "ava" }), "npm test"],
  ["node", npm({ test: "node --test test/" }), "npm test", "node --test {file}"],
  ["node with a loader", npm({ test: "TZ=UTC node --import tsx --test 'test/*.ts'" }), "npm test", "TZ=UTC node --import tsx --test {file}"],
  ["tsx", npm({ test: "tsx --test" }), "npm test", "npx tsx --test {file}"],
  ["pnpm", { ...npm({ lint: "eslint .", test: "vitest -c unit.ts" }), "pnpm-lock.yaml": "" }, "pnpm run lint && pnpm test", "pnpm exec vitest -c unit.ts run {file}"],
  ["yarn", npm({ test: "jest --watchAll=false" }, { packageManager: "yarn@4.1.0" }), "yarn test", "yarn jest --runTestsByPath {file}"],
  ["scripts that watch or rewrite", npm({ lint: "eslint --fix .", test: "jest --watch" }), undefined, "npx jest --runTestsByPath {file}"],
  ["scripts that run each other", npm({ lint: "eslint .", unit: "vitest run", test: "npm run lint && npm run unit" }), "npm test", "npx vitest run {file}"],
  ["a runner with no script", npm({}, { devDependencies: { vitest: "4" } }), undefined, "npx vitest run {file}"],
  ["pytest", { "tests/conftest.py": "" }, "python3 -m pytest", "python3 -m pytest {file}"],
  ["uv", { "pyproject.toml": 'dev = ["pytest"]', "uv.lock": "" }, "uv run pytest", "uv run pytest {file}"],
  ["Python without pytest", { "pyproject.toml": "", "a.py": "" }],
  ["Go", { "go.mod": "" }, "go vet ./... && go test ./...", 'go test "./$(dirname {file})"'],
  ["Cargo", { "Cargo.toml": "" }, "cargo test --workspace", `cargo test --workspace --test ${NAME}`],
  ["Maven", { "pom.xml": "", mvnw: "" }, "./mvnw -B test", `./mvnw -B test -Dtest=${NAME}`],
  ["Maven modules", { "pom.xml": "<modules>" }, "mvn -B test", `mvn -B test -Dtest=${NAME} -Dsurefire.failIfNoSpecifiedTests=false`],
  ["Gradle", { "build.gradle.kts": "", gradlew: "" }, "./gradlew check", `./gradlew test --tests ${NAME}`],
  ["Gradle projects", { "settings.gradle": "", "a/build.gradle": "", "b/build.gradle": "" }, "gradle check"],
  ["Composer", { "composer.json": '{"require-dev": {"phpunit/phpunit": "11"}}' }, "vendor/bin/phpunit", "vendor/bin/phpunit {file}"],
  ["Bun", { ...npm({ test: "bun test" }), "bun.lock": "" }, "bun run test", "bun test ./{file}"],
  ["Bun with vitest", { ...npm({ test: "vitest" }), "bun.lockb": "" }, "bun run test", "bunx vitest run {file}"],
  ["Bun with no script", { ...npm({}), "bun.lock": "", "a.test.ts": "" }, undefined, "bun test ./{file}"],
  ["Bun with a script that runs another", { ...npm({ test: "bun test:unit", "test:unit": "vitest" }), "bun.lock": "" }, "bun run test", "bunx vitest run {file}"],
  ["a .venv beside tests in another language", { ".venv/bin/pytest": "", "a.test.js": "" }],
  ["a .venv", { "pyproject.toml": "pytest", "uv.lock": "", ".venv/bin/python": "" }, ".venv/bin/python -m pytest", ".venv/bin/python -m pytest {file}"],
  ["mostly Python", { ...npm({ test: "vitest" }), "pytest.ini": "", "a.py": "", "b.py": "", "a.js": "" }, "python3 -m pytest && npm test", "python3 -m pytest {file}"],
];

test.each(PROJECTS)("detects and writes the commands of %s", async (...row) => {
  const [, files, checks, testFile] = row;
  const commands = await detectCommands(
    { list: async () => Object.keys(files), read: async () => new Map(Object.entries(files)) },
    (path) => path in files,
  );
  expect([commands.check, commands.testFile]).toEqual([checks?.split(" && "), testFile]);
  expect(parse(configText(commands)).commands ?? {}).toEqual(commands);
});

test("gives each project of a monorepo its own commands, the inner ones first", async () => {
  const manifest = (scripts: Files, rest = {}) => npm(scripts, rest)["package.json"];
  const repository = createRepository({
    ".gitignore": ".venv\n",
    "package.json": manifest({ test: "vitest" }),
    "pnpm-lock.yaml": "",
    "pytest.ini": "",
    "a.ts": "",
    "packages/plain/package.json": manifest({}, { devDependencies: { vitest: "4" } }),
    "packages/web/package.json": manifest({ test: "jest" }),
    "packages/web/fixtures/app/package.json": manifest({ test: "jest" }),
    "api/pyproject.toml": "pytest",
    "jobs/pyproject.toml": "pytest",
    "jobs/uv.lock": "",
    "api/docs/requirements.txt": "pytest",
    "go/go.work": "use (\n\t.\n\t// ./tool\n)\n",
    "go/go.mod": "",
    "go/tool/go.mod": "",
    "rust/Cargo.toml": "[workspace]",
    "rust/member/Cargo.toml": "",
  });
  repository.write({ "api/.venv/bin/python": "", ".venv/bin/python": "" });
  expect((await inquest(repository, ["init"])).stdout).toContain("commands.packages: go/tool/**");
  const { packages } = parse(repository.read(".inquest/config.yml")).commands;
  expect(packages.map(({ paths, directory, testFile }) => [...paths, directory, testFile])).toEqual(
    [
      ["go/tool/**", "go/tool", 'GOWORK=off go test "./$(dirname {file})"'],
      ["packages/web/**", "packages/web", "pnpm exec jest --runTestsByPath {file}"],
      ["api/**", "api", ".venv/bin/python -m pytest {file}"],
      ["go/**", "go", 'go test "./$(dirname {file})"'],
      ["jobs/**", "jobs", "uv run pytest {file}"],
      ["rust/**", "rust", `cargo test --workspace --test ${NAME}`],
      ["**/*.py", undefined, ".venv/bin/python -m pytest {file}"],
    ],
  );
  expect((await inquest(repository, ["files"])).code).toBe(0);
});
