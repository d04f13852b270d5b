import { describe } from "vitest";
import { type Case, testCases } from "./cases.js";

describe("REF-02 in TypeScript and JavaScript", () => {
  const pay = (parameters: string) => `export function pay§(${parameters}) {}`;
  const grown: Case[string] = [pay("sum: number"), pay("sum: number, unit: string")];
  const call = (before: string, after: string, use: string): Case => ({
    "a.ts": [before, after],
    "b.ts": `import { pay§ } from "./a";\n${use}`,
  });
  const cart = (parameters: string) =>
    `export class Cart§ {\n  constructor(${parameters}) {}\n  addItem§(${parameters}) {}\n}`;
  testCases("REF-02", {
    "a new required parameter": call(pay("a"), pay("a, b"), "pay§(1); // FINDING"),
    "a removed parameter": call(pay("a, b"), pay("a"), "pay§(1);\npay§(1, 2); // FINDING"),
    "an arrow function": call(
      "export const pay§ = (a) => a;",
      "export const pay§ = (a, b) => b;",
      "pay§(1); // FINDING",
    ),
    "an alias": { "a.ts": grown, "b.ts": `import { pay§ as p } from "./a";\np(1); // FINDING` },
    "a default export": {
      "till§.ts": ["export default function pay§(a) {}", "export default function pay§(a, b) {}"],
      "b.ts": `import run from "./till§";\nrun(1); // FINDING`,
    },
    "a re-export under another name": {
      "a.ts": grown,
      "index.ts": `export { pay§ as charge§ } from "./a";`,
      "b.ts": `import { charge§ } from "./index";\ncharge§(1); // FINDING`,
    },
    "a constructor, a typed variable and an untyped one": {
      "a.ts": [cart("a"), cart("a, b")],
      "b.ts": `import { Cart§ } from "./a";\nnew Cart§(1); // FINDING`,
      "c.ts": `import type { Cart§ } from "./a";\nconst f = (cart: Cart§) => cart.addItem§(1); // FINDING`,
      "d.ts": "const f = (shop) => shop.cart.addItem§(1); // LEAD",
    },
    "a call in the same file": {
      "a.ts": ["function pay§(a) {}\npay§(1);", "function pay§(a, b) {}\npay§(1); // FINDING"],
    },
    "JavaScript, which forgives it": {
      "a.js": [pay("a"), pay("a, b")],
      "b.js": `import { pay§ } from "./a.js";\npay§(1); // LEAD`,
    },
    "an expected error": call(pay("a"), pay("a, b"), "// @ts-expect-error\npay§(1); // LEAD"),
    "swapped parameters": call(pay("from, to"), pay("to, from"), "pay§(1, 2); // LEAD"),
    "a changed type": call(pay("a: number"), pay("a: string"), "pay§(1); // LEAD"),
    "not a widened type or a new name": call(
      pay("a: number"),
      pay("b: number | string"),
      "pay§(1);",
    ),
    "not optional, default, void or rest parameters": call(
      pay("a"),
      pay("a, v: void, b?, c = 1, ...d"),
      "pay§(1);",
    ),
    "not a type that became generic": call(pay("a: string[]"), pay("a: readonly T[]"), "pay§([]);"),
    "not a this parameter": call(pay("a"), pay("this: Window, a"), "pay§(1);"),
    "not a spread": call(pay("a"), pay("a, b"), "pay§(...pair);"),
    "not an overload that still fits": call(
      pay("a"),
      `export function pay§(a);\nexport function pay§(a, b);\n${pay("a, b?")}`,
      "pay§(1);",
    ),
    "not a shadowed name": call(pay("a"), pay("a, b"), "function f({ pay§ }) { pay§(1); }"),
    "not a call that never fitted": call(pay("a, b"), pay("a, b, c"), "pay§(1);"),
    "not another module's function": {
      "a.ts": grown,
      "b.ts": `import { pay§ } from "pay";\npay§(1);`,
    },
  });
});

describe("REF-02 in Python", () => {
  const call = (before: string, after: string, use: string, decorator = ""): Case => ({
    "till§.py": [`${decorator}def pay§(${before}): pass`, `${decorator}def pay§(${after}): pass`],
    "user.py": `from till§ import pay§\n${use}`,
  });
  const cart = (parameters: string) =>
    `class Cart§:\n  def __init__(self, ${parameters}): pass\n  def add(self, ${parameters}): pass\n` +
    `  @staticmethod\n  def make(${parameters}): pass`;
  const method = (use: string): Case => ({
    "cart§.py": [cart("a"), cart("a, b")],
    "user.py": `from cart§ import Cart§\n${use}`,
  });
  testCases("REF-02", {
    "a new required parameter": call("a", "a, b", "pay§(1) # FINDING"),
    "a renamed keyword": call(
      "a, unit=1",
      "a, currency=1",
      "pay§(1, 2)\npay§(1, unit=2) # FINDING",
    ),
    "a parameter that is now keyword-only": call(
      "a, b",
      "a, *, b",
      "pay§(1, b=2)\npay§(1, 2) # FINDING",
    ),
    "a parameter that is now positional": call("a", "a, /", "pay§(a=1) # FINDING"),
    "an argument that is now given twice": call("a, b", "b, a", "pay§(1, b=2) # FINDING"),
    "a constructor": method("Cart§(1) # FINDING"),
    "a static method": method("Cart§.make(1) # FINDING"),
    "a method of an annotated parameter": method("def f(cart: Cart§): cart.add(1) # FINDING"),
    "a decorated function": call("a", "db, a", "pay§(1) # LEAD", "@inject\n"),
    "an expected error": call("a", "a, b", "with raises(TypeError):\n  pay§(1) # LEAD"),
    "not defaults or catch-alls": call("a, b", "a, c=1, *rest, **more", "pay§(1, b=2)"),
    "not unpacked arguments": call("a", "a, b", "pay§(*pair)\npay§(1, **more)"),
    "not a method called through its class": method("Cart§.add(cart, 1, 2)"),
    "not a shadowed name": call("a", "a, b", "def f():\n  pay§ = other\n  pay§(1)"),
  });
});

describe("REF-02 in Go, Java, Rust, C and PHP", () => {
  const go = (before: string, after: string, use: string): Case => ({
    "a.go": [
      `package p\ntype T struct{}\nfunc ${before} {}`,
      `package p\ntype T struct{}\nfunc ${after} {}`,
    ],
    "b.go": `package p\nfunc f(t *T) {\n${use}\n}`,
  });
  const till = (body: string) => `package shop§;\nclass Till§ {\n${body}\n}`;
  const java = (before: string, after: string, use: string): Case => ({
    "shop§/Till§.java": [till(before), till(after)],
    "shop§/User.java": `package shop§;\nclass User {\nvoid f(Till§ till) {\n${use}\n}\n}`,
  });
  const rust = (parameters: string) => `impl Till {\n  fn pay_up§(&self, ${parameters}) {}\n}`;
  const c = (parameters: string) => `void pay_up§(${parameters}) {}`;
  const php = (parameters: string) => `<?php function pay_up§(${parameters}) {}`;
  testCases("REF-02", {
    "a Go function": go("Pay§(a int)", "Pay§(a, b int)", "Pay§(1) // FINDING"),
    "a Go method": go("(t *T) Pay§(a int)", "(t *T) Pay§()", "t.Pay§(1) // FINDING"),
    "Go's results": go("Pay§() int", "Pay§() (int, error)", "x := Pay§() // LEAD"),
    "not Go's results where they are ignored": go("Pay§()", "Pay§() error", "Pay§()\ndefer Pay§()"),
    "not Go's variadics": go("Pay§(a int)", "Pay§(a int, b ...int)", "Pay§(1)"),
    "not several results as arguments": go("Pay§(a int)", "Pay§(a, b int)", "Pay§(pair())"),
    "not a Go function with a variant for another system": {
      ...go("Pay§(a int)", "Pay§(a, b int)", "Pay§(1)"),
      "a_windows.go": "package p\nfunc Pay§(a int) {}",
    },
    "a Java method": java(
      "void pay§(int a) {}",
      "void pay§(int a, int b) {}",
      "till.pay§(1); // FINDING",
    ),
    "a Java constructor": java("Till§(int a) {}", "Till§() {}", "new Till§(1); // FINDING"),
    "not a Java overload": java(
      "void pay§(int a) {}",
      "void pay§(int a, int b) {}\nvoid pay§(int a) {}",
      "till.pay§(1);",
    ),
    "not Java's varargs": java(
      "void pay§(int a) {}",
      "void pay§(int a, int... b) {}",
      "till.pay§(1);",
    ),
    Rust: {
      "a.rs": [rust("a: u8"), rust("a: u8, b: u8")],
      "b.rs": "fn f() { t.pay_up§(1); } // LEAD",
    },
    "not Rust's explicit receiver": {
      "a.rs": [rust("a: u8, b: u8"), rust("a: u8")],
      "b.rs": "fn f() { Till::pay_up§(t, 1); }",
    },
    C: { "a.c": [c("void"), c("int a")], "b.c": "void f(void) { pay_up§(); } // LEAD" },
    "not a C file's own function": {
      "a.c": [c("void"), c("int a")],
      "b.c": `static ${c("void")}\nvoid f(void) { pay_up§(); }`,
    },
    PHP: { "a.php": [php("$a"), php("$b")], "b.php": "<?php pay_up§(a: 1); // LEAD" },
    "not PHP's defaults": { "a.php": [php("$a"), php("$a, $b = 1")], "b.php": "<?php pay_up§(1);" },
  });
});
