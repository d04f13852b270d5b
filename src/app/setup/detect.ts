// Detects a project's check and test commands from its manifests, for `inquest init`.
import { parse } from "jsonc-parser";
import { z } from "zod";
import type { FileSource } from "../../core/change.js";

export interface DetectedCommands {
  check?: string[];
  testFile?: string;
}

/** The repository's files, as a toolchain sees them. Paths are relative to the root. */
interface ProjectFiles {
  paths: readonly string[];
  has(this: void, path: string): boolean;
  /** Returns an empty string if the file is missing. */
  read(this: void, path: string): Promise<string>;
}

interface Toolchain {
  /** Matches its source files. The toolchain with the most is the project's main one. */
  sources: RegExp;
  /** Leaves out any command that it is not sure of. */
  detect(project: ProjectFiles): DetectedCommands | Promise<DetectedCommands>;
}

const table = z.record(z.string(), z.string().catch("")).catch({});
const manifestSchema = z.object({
  scripts: table,
  dependencies: table,
  devDependencies: table,
  packageManager: z.string().catch(""),
});
type Manifest = z.output<typeof manifestSchema>;

const NPM = { name: "npm", lockfile: "package-lock.json", exec: "npx" };
const MANAGERS = [
  { name: "pnpm", lockfile: "pnpm-lock.yaml", exec: "pnpm exec" },
  { name: "yarn", lockfile: "yarn.lock", exec: "yarn" },
  NPM,
];
type Manager = typeof NPM;

/** The scripts that count as checks, with the quickest first. */
const CHECK_SCRIPTS = ["typecheck", "type-check", "lint", "check", "test"];
/** Matches a script that never ends, rewrites files, or is the placeholder from `npm init`. */
const UNUSABLE_SCRIPT =
  /--watch(?:All)?(?![=\w])|\bwatch\b(?!=)|--fix\b|--write\b|no test specified/;

/** A dependency on one of these is enough to assume that it runs the project's tests. */
const FRAMEWORKS = [
  { program: "vitest", sign: /\bvitest\b/, rest: "run {file}" },
  { program: "jest", sign: /\bjest\b/, rest: "--runTestsByPath {file}" },
];
const RUNNERS = [
  ...FRAMEWORKS,
  { program: "node", sign: /\bnode\b.* --test(?!\S)/, rest: "--test {file}" },
  { program: "tsx", sign: /\btsx\b.* --test(?!\S)/, rest: "--test {file}" },
];
/** A test script's variables and loader flags, which a single test file needs too. */
const VARIABLES = /(?<=^\s*(?:cross-env )?)(?:\w+=(?:"[^"]*"|'[^']*'|\S*) +)+/;
const LOADING_FLAGS =
  /(?<= )(?:(?:--config|-c|--import|--require|-r|--loader)[= ]\S+|--experimental-\w+-types)/g;

const nodeToolchain: Toolchain = {
  sources: /\.[cm]?[jt]sx?$/,
  async detect(project) {
    const { data: manifest } = manifestSchema.safeParse(parse(await project.read("package.json")));
    if (!manifest) return {};
    const manager = managerOf(manifest, project);
    return { check: checkOf(manifest, manager), testFile: testFileOf(manifest, manager) };
  },
};

function managerOf({ packageManager }: Manifest, { has }: ProjectFiles): Manager {
  const declared = MANAGERS.find(({ name }) => packageManager.startsWith(`${name}@`));
  return declared ?? MANAGERS.find(({ lockfile }) => has(lockfile)) ?? NPM;
}

function checkOf({ scripts }: Manifest, manager: Manager): string[] | undefined {
  const usable = CHECK_SCRIPTS.filter(
    (name) => scripts[name] && !UNUSABLE_SCRIPT.test(scripts[name]),
  );
  const isRunByAnother = (name: string): boolean =>
    usable.some((other) => other !== name && scriptsRunBy(scripts[other]).includes(name));
  const commands = usable
    .filter((name) => !isRunByAnother(name))
    .map((name) => (name === "test" ? `${manager.name} test` : `${manager.name} run ${name}`));
  return commands.length > 0 ? commands : undefined;
}

function scriptsRunBy(script = ""): string[] {
  return script.match(/(?<=\b(?:npm|pnpm|yarn) (?:run )?)[\w:-]+/g) ?? [];
}

function testFileOf(manifest: Manifest, manager: Manager): string | undefined {
  const { scripts, dependencies, devDependencies } = manifest;
  const steps = ["test", ...scriptsRunBy(scripts.test)].flatMap(
    (name) => scripts[name]?.split(/&&|\|\||;/) ?? [],
  );
  const runner =
    RUNNERS.find(({ sign }) => steps.some((step) => sign.test(step))) ??
    FRAMEWORKS.find(({ program }) => program in { ...dependencies, ...devDependencies });
  if (!runner) return undefined;

  const step = steps.find((each) => runner.sign.test(each)) ?? "";
  const program = runner.program === "node" ? "node" : `${manager.exec} ${runner.program}`;
  const flags = step.slice(step.indexOf(runner.program)).match(LOADING_FLAGS) ?? [];
  return `${VARIABLES.exec(step)?.[0] ?? ""}${[program, ...flags, runner.rest].join(" ")}`;
}

/** A shell expression for the runners that select a test by name instead of by path. */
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

const pythonToolchain: Toolchain = {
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

const goToolchain: Toolchain = {
  sources: /\.go$/,
  detect({ has }) {
    if (!has("go.mod")) return {};
    // A test file does not compile without the rest of its package.
    return { check: ["go vet ./...", "go test ./..."], testFile: 'go test "./$(dirname {file})"' };
  },
};

const cargoToolchain: Toolchain = {
  sources: /\.rs$/,
  detect({ has }) {
    if (!has("Cargo.toml")) return {};
    return {
      check: ["cargo test --workspace"],
      testFile: `cargo test --workspace --test ${TEST_NAME}`,
    };
  },
};

const mavenToolchain: Toolchain = {
  sources: /\.(?:java|kt)$/,
  async detect({ has, read }) {
    if (!has("pom.xml")) return {};
    const check = `${has("mvnw") ? "./mvnw" : "mvn"} -B test`;
    const hasModules = (await read("pom.xml")).includes("<modules>");
    const inOneModule = hasModules ? " -Dsurefire.failIfNoSpecifiedTests=false" : "";
    return { check: [check], testFile: `${check} -Dtest=${TEST_NAME}${inOneModule}` };
  },
};

const gradleToolchain: Toolchain = {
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

const composerToolchain: Toolchain = {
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

const TOOLCHAINS: Toolchain[] = [
  nodeToolchain,
  pythonToolchain,
  goToolchain,
  cargoToolchain,
  mavenToolchain,
  gradleToolchain,
  composerToolchain,
];

/** Reads the manifests at the repository's root, and runs nothing. */
export async function detectCommands(files: FileSource): Promise<DetectedCommands> {
  const paths = await files.list();
  const project: ProjectFiles = {
    paths,
    has: (path) => paths.includes(path),
    read: async (path) => (await files.read([path])).get(path) ?? "",
  };
  const size = ({ sources }: Toolchain): number =>
    paths.filter((path) => sources.test(path)).length;
  const mainFirst = TOOLCHAINS.toSorted((a, b) => size(b) - size(a));
  const detected = await Promise.all(mainFirst.map(async (each) => each.detect(project)));
  const inUse = detected.filter(({ check, testFile }) => check ?? testFile);
  const checks = inUse.flatMap(({ check }) => check ?? []);
  return {
    check: checks.length > 0 ? checks : undefined,
    testFile: inUse[0]?.testFile,
  };
}
