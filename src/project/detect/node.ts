import { parse } from "jsonc-parser";
import { z } from "zod";
import type { Survey, Toolchain } from "./toolchain.js";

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

/** Quickest first. */
const CHECK_SCRIPTS = ["typecheck", "type-check", "lint", "check", "test"];
/** A script that never ends, rewrites files, or is the placeholder of `npm init`. */
const IS_NO_CHECK = /--watch(?:All)?(?![=\w])|\bwatch\b(?!=)|--fix\b|--write\b|no test specified/;

/** To depend on one of these is to test with it. */
const FRAMEWORKS = [
  { program: "vitest", sign: /\bvitest\b/, rest: "run {file}" },
  { program: "jest", sign: /\bjest\b/, rest: "--runTestsByPath {file}" },
];
const RUNNERS = [
  ...FRAMEWORKS,
  { program: "node", sign: /\bnode\b.* --test(?!\S)/, rest: "--test {file}" },
  { program: "tsx", sign: /\btsx\b.* --test(?!\S)/, rest: "--test {file}" },
];
/** What a test script sets that one file needs as much as all of them. */
const VARIABLES = /(?<=^\s*(?:cross-env )?)(?:\w+=(?:"[^"]*"|'[^']*'|\S*) +)+/;
const LOADING_FLAGS =
  /(?<= )(?:(?:--config|-c|--import|--require|-r|--loader)[= ]\S+|--experimental-\w+-types)/g;

export const node: Toolchain = {
  sources: /\.[cm]?[jt]sx?$/,
  async detect(survey) {
    const { data: manifest } = manifestSchema.safeParse(parse(await survey.read("package.json")));
    if (!manifest) return {};
    const manager = managerOf(manifest, survey);
    return { check: checkOf(manifest, manager), testFile: testFileOf(manifest, manager) };
  },
};

/** The scripts in the text of a package.json. A text that is none has none. */
export function parsePackageScripts(text: string): Record<string, string> {
  return manifestSchema.safeParse(parse(text)).data?.scripts ?? {};
}

function managerOf({ packageManager }: Manifest, { has }: Survey): Manager {
  const declared = MANAGERS.find(({ name }) => packageManager.startsWith(`${name}@`));
  return declared ?? MANAGERS.find(({ lockfile }) => has(lockfile)) ?? NPM;
}

function checkOf({ scripts }: Manifest, manager: Manager): string[] | undefined {
  const usable = CHECK_SCRIPTS.filter((name) => scripts[name] && !IS_NO_CHECK.test(scripts[name]));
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
