import { execFileSync } from "node:child_process";
import { chmodSync, existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { inquest, reviewIn } from "../../support/inquest.js";
import { renderText } from "../../support/internals.js";
import { createRepository, scratchFolder, writeFiles } from "../../support/repository.js";

const WITHOUT_RUBY = `
const Module = require("node:module");
const resolve = Module._resolveFilename;
Module._resolveFilename = (name, ...rest) =>
  resolve.call(Module, name === "@ast-grep/lang-ruby" ? "not-installed" : name, ...rest);
`;

test("the report names a grammar that is not installed, and a file that is not parsed", async () => {
  const table = `export const table = [\n${`  "${"a row ".repeat(15)}",\n`.repeat(11_000)}];\n`;
  const repository = createRepository({
    "till.rb": "def pay_up(sum)\n  1\nend\n",
    "table.ts": table,
  });
  repository.write({
    "till.rb": "def pay_up(sum)\n  2\nend\n",
    "table.ts": `${table}export const size = 1;\n`,
  });
  const folder = scratchFolder();
  writeFiles(folder, { "hide.cjs": WITHOUT_RUBY });
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(join(folder, "hide.cjs"))}` };

  const report = (await inquest(repository, ["--format", "json"], { env })).json();
  const { map } = report;
  expect(renderText(report, {})).toMatch(
    /Syntax +not parsed, only read as text: till.rb, table.ts/,
  );
  expect(map.notes).toEqual([
    expect.stringMatching(/^Too large to parse.* table\.ts\.$/),
    expect.stringMatching(/^No grammar for Ruby.* till\.rb\. Install @ast-grep\/lang-ruby/),
  ]);
  expect(map.symbols.items).toMatchObject([{ name: "pay_up", change: "changed" }]);
});

test("a git without Perl's expressions gives the same map", async () => {
  const names = ["pay", "payUp", "$pay", "größe"];
  const till = (value: number) =>
    names.map((name) => `export function ${name}() { return ${value}; }\n`).join("");
  const users = names.map((name, at) => [`use${at}.ts`, `import { ${name} } from "./till";\n`]);
  const repository = createRepository({ "till.ts": till(1), ...Object.fromEntries(users) });
  repository.write({ "till.ts": till(2) });

  const bin = scratchFolder();
  const git = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
  const script = `#!/bin/sh\ncase " $* " in *" -P "*) : > "$0.refused"; exit 128;; esac\nexec "${git}" "$@"\n`;
  writeFiles(bin, { git: script });
  chmodSync(join(bin, "git"), 0o755);

  const { map } = await reviewIn(repository);
  const plain = await reviewIn(repository, { env: { PATH: bin + delimiter + process.env.PATH } });
  expect(map.symbols.items.map(({ callers }) => callers.items.map(({ file }) => file))).toEqual(
    users.map(([file]) => [file]),
  );
  expect(existsSync(join(bin, "git.refused"))).toBe(true);
  expect(plain.map).toEqual(map);
});

test("the report names the extended types that were too many to follow", async () => {
  const types = (more: string) =>
    Array.from({ length: 21 }, (_, at) => `export enum State${at} { Open, Paid${more} }\n`).join(
      "",
    );
  const repository = createRepository({ "states.ts": types("") });
  repository.write({ "states.ts": types(", Void") });

  const { map } = await reviewIn(repository);
  expect(map.notes).toEqual([expect.stringMatching(/not checked, for State20\.$/)]);
});
