import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { FORGES, setScene } from "../pull-requests/scene.js";
import { chatReply, startModelServer, toolCall } from "../support/model-server.js";
import { scratchFolder, writeFiles } from "../support/repository.js";
import { cartRepository, longFile, reviewAfresh } from "./fixture.js";

const TOKEN = ["ghp", "wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx"].join("_");

/** A tool, its input, and what the model is told. */
const CALLS: [string, object, string | RegExp][] = [
  ["read", { path: "./cart.js", start: 2, end: "2" }, "2   let sum = 0;\n(The file has 5 lines.)"],
  ["read", { path: "cart.js", side: "old", start: null }, /3 +for \(const item of items\)/],
  ["read", { path: "src/café/文件.go" }, "1 package café"],
  ["read", { path: "-rf.ts" }, "1 dash"],
  ["read", { path: "app/[id]/p.ts" }, "1 page by id"],
  ["read", { path: "rates.js" }, /\(No room for \d+ more lines\.\)$/],
  ["read", { path: "client.js" }, /^1 const token = /],
  ["read", { path: ".env" }, /^No readable file/],
  ["read", { path: "../outside" }, /^No readable file/],
  ["read", { file: "cart.js" }, /^The call failed.*path/s],
  ["read", { symbol: "total" }, /^cart\.js:1-5 total\n1 export function total[^]*\n5 }$/],
  ["read", { symbol: "Till::open" }, "till.go:3-3 Till.open\n3 func (t *Till) open() {}"],
  ["read", { symbol: "shut" }, /^till\.rs:1-1 shut\n/],
  ["read", { symbol: "nowhere" }, /^Found no declaration/],
  ["read", { path: "cart.js", side: "patch" }, /\n3- +for \(const item of items\).*\n3\+ /],
  ["read", { path: ".env", side: "patch" }, "No readable patch of .env."],
  ["read", { package: "pad" }, "index.js"],
  ["read", { package: "pad", path: "index.js" }, /^1 const token = "\[secret masked]";\n2 func/],
  ["read", { package: "pad", symbol: "pad" }, "index.js:2-2 pad\n2 function pad() {}"],
  ["read", { package: "pad", path: "../../.env" }, /^No readable file/],
  ["read", { package: "pad", path: "link.js" }, /^No readable file/],
  ["read", { package: "../src" }, /No dependency named/],
  ["read", { package: "linked" }, /No dependency named/],
  ["read", { package: "six", symbol: "u" }, "six.py:1-1 u\n1 def u(): pass"],
  ["read", { package: "a.dev/Big/sub", symbol: "Do" }, "do.go:2-2 Do\n2 func Do() {}"],
  ["read", { package: "tiny_crate", path: "src/lib.rs" }, "1 fn two() {}"],
  ["search", { package: "pad", pattern: "pad(" }, "index.js:2: function pad() {}"],
  ["search", { package: "pad", pattern: TOKEN.slice(0, 12) }, "Nothing found."],
  ["search", { package: "pad", pattern: "p.d", regex: true }, /plain text only/],
  ["search", { pattern: "sum = 0", context: 1 }, /^cart\.js\n1  export.*\n2: +let sum = 0;\n3 .*$/],
  ["search", { pattern: "page", path: "app/[id]/p.ts" }, "app/[id]/p.ts:1: page by id"],
  ["search", { pattern: "pa.e by i$", regex: true, path: "." }, "app/i/p.ts:1: page by i"],
  ["search", { pattern: "lookUp(" }, /rates\.js:60: .*\n\(There are more/],
  ["search", { pattern: "token =" }, /^client\.js:1: /],
  ["search", { pattern: "hunter2" }, "Nothing found."],
  ["list", { path: "app/" }, "app/[id]/\napp/i/"],
  ["list", { path: "app/[id]" }, "app/[id]/p.ts"],
  ["list", { path: "src/**/*.go" }, "src/café/文件.go"],
  ["history", { path: "cart.js" }, /^[\da-f]{10} \d{4}-\d\d-\d\d Change$/],
  ["write", { path: "cart.js" }, "There is no tool named write."],
];
const CALLS_A_ROUND = 10;

const resultsIn = ({ body }) => body.messages.filter(({ role }) => role === "tool");

test("the tools read the frozen, masked trees", async () => {
  const repository = cartRepository({
    "src/café/文件.go": "package café\n",
    "-rf.ts": "dash\n",
    "app/[id]/p.ts": "page by id\n",
    "app/i/p.ts": "page by i\n",
    "rates.js": longFile(1000),
    "client.js": `const token = "${TOKEN}";\n`,
    ".env": "PASSWORD=hunter2\n",
    "a.js": 'import { total } from "./cart.js";\nawait total([]);\n'.repeat(120),
    "till.go": "package till\n\nfunc (t *Till) open() {}\n",
    "till.rs": "pub(crate) fn shut(t: Till) { t.shut() }\n",
    ".gitignore": "node_modules\n.venv\ncache\n",
    "go.mod": "module root\n\nrequire a.dev/Big v1.0.0\n",
    "cache/a.dev/!big@v1.0.0/sub/do.go": "package sub\n",
    "src/go.mod": "module shop\n\nrequire (\n\ta.dev/Big v1.2.0\n)\n",
    "cache/a.dev/!big@v1.2.0/sub/do.go": "package sub\nfunc Do() {}\n",
    "Cargo.toml": '[package]\nname = "till"\n',
    "Cargo.lock": [
      'name = "other"\nversion = "0.1.0"\ndependencies = [\n "tiny-crate 1.0.0",\n]',
      'name = "till"\nversion = "0.1.0"\ndependencies = [\n "tiny-crate 2.0.0",\n]',
      'name = "tiny-crate"\nversion = "1.0.0"\nsource = "registry"',
      'name = "tiny-crate"\nversion = "2.0.0"\nsource = "registry"',
    ]
      .map((entry) => `[[package]]\n${entry}\n`)
      .join("\n"),
    "cache/registry/src/index/tiny-crate-1.0.0/src/lib.rs": "fn one() {}\n",
    "cache/registry/src/index/tiny-crate-2.0.0/src/lib.rs": "fn two() {}\n",
    "node_modules/pad/index.js": `const token = "${TOKEN}";\nfunction pad() {}\n`,
    "node_modules/pad/.npmrc": "hunter2\n",
    ".venv/lib/python3.12/site-packages/six.py": "def u(): pass\n",
  });
  // The change now touches the inner Go module too.
  repository.write({ "src/version.txt": "2\n" });
  repository.git("add", "src");
  repository.git("commit", "-q", "--amend", "--no-edit");
  symlinkSync("../../.env", join(repository.cwd, "node_modules/pad/link.js"));
  symlinkSync("../app", join(repository.cwd, "node_modules/linked"));
  const server = await startModelServer((received) => {
    const done = resultsIn(received).length;
    const calls = CALLS.slice(done, done + CALLS_A_ROUND).map(([name, input], index) => ({
      index,
      id: `call-${done + index}`,
      function: { name, arguments: JSON.stringify(input) },
    }));
    return calls.length > 0 ? chatReply(received, { tool_calls: calls }, "tool_calls") : undefined;
  });
  const cache = join(repository.cwd, "cache");
  const env = { ...repository.env, GOMODCACHE: cache, CARGO_HOME: cache };
  const report = await reviewAfresh(repository, { ...server.options, env });

  expect(report.status).toBe("complete");
  const results = resultsIn(server.requests.at(-1)!).map(({ content }) => content);
  expect(results).toEqual(
    CALLS.map(([, , told]) => (told instanceof RegExp ? expect.stringMatching(told) : told)),
  );
  expect(results.join()).not.toContain(TOKEN);
  const search = server.requests[0]!.body.tools.find((tool) => tool.function.name === "search");
  expect(search.function.description).toMatch(/package .* no regex/);
});

test("a fork cannot choose what is read in a shared cache", async () => {
  const goMod = (...names) => ({
    "go.mod": names.map((name) => `require ${name} v1.0.0\n`).join(""),
  });
  const { pull, publish } = await setScene(FORGES[0].start, goMod("a.dev/used"), {
    ...goMod("a.dev/used", "a.dev/private"),
    "main.go": "package main\n",
  });
  pull.fork = true;
  const GOMODCACHE = scratchFolder();
  writeFiles(GOMODCACHE, { "a.dev/used@v1.0.0/a.go": "", "a.dev/private@v1.0.0/b.go": "" });
  const server = await startModelServer((received) => {
    const name = ["a.dev/used", "a.dev/private"][resultsIn(received).length];
    return name && toolCall(received, "read", { package: name });
  });
  await publish({ ...server.options, publish: false, env: { GOMODCACHE } });
  expect(resultsIn(server.requests.at(-1)!)).toMatchObject([
    { content: "a.go" },
    { content: expect.stringContaining("No dependency named") },
  ]);
});

test("a task that may not browse gets no tool but submit", async () => {
  const server = await startModelServer((received) =>
    received.body.messages.length === 2
      ? toolCall(received, "read", { path: "notes.txt" })
      : undefined,
  );
  const repository = cartRepository({ "notes.txt": "Prices are in cents" });
  const report = await reviewAfresh(repository, { ...server.options, level: "inline" });

  expect(report.status).toBe("complete");
  expect(server.requests[0]!.body.tools.map((tool) => tool.function.name)).toEqual(["submit"]);
  // With no rule, lead, spec or peer, the answer has no field for one.
  const { properties } = server.requests[0]!.body.tools[0].function.parameters;
  expect(Object.keys(properties)).toEqual(["fileCoverage", "findings"]);
  expect(JSON.stringify(server.requests)).not.toContain("in cents");
});
