import { beforeAll, describe, expect, test } from "vitest";
import { reviewIn } from "../../support/inquest.js";
import type { ChangeMap, CodeLocation } from "../../support/internals.js";
import { createRepository, type Files } from "../../support/repository.js";

async function mapOf(base: Files, change: Files) {
  const repository = createRepository(base);
  repository.write(change);
  return (await reviewIn(repository)).map;
}

/** `file:line`, with a question mark for a match by name alone. */
function places({ items }: { items: CodeLocation[] }) {
  return items.map(({ file, line, byName }) => `${file}:${line}${byName ? "?" : ""}`);
}

function symbolIn(map: ChangeMap, name: string) {
  return map.symbols.items.find((symbol) => symbol.name === name)!;
}

describe("the map of a TypeScript change", () => {
  const lines = (...all: string[]) => `${all.join("\n")}\n`;
  const taking = (name: string, use: string) => lines(`import { ${name} } from "./till";`, use);
  const crowd = Array.from({ length: 11 }, (_, at) => [
    `use${at}.ts`,
    taking("addTax", "addTax();"),
  ]);
  let map: ChangeMap;

  beforeAll(async () => {
    map = await mapOf(
      {
        "till.ts": lines(
          "export function payOrder(sum) { return sum; }",
          "export function addTax() { return 1; }",
          "export function voidOrder() {}",
          "export function openDrawer(key) {}",
          "export function untouched() {}",
        ),
        "state.ts": `export type State = "open" | "paid";\n`,
        "round.ts": "export function roundSum(sum) { return sum; }\n",
        "ledger.ts": "export class Ledger {\n  postEntry(sum) {\n  }\n}\n",
        "audit.ts": "export const audit = (books) => books.postEntry(1);\n",
        "shop.ts": taking("payOrder", "payOrder(1);\n// payOrder(2);"),
        "jobs.ts": taking("payOrder", "queue.on('due', payOrder);"),
        "index.ts": `export { payOrder } from "./till";\n`,
        "other.ts": "function payOrder() {}\npayOrder();\n",
        "jobs.yml": "handler: payOrder\n",
        "till.test.ts": taking("payOrder", "payOrder(1);"),
        "customs.ts": "export function addTax() {}\n",
        "x-customs.test.ts": `import { addTax } from "./customs";\naddTax();\n`,
        "badge.ts": lines(
          `import type { State } from "./state";`,
          `const isDue = (state: State) => state !== "paid";`,
          `function badge(state: State) { switch (state) { case "open": case "paid": } }`,
        ),
        "door.ts": `const isAjar = (door) => door === "open";\n`,
        ...Object.fromEntries(crowd),
      },
      {
        "till.ts": lines(
          `import { roundSum } from "./round";`,
          "export function payOrder(sum) { return books().postEntry(roundSum(sum)); }",
          "export function addTax() { return 2; }",
          "export function openDrawer(key, reason?) {}",
          "export function untouched() {}",
          "export function printReceipt() {}",
        ),
        "state.ts": `export type State = "open" | "paid" | "void";\n`,
      },
    );
  });

  test("says how each symbol changed, with those that may break users first", () => {
    expect(map.symbols.items.map(({ name, change }) => `${name} ${change}`)).toEqual([
      "openDrawer signature",
      "voidOrder removed",
      "State changed",
      "payOrder changed",
      "addTax changed",
      "printReceipt added",
    ]);
  });

  test("lists callers, then files that only import it, and no comment or namesake", () => {
    expect(places(symbolIn(map, "payOrder").callers)).toEqual(["shop.ts:2", "index.ts:1"]);
  });

  test("lists registrations in code and in configuration", () => {
    expect(places(symbolIn(map, "payOrder").wiring)).toEqual(["jobs.ts:2", "jobs.yml:1?"]);
  });

  test("lists the tests that name a symbol, and not those of its namesake", () => {
    expect(symbolIn(map, "payOrder").tests.items).toEqual(["till.test.ts"]);
    expect(symbolIn(map, "addTax").tests.items).toEqual([]);
  });

  test("counts the callers that it leaves out", () => {
    const { items, omitted } = symbolIn(map, "addTax").callers;
    expect([items.length, items.length + omitted]).toEqual([8, crowd.length]);
  });

  test("finds what new code calls, through an import or by name", () => {
    expect(places(map.definitions)).toEqual(["round.ts:1", "ledger.ts:2?"]);
  });

  test("gives the values that each test of an extended union accepts", () => {
    const [{ sites, ...type }] = map.predicates.items as [ChangeMap["predicates"]["items"][0]];
    expect(type).toEqual({ type: "State", values: ["open", "paid", "void"], added: ["void"] });
    expect(sites.items.map(({ file, line, accepts }) => [file, line, accepts])).toEqual([
      ["badge.ts", 3, ["open", "paid"]],
      ["badge.ts", 2, ["open", "void"]],
    ]);
  });

  test("makes a hub of a file with many users, and names three of its symbols", () => {
    expect(map.files.map(({ path, role, symbols }) => [path, role, symbols.length])).toEqual([
      ["till.ts", "hub", 3],
      ["state.ts", "code", 1],
    ]);
  });
});

describe("the callers of a changed function", () => {
  // Its file and text, in which 1 becomes 2; the other files; and the line that calls it.
  const ROWS: Record<string, [string, string, Files, string]> = {
    viaBarrel: [
      "ts/lib/barrel.ts",
      "export function viaBarrel() { return 1; }",
      {
        "ts/lib/index.ts": `export * from "./barrel.js";`,
        "ts/a.ts": `import { viaBarrel as run } from "./lib";\nrun();`,
      },
      "ts/a.ts:2",
    ],
    viaPaths: [
      "ts/src/paths.ts",
      "export function viaPaths() { return 1; }",
      {
        "ts/tsconfig.json": `{ "compilerOptions": { "paths": { "~/*": ["src/*"] } } }`,
        "ts/b.tsx": `import * as all from "~/paths";\nall.viaPaths();`,
      },
      "ts/b.tsx:2",
    ],
    viaWorkspace: [
      "core/src/index.js",
      "export function viaWorkspace() { return 1; }",
      {
        "core/package.json": `{ "name": "core", "main": "dist/index.js" }`,
        "app/fixtures/core/package.json": `{ "name": "core" }`,
        "app/c.js": `import { viaWorkspace } from "core";\nviaWorkspace();`,
      },
      "app/c.js:2",
    ],
    in_python: [
      "py/src/shop/till.py",
      "def in_python(): return 1",
      {
        "py/src/shop/__init__.py": "from .till import in_python",
        "py/main.py": "import shop as s\ns.in_python()",
      },
      "py/main.py:2",
    ],
    InGo: [
      "go/till/till.go",
      "package till\nfunc InGo() int { return 1 }",
      {
        "go/go.mod": "module example.com/shop",
        "go/main.go": `package main\nimport t "example.com/shop/till"\nvar x = t.InGo()`,
      },
      "go/main.go:3",
    ],
    "Till.inJava": [
      "java/shop/Till.java",
      "package shop;\npublic class Till {\npublic int inJava() { return 1; }\n}",
      {
        "java/app/App.java":
          "package app;\nimport shop.*;\nclass App { int f(Till t) { return t.inJava(); } }",
      },
      "java/app/App.java:3",
    ],
    in_rust: [
      "a.rs",
      "pub fn in_rust() -> u8 { 1 }",
      { "b.rs": "fn f() { a::in_rust(); }" },
      "b.rs:1?",
    ],
    in_c: [
      "a.c",
      "int in_c(void) { return 1; }",
      { "b.c": "int f(void) { return in_c(); }" },
      "b.c:1?",
    ],
    in_php: [
      "a.php",
      "<?php function in_php() { return 1; }",
      { "b.php": "<?php in_php();" },
      "b.php:1?",
    ],
    "A.in_cpp": [
      "a.cpp",
      "int A::in_cpp() { return 1; }",
      { "b.cpp": "int f() { return a.in_cpp(); }" },
      "b.cpp:1?",
    ],
    "A.InSharp": [
      "a.cs",
      "class A {\npublic int InSharp() => 1;\n}",
      { "b.cs": "class B { int F() => a.InSharp(); }" },
      "b.cs:1?",
    ],
    in_ruby: ["a.rb", "def in_ruby(a)\n  1\nend", { "b.rb": "in_ruby(0)" }, "b.rb:1?"],
    inKotlin: ["a.kt", "fun inKotlin() = 1", { "b.kt": "val x = inKotlin()" }, "b.kt:1?"],
    inSwift: [
      "a.swift",
      "func inSwift() -> Int { 1 }",
      { "b.swift": "let x = inSwift()" },
      "b.swift:1?",
    ],
    in_lua: [
      "a.lua",
      "function in_lua()\n  return 1\nend",
      { "b.lua": "local x = in_lua()" },
      "b.lua:1?",
    ],
  };
  let map: ChangeMap;

  beforeAll(async () => {
    const rows = Object.values(ROWS);
    const base = rows.map(([path, text, others]) => ({ [path]: text, ...others }));
    const change = rows.map(([path, text]) => [path, text.replace("1", "2")]);
    map = await mapOf(Object.assign({}, ...base), Object.fromEntries(change));
  });

  test.for(Object.entries(ROWS))("%s", ([name, [, , , caller]]) => {
    expect(places(symbolIn(map, name).callers)[0]).toBe(caller);
  });

  test("names the one language that was read as text", () => {
    expect(map.notes).toEqual([
      "No grammar for Lua, so symbols come from the text and callers are matched by name: a.lua.",
    ]);
  });
});

test("a type that new code only tests has its other sites listed", async () => {
  const using = (test: string) => `from state import State\ndef f(s):\n  return ${test}\n`;
  const map = await mapOf(
    {
      "state.py": "class State(Enum):\n  OPEN = 1\n  PAID = 2\n  VOID = 3\n",
      "old.py": using("s in (State.OPEN, State.PAID)"),
    },
    { "new.py": using("s == State.OPEN") },
  );
  expect(map.predicates.items).toMatchObject([
    {
      type: "State",
      added: [],
      sites: {
        items: [
          { file: "old.py", accepts: ["OPEN", "PAID"] },
          { file: "new.py", accepts: ["OPEN"] },
        ],
      },
    },
  ]);
});
