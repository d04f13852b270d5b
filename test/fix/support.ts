// A small project with real bugs and its own tests, and a scripted model that knows their fixes.
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { claim, finderAnswer } from "../support/answers.js";
import { reviewIn } from "../support/inquest.js";
import { entriesOf, parseLog } from "../support/internals.js";
import { type Received, type Script, startModelServer } from "../support/model-server.js";
import { createRepository, type Files } from "../support/repository.js";

export const config = (commands: Record<string, unknown>) => ({
  ".inquest/config.yml": JSON.stringify({ commands }),
});
/** These tests must pass on a machine that has no sandbox. */
export const where = ({ cwd, env }) => ({ cwd, env, sandbox: false });
/** One process instead of two, for tests that are not about the runner. */
export const QUICK = { testFile: "sh {file}", check: "true" };
export const NO_CHECKS = { testFile: QUICK.testFile };

export const nodeTest = (body: string, imports = "") =>
  `import assert from "node:assert";\nimport test from "node:test";\n${imports}\ntest("holds", async () => { ${body} });\n`;

/** The module `src/<name>.js`, whose function should give 2. */
export const moduleOf = (name: string, value = 1) =>
  `export function ${name}() {\n  return ${value};\n}\n`;

export const bugIn = (name: string, fields = {}) =>
  claim({
    file: `src/${name}.js`,
    line: 2,
    quote: "return 1;",
    summary: `${name} gives 1 where 2 is due`,
    slug: `wrong-${name}`,
    ...fields,
  });

export const editOf = (name: string, replace = "return 2;", find = "return 1;") => ({
  file: `src/${name}.js`,
  find,
  replace,
});

export const nodeProof = (name: string) => ({
  file: `test/proofs/${name}.test.js`,
  content: nodeTest(
    `assert.equal(${name}(), 2);`,
    `import { ${name} } from "../../src/${name}.js";`,
  ),
});

export const quickProof = (name: string, first = "") => ({
  file: `test/proofs/${name}.sh`,
  content: `${first}\ngrep -q "return 2" src/${name}.js\n`,
});

export const fixOf = (name: string, fields = {}) => ({
  outcome: "edit",
  reason: "It gives 2 now",
  edits: [editOf(name)],
  proof: quickProof(name),
  ...fields,
});

/** Uncommitted work that adds a module with the bug for each name. */
export function project(
  names: string[],
  commands: Record<string, unknown> = QUICK,
  base: Files = {},
) {
  const repository = createRepository({
    "package.json": '{ "type": "module" }\n',
    ...config(commands),
    ...base,
  });
  repository.write(Object.fromEntries(names.map((name) => [`src/${name}.js`, moduleOf(name)])));
  return repository;
}

type Claims = Record<string, unknown>[];

export interface Cast {
  /** What the first review finds. */
  found: Claims;
  /** What the later reviews find, by their number from 1. */
  later?: (review: number, asked: Received) => Claims | undefined;
  /** By the name of the finding's module. `tries` counts from 1. */
  fixer?: (name: string, tries: number, asked: Received) => unknown;
  arbiter?: (asked: Received) => Record<string, unknown> | undefined;
  verifier?: Script;
}

export const rulings = (asked: Pick<Received, "candidates">, fields = {}) => ({
  rulings: asked.candidates.map(({ id }) => ({
    id,
    ruling: "fix",
    opinion: "Worth it",
    ...fields,
  })),
});

export function scriptOf(cast: Cast): Script {
  const tries = new Map<string, number>();
  let reviews = 0;
  return (asked) => {
    if (asked.role === "arbiter") return { ...rulings(asked), ...cast.arbiter?.(asked) };
    if (asked.role === "verifier") return cast.verifier?.(asked);
    if (asked.role === "finder") {
      const isLater = asked.brief.includes("settled findings");
      return finderAnswer(asked, isLater ? cast.later?.(++reviews, asked) : cast.found);
    }
    const name = /(\w+)\.\w+$/.exec(asked.candidates[0]!.file)![1]!;
    tries.set(name, (tries.get(name) ?? 0) + 1);
    return cast.fixer?.(name, tries.get(name)!, asked) ?? fixOf(name);
  };
}

export async function play(repository, options, cast: Cast) {
  const server = await startModelServer(scriptOf(cast));
  const again = (more) =>
    reviewIn(repository, { level: "low", sandbox: false, ...server.options, ...more });
  const asked = (role: string) => server.requests.filter((request) => request.role === role);
  return { report: await again(options), again, asked, server };
}

/** Each finding's outcome and its reason, by the name of its module. */
export const outcomes = ({ findings }) =>
  Object.fromEntries(
    findings.map(({ file, outcome, outcomeReason }) => [
      /(\w+)\.\w+$/.exec(file)![1],
      `${outcome}: ${outcomeReason}`,
    ]),
  );

/** The events that the memory log has for a file. */
export const logOf = (repository, path: string) =>
  entriesOf(parseLog(repository.read(".git/inquest/memory/log.jsonl")))
    .filter(({ file }) => file === path)
    .map(({ event }) => event);

/** Every file, link and folder of a working tree with its bytes and mode, and git's index. */
export function everyByte(root: string, folder = ""): Record<string, string> {
  const found = {};
  for (const name of readdirSync(join(root, folder))) {
    const path = folder ? `${folder}/${name}` : name;
    const stats = lstatSync(join(root, path));
    if (path === ".git") found["index"] = readFileSync(join(root, ".git/index"), "hex");
    else if (stats.isSymbolicLink()) found[path] = readlinkSync(join(root, path));
    else if (stats.isDirectory()) Object.assign(found, { [path]: "folder" }, everyByte(root, path));
    else found[path] = `${stats.mode.toString(8)} ${readFileSync(join(root, path), "latin1")}`;
  }
  return found;
}
