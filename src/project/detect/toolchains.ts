import type { Toolchain } from "./toolchain.js";

/** For the runners that take a test by its name, and not by its path. */
const TEST_NAME = '"$(basename {file} | cut -d. -f1)"';

const MAY_NAME_PYTEST =
  /^(?:pyproject\.toml|setup\.(?:cfg|py)|tox\.ini|Pipfile|requirements.*\.txt)$/;
const BELONGS_TO_PYTEST = /^(?:pytest\.ini|(?:tests?\/)?conftest\.py)$/;
const PYTHON_MANAGERS = [
  { lockfile: "uv.lock", pytest: "uv run pytest" },
  { lockfile: "poetry.lock", pytest: "poetry run pytest" },
  { lockfile: "pdm.lock", pytest: "pdm run pytest" },
  { lockfile: "Pipfile.lock", pytest: "pipenv run pytest" },
];

export const python: Toolchain = {
  sources: /\.py$/,
  async detect({ paths, has, read }) {
    const manifests = await Promise.all(
      paths.filter((path) => MAY_NAME_PYTEST.test(path)).map(read),
    );
    const usesPytest =
      paths.some((path) => BELONGS_TO_PYTEST.test(path)) ||
      manifests.some((text) => /\bpytest\b/.test(text));
    if (!usesPytest) return {};
    const manager = PYTHON_MANAGERS.find(({ lockfile }) => has(lockfile));
    const pytest = manager?.pytest ?? "python3 -m pytest";
    return { check: [pytest], testFile: `${pytest} {file}` };
  },
};

export const go: Toolchain = {
  sources: /\.go$/,
  detect({ has }) {
    if (!has("go.mod")) return {};
    // A test file does not compile without the rest of its package.
    return { check: ["go vet ./...", "go test ./..."], testFile: 'go test "./$(dirname {file})"' };
  },
};

export const cargo: Toolchain = {
  sources: /\.rs$/,
  detect({ has }) {
    if (!has("Cargo.toml")) return {};
    return {
      check: ["cargo test --workspace"],
      testFile: `cargo test --workspace --test ${TEST_NAME}`,
    };
  },
};

export const maven: Toolchain = {
  sources: /\.(?:java|kt)$/,
  async detect({ has, read }) {
    if (!has("pom.xml")) return {};
    const check = `${has("mvnw") ? "./mvnw" : "mvn"} -B test`;
    const hasModules = (await read("pom.xml")).includes("<modules>");
    const inOneModule = hasModules ? " -Dsurefire.failIfNoSpecifiedTests=false" : "";
    return { check: [check], testFile: `${check} -Dtest=${TEST_NAME}${inOneModule}` };
  },
};

export const gradle: Toolchain = {
  sources: /\.(?:java|kt)$/,
  detect({ paths, has }) {
    if (!paths.some((path) => /^(?:build|settings)\.gradle(?:\.kts)?$/.test(path))) return {};
    const program = has("gradlew") ? "./gradlew" : "gradle";
    // With several projects, --tests fails in each one that lacks the test.
    const projects = paths.filter((path) => /(?:^|\/)build\.gradle(?:\.kts)?$/.test(path));
    const testFile = projects.length === 1 ? `${program} test --tests ${TEST_NAME}` : undefined;
    return { check: [`${program} check`], testFile };
  },
};

export const composer: Toolchain = {
  sources: /\.php$/,
  async detect({ read }) {
    const manifest = await read("composer.json");
    const runner = ["pestphp/pest", "phpunit/phpunit"].find((name) =>
      manifest.includes(`"${name}"`),
    );
    if (!runner) return {};
    const program = `vendor/bin/${runner.split("/")[1]}`;
    return { check: [program], testFile: `${program} {file}` };
  },
};
