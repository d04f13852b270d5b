// What the scratch copy and the sandbox add to a test, in a repository of 10,000 files.

import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { atMost, medians } from "./support/figures.js";
import { runProgram } from "./support/program.js";
import { withClearedEnvironment, withFolder } from "./support/scratch.js";

const FILES = 10_000;
const PACKAGES = 500;
const ONCE = new URL("sandbox-once.js", import.meta.url).pathname;

export function benchSandbox({ runs = 5 }) {
  return withFolder((cwd) =>
    withClearedEnvironment(async (env) => {
      createRepository(cwd, env);
      const trial = async () =>
        JSON.parse((await runProgram(process.execPath, [ONCE], { cwd, env })).stdout);
      const rows = await medians(runs, { [`${FILES} files`]: trial });
      console.table(rows);
      const [{ firstMs, furtherMs }] = Object.values(rows);
      return [
        atMost("seconds added to the first test", firstMs / 1000, 2),
        atMost("seconds added to each further test", furtherMs / 1000, 0.7),
      ];
    }),
  );
}

/** Two commits that differ in 20 files of about 2 kB, and an ignored `node_modules`. */
function createRepository(cwd, env) {
  const write = (path, text) => {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  };
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=Bench", "-c", "user.email=b@example.com", ...args], {
      cwd,
      env,
    });
  const commit = (count, version) => {
    for (let index = 0; index < count; index += 1) {
      const line = `export const value${index} = ${version};\n`;
      write(`src/part${index % 500}/file${index}.js`, line.repeat(70));
    }
    git("add", "-A");
    git("-c", "gc.auto=0", "commit", "-qm", `Version ${version}`);
  };
  git("init", "-q");
  write(".gitignore", "node_modules\n");
  for (let index = 0; index < PACKAGES; index += 1) {
    write(`node_modules/package${index}/package.json`, "{}");
  }
  commit(FILES, 1);
  commit(20, 2);
  // A clone keeps its objects in a pack.
  git("repack", "-adq");
}
