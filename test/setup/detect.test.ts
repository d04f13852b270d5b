import { expect, test } from "vitest";
import { parse } from "yaml";
import { configText, detectCommands } from "../support/internals.js";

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
  ["mostly Python", { ...npm({ test: "vitest" }), "pytest.ini": "", "a.py": "", "b.py": "", "a.js": "" }, "python3 -m pytest && npm test", "python3 -m pytest {file}"],
];

test.each(PROJECTS)("detects and writes the commands of %s", async (...row) => {
  const [, files, checks, testFile] = row;
  const check = checks?.split(" && ");
  const commands = await detectCommands({
    list: async () => Object.keys(files),
    read: async () => new Map(Object.entries(files)),
  });
  expect(commands).toEqual({ check, testFile });
  expect(parse(configText(commands)).commands ?? {}).toEqual({ check, testFile });
});
