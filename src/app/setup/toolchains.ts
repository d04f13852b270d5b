// The toolchains that `inquest init` knows, and the commands that each gives one folder's project.
import { posix } from "node:path";
import { parse } from "jsonc-parser";
import { z } from "zod";
import { isTestPath } from "../../core/path-kinds.js";

export interface FolderCommands {
  check?: string[];
  testFile?: string;
}

/** One folder of the repository, as a toolchain sees it. Paths are relative to that folder. */
export interface ProjectFiles {
  /** The folder itself, from the repository's root. */
  directory: string;
  paths: readonly string[];
  has(this: void, path: string): boolean;
  /** Returns an empty string if the file is missing. */
  read(this: void, path: string): Promise<string>;
  /** The path to a file in this folder or the nearest one above it. It may be an ignored file. */
  findUp(this: void, path: string): string | undefined;
}

export interface Toolchain {
  /** Those of its source files. The toolchain with the most is a folder's main one. */
  extensions: string[];
  /** Matches the name of a file that makes its folder a project. */
  manifest: RegExp;
  /** Leaves out any command that it is not sure of. */
  detect(project: ProjectFiles): FolderCommands | Promise<FolderCommands>;
  /** Whether a project needs its own commands although it lies inside another one of this kind. */
  isSeparate?(project: ProjectFiles, outer: ProjectFiles): boolean | Promise<boolean>;
}

const table = z.record(z.string(), z.string().catch("")).catch({});
const manifestSchema = z.object({
  scripts: table,
  dependencies: table,
  devDependencies: table,
  packageManager: z.string().catch(""),
});
type Manifest = z.output<typeof manifestSchema>;

const NPM = { name: "npm", lockfiles: ["package-lock.json"], exec: "npx", test: "npm test" };
// `bun test` is Bun's own runner, and not the script of that name.
const BUN = {
  name: "bun",
  lockfiles: ["bun.lock", "bun.lockb"],
  exec: "bunx",
  test: "bun run test",
};
const MANAGERS = [
  { name: "pnpm", lockfiles: ["pnpm-lock.yaml"], exec: "pnpm exec", test: "pnpm test" },
  { name: "yarn", lockfiles: ["yarn.lock"], exec: "yarn", test: "yarn test" },
  BUN,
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
// Without `./`, Bun reads the path as a filter on the names of test files.
const BUN_RUNNER = { program: "bun", sign: /\bbun test(?!\S)/, rest: "test ./{file}" };
const RUNNERS = [
  BUN_RUNNER,
  ...FRAMEWORKS,
  { program: "node", sign: /\bnode\b.* --test(?!\S)/, rest: "--test {file}" },
  { program: "tsx", sign: /\btsx\b.* --test(?!\S)/, rest: "--test {file}" },
];
/** A test script's variables and loader flags, which a single test file needs too. */
const VARIABLES = /(?<=^\s*(?:cross-env )?)(?:\w+=(?:"[^"]*"|'[^']*'|\S*) +)+/;
const LOADING_FLAGS =
  /(?<= )(?:(?:--config|-c|--import|--require|-r|--loader)[= ]\S+|--experimental-\w+-types)/g;

const nodeToolchain: Toolchain = {
  extensions: ["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"],
  manifest: /^package\.json$/,
  async detect(project) {
    const manifest = await readManifest(project);
    if (!manifest) return {};
    const manager = managerOf(manifest, project);
    const usesBunsRunner =
      manager === BUN && !manifest.scripts.test && project.paths.some(isTestPath);
    const fallback = usesBunsRunner ? `bun ${BUN_RUNNER.rest}` : undefined;
    return {
      check: checkOf(manifest, manager),
      testFile: testFileOf(manifest, manager) ?? fallback,
    };
  },
  // A package with no test script is tested from its workspace's root, with the config there.
  isSeparate: async (project) => (await readManifest(project))?.scripts.test !== undefined,
};

async function readManifest({ read }: ProjectFiles): Promise<Manifest | undefined> {
  return manifestSchema.safeParse(parse(await read("package.json"))).data;
}

function managerOf({ packageManager }: Manifest, { has, findUp }: ProjectFiles): Manager {
  const declared = MANAGERS.find(({ name }) => packageManager.startsWith(`${name}@`));
  const own = MANAGERS.find(({ lockfiles }) => lockfiles.some(has));
  return declared ?? own ?? MANAGERS.find(({ lockfiles }) => lockfiles.some(findUp)) ?? NPM;
}

function checkOf({ scripts }: Manifest, manager: Manager): string[] | undefined {
  const usable = CHECK_SCRIPTS.filter(
    (name) => scripts[name] && !UNUSABLE_SCRIPT.test(scripts[name]),
  );
  const isRunByAnother = (name: string): boolean =>
    usable.some((other) => other !== name && scriptsRunBy(scripts[other]).includes(name));
  const commands = usable
    .filter((name) => !isRunByAnother(name))
    .map((name) => (name === "test" ? manager.test : `${manager.name} run ${name}`));
  return commands.length > 0 ? commands : undefined;
}

function scriptsRunBy(script = ""): string[] {
  return script.match(/(?<=\b(?:npm|pnpm|yarn|bun) (?:run )?)[\w:-]+/g) ?? [];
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
  const program = ["node", "bun"].includes(runner.program)
    ? runner.program
    : `${manager.exec} ${runner.program}`;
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

const VIRTUAL_ENVIRONMENTS = [".venv", "venv"];

const pythonToolchain: Toolchain = {
  extensions: ["py"],
  manifest:
    /^(?:pyproject\.toml|setup\.(?:cfg|py)|(?:tox|pytest)\.ini|Pipfile|requirements.*\.txt)$/,
  async detect({ paths, read, findUp }) {
    const inEnvironment = (program: string): string | undefined =>
      nearest(VIRTUAL_ENVIRONMENTS.map((name) => findUp(`${name}/bin/${program}`)));
    const manifests = await Promise.all(
      paths.filter((path) => MAY_NAME_PYTEST.test(path)).map(read),
    );
    const usesPytest =
      (inEnvironment("pytest") !== undefined &&
        paths.some((path) => path.endsWith(".py") && isTestPath(path))) ||
      paths.some((path) => BELONGS_TO_PYTEST.test(path)) ||
      manifests.some((text) => /\bpytest\b/.test(text));
    if (!usesPytest) return {};
    // The environment's own Python needs no network, whereas a manager may try to sync first.
    const python = inEnvironment("python");
    const found = nearest([python, ...PYTHON_MANAGERS.map(({ lockfile }) => findUp(lockfile))]);
    const manager = PYTHON_MANAGERS.find(({ lockfile }) => found?.endsWith(lockfile));
    const pytest = manager?.pytest ?? `${python ?? "python3"} -m pytest`;
    return { check: [pytest], testFile: `${pytest} {file}` };
  },
  // A list of requirements alone is often that of the outer project's docs or tests.
  isSeparate: ({ has }) => ["pyproject.toml", "setup.py", "pytest.ini"].some(has),
};

/** The result of `findUp` that is the fewest folders up. The first one wins a tie. */
function nearest(paths: (string | undefined)[]): string | undefined {
  const distance = (path: string): number => path.split("../").length;
  return paths.filter((path) => path !== undefined).sort((a, b) => distance(a) - distance(b))[0];
}

const goToolchain: Toolchain = {
  extensions: ["go"],
  manifest: /^go\.mod$/,
  async detect(project) {
    if (!project.has("go.mod")) return {};
    const go = (await isLeftOutOfWorkspace(project)) ? "GOWORK=off go" : "go";
    // A test file does not compile without the rest of its package.
    return {
      check: [`${go} vet ./...`, `${go} test ./...`],
      testFile: `${go} test "./$(dirname {file})"`,
    };
  },
  // `./...` stops at the edge of a module.
  isSeparate: () => true,
};

/** Go refuses to run in a module that lies under a `go.work` which does not list it. */
async function isLeftOutOfWorkspace({ directory, findUp, read }: ProjectFiles): Promise<boolean> {
  const workspace = findUp("go.work");
  if (!workspace) return false;
  const words = (await read(workspace)).replace(/\/\/.*/g, "").split(/[\s"()]+/);
  const own = posix.resolve("/", directory);
  return !words.some((word) => word && posix.resolve(own, posix.dirname(workspace), word) === own);
}

const cargoToolchain: Toolchain = {
  extensions: ["rs"],
  manifest: /^Cargo\.toml$/,
  detect({ has }) {
    if (!has("Cargo.toml")) return {};
    return {
      check: ["cargo test --workspace"],
      testFile: `cargo test --workspace --test ${TEST_NAME}`,
    };
  },
  async isSeparate(project, outer) {
    const isWorkspace = async ({ read }: ProjectFiles): Promise<boolean> =>
      /^\[workspace\b/m.test(await read("Cargo.toml"));
    return (await isWorkspace(project)) || !(await isWorkspace(outer));
  },
};

const mavenToolchain: Toolchain = {
  extensions: ["java", "kt"],
  manifest: /^pom\.xml$/,
  async detect({ has, read }) {
    if (!has("pom.xml")) return {};
    const check = `${has("mvnw") ? "./mvnw" : "mvn"} -B test`;
    const hasModules = (await read("pom.xml")).includes("<modules>");
    const inOneModule = hasModules ? " -Dsurefire.failIfNoSpecifiedTests=false" : "";
    return { check: [check], testFile: `${check} -Dtest=${TEST_NAME}${inOneModule}` };
  },
};

const GRADLE_FILE = /^(?:build|settings)\.gradle(?:\.kts)?$/;

const gradleToolchain: Toolchain = {
  extensions: ["java", "kt"],
  manifest: GRADLE_FILE,
  detect({ paths, has }) {
    if (!paths.some((path) => GRADLE_FILE.test(path))) return {};
    const program = has("gradlew") ? "./gradlew" : "gradle";
    // With several projects, --tests fails in each one that lacks the test.
    const projects = paths.filter((path) => /(?:^|\/)build\.gradle(?:\.kts)?$/.test(path));
    const testFile = projects.length === 1 ? `${program} test --tests ${TEST_NAME}` : undefined;
    return { check: [`${program} check`], testFile };
  },
};

const composerToolchain: Toolchain = {
  extensions: ["php"],
  manifest: /^composer\.json$/,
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

export const TOOLCHAINS: Toolchain[] = [
  nodeToolchain,
  pythonToolchain,
  goToolchain,
  cargoToolchain,
  mavenToolchain,
  gradleToolchain,
  composerToolchain,
];
