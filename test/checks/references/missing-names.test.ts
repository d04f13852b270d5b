import { describe } from "vitest";
import { type Case, testCases } from "./cases.js";

describe("REF-01 in Python", () => {
  const pay = "def pay§(): pass";
  const shop = (after: string | null, user: string): Case => ({
    "shop§/__init__.py": "",
    "shop§/till§.py": [pay, after],
    "shop§/user.py": user,
  });
  const renamed = "def settle§(): pass";
  const imported = "from .till§ import pay§";
  const unproved = `${imported} # LEAD`;
  testCases("REF-01", {
    "a relative import": shop(renamed, "from .till§ import (\n  pay§, # FINDING\n)"),
    "an absolute import": shop(renamed, "from shop§.till§ import pay§ as p # FINDING"),
    "an attribute of a module": shop(renamed, "import shop§.till§\nshop§.till§.pay§() # FINDING"),
    "a deleted module": shop(null, "from . import till§ # FINDING"),
    "a name that __init__ no longer imports": {
      "src/shop§/__init__.py": [imported, ""],
      "src/shop§/till§.py": pay,
      "main.py": "from shop§ import pay§ # FINDING",
    },
    "a module that is loaded by its path": {
      "tool§.py": ["def load_cases§(): pass", ""],
      "main.py": `def f():\n  tool = load("tool§.py")\n  tool.load_cases§() # LEAD`,
      "other.py": "def f(tool):\n  tool.load_cases§()",
    },
    "a guarded import": shop(renamed, `try:\n  ${imported} # LEAD\nexcept ImportError:\n  pass`),
    "a deleted top-level module": {
      "solo§.py": [pay, null],
      "main.py": "from solo§ import pay§ # FINDING",
    },
    "not a name that is now imported": shop("from elsewhere import pay§", imported),
    "a name that a star import may supply": shop("from elsewhere import *", unproved),
    "a name that __getattr__ may supply": shop(
      "def __getattr__(name): return load(name)",
      unproved,
    ),
    "not a conditional or unpacked name": shop("if fast:\n  pay§, other = load()", imported),
    "a module that is now compiled": {
      ...shop(null, unproved),
      "shop§/till§.pyx": [null, "cdef int x"],
    },
    "not a keyword or a parameter": shop(
      renamed,
      "from . import till§\ndef f(till§): g(pay§=till§.x)",
    ),
  });
});

describe("REF-01 for a module that may now come from elsewhere", () => {
  const gone = (name: string): Case => ({
    [`${name}.py`]: ["def pay§(): pass", null],
    "main.py": `import ${name} # LEAD`,
  });
  const javaGone = (home: string, mark: string): Case => ({
    [`src/${home.replaceAll(".", "/")}/Till§.java`]: [
      `package ${home};\npublic class Till§ {}`,
      null,
    ],
    "src/com/shop§/Main.java": `package com.shop§;\nimport ${home}.Till§; // ${mark}\nclass Main {}`,
  });
  testCases("REF-01", {
    "the standard library": gone("dataclasses"),
    "a dependency": { ...gone("vendored_x§"), "requirements.txt": "PyVendored-X§==1" },
    "another folder": { ...gone("twin§"), "lib/twin§.py": "" },
    "another maker's Java package": javaGone("org.maker§.pay", "LEAD"),
    "but not the project's own": javaGone("com.shop§.pay", "FINDING"),
  });
  testCases("REF-01", {
    "a dependency that the change adds": { ...gone("PIL"), "requirements.txt": ["", "imaging"] },
  });
});

describe("REF-01 in Go", () => {
  const pay = "package till\nfunc Pay§() {}";
  const renamed: Case[string] = [pay, "package till\nfunc Settle§() {}"];
  const module = { "go.mod": "module example.com/shop§" };
  const main = (body: string) => `package main\nimport "example.com/shop§/till"\n${body}`;
  testCases("REF-01", {
    "another package": {
      ...module,
      "till/a.go": renamed,
      "main.go": main("func f() { till.Pay§() } // FINDING"),
    },
    "the same package": { "a.go": renamed, "b.go": "package till\nvar hook = Pay§ // FINDING" },
    "a variable named as its package": {
      ...module,
      "till/a.go": renamed,
      "main.go": main("func f() { till := till.Pay§(); _ = till } // FINDING"),
    },
    "a deleted package": {
      ...module,
      "till/a.go": [`${pay}\nvar deleted§ = "a whole package"`, null],
      "main.go": `package main\nimport _ "example.com/shop§/till" // FINDING`,
    },
    "a method": {
      "a.go": ["package p\ntype T struct{}\nfunc (t *T) Pay§() {}", "package p\ntype T struct{}"],
      "b.go": "package p\nfunc f(t *T) { t.Pay§() } // FINDING",
    },
    "an unexported method, though another package has one of its name": {
      "a/a.go": [
        "package a\ntype T struct{}\nfunc (t *T) sendStats§() {}",
        "package a\ntype T struct{}",
      ],
      "a/b.go": "package a\nfunc f(d *D) { d.client.sendStats§() } // LEAD",
      "b/a.go": "package b\nfunc (t *T) sendStats§() {}\nfunc f(d *D) { d.client.sendStats§() }",
    },
    "a file with a build tag": {
      "a.go": renamed,
      "b.go": "//go:build ignore\npackage till\nvar x = Pay§ // LEAD",
    },
    "a module that is pinned to a version": {
      ...module,
      "till/a.go": renamed,
      "tool/go.mod": "module example.com/tool§\nrequire example.com/shop§ v1.0.0",
      "tool/main.go": main("func f() { till.Pay§() } // LEAD"),
    },
    "not a move within the package": {
      "a.go": renamed,
      "c_linux.go": [null, "package till\nvar (\n\tPay§ = func() {}\n)"],
      "b.go": "package till\nvar hook = Pay§",
    },
    "not a method that is now embedded": {
      "a.go": [
        "package p\ntype T struct{}\nfunc (t *T) Pay§() {}",
        "package p\ntype T struct{ B }\ntype B struct{}\nfunc (b B) Pay§() {}",
      ],
      "b.go": "package p\nfunc f(t *T) { t.Pay§() }",
    },
    "not a function that is now built in": {
      "a.go": ["package p\nfunc min(a, b int) int { return a }", "package p"],
      "b.go": "package p\nvar x = min(1, 2)",
    },
    "not a field or a local of that name": {
      "a.go": renamed,
      "b.go":
        "package till\nfunc f() { _ = T{Pay§: 1} }\nfunc g() { for _, Pay§ := range x { Pay§() } }",
    },
  });
});

describe("REF-01 in Java and in languages that are matched by name", () => {
  const till = (body: string, header = "") =>
    `package shop§;\npublic class Till§ ${header}{\n${body}\n}`;
  const pay = "public static void pay§() {}";
  const user = (body: string) => `package shop§;\nclass User {\n${body}\n}`;
  testCases("REF-01", {
    "an imported class": {
      "shop§/Till§.java": [till(pay), null],
      "shop§/Other.java": "package shop§;\nclass Other {}",
      "app/App.java": "package app;\nimport shop§.Till§; // FINDING\nclass App { Till§ till; }",
    },
    "a class of the same package": {
      "shop§/Till§.java": [till(pay), null],
      "shop§/User.java": user("Till§ till; // FINDING"),
    },
    "a static import": {
      "shop§/Till§.java": [till(pay), till("")],
      "app/App.java": "package app;\nimport static shop§.Till§.pay§; // FINDING\nclass App {}",
    },
    "a method of a field's type": {
      "shop§/Till§.java": [till(pay), till("")],
      "shop§/User.java": user("Till§ till;\nvoid f() { till.pay§(); } // FINDING"),
    },
    "not a method that is now inherited": {
      "shop§/Till§.java": [till(pay), till("", "extends Base§ ")],
      "shop§/Base§.java": [null, `package shop§;\nclass Base§ {\n${pay}\n}`],
      "shop§/User.java": user("void f() { Till§.pay§(); }"),
    },
    "only a lead where Lombok, by its full name, may write it": {
      "shop§/Till§.java": [
        till("int sum§;\npublic int getSum§() { return sum§; }"),
        till("@lombok.Getter int sum§;"),
      ],
      "shop§/User.java": user("Till§ till;\nint f() { return till.getSum§(); } // LEAD"),
    },
    "not a class that is now written in Kotlin": {
      "shop§/Till§.java": [till(pay), null],
      "shop§/Tills.kt": [null, "package shop§\nclass Till§"],
      "shop§/User.java": user("Till§ till;"),
    },
    Rust: { "a.rs": ["pub fn pay_up§() {}", ""], "b.rs": "fn f() { a::pay_up§(); } // LEAD" },
    C: { "a.c": ["void pay_up§(void) {}", ""], "b.c": "void f(void) { pay_up§(); } // LEAD" },
    PHP: { "a.php": ["<?php function pay_up§() {}", "<?php"], "b.php": "<?php pay_up§(); // LEAD" },
    Ruby: { "a.rb": ["def pay_up§\nend", ""], "b.rb": "pay_up§(1) # LEAD" },
    "C++": {
      "a.cpp": ["void Till::pay_up§() {}", ""],
      "b.cpp": "void f() { t->pay_up§(); } // LEAD",
    },
    "C#": {
      "a.cs": ["class Till { public void PayUp§() {} }", "class Till {}"],
      "b.cs": "class B { void F() { till.PayUp§(); } } // LEAD",
    },
    Kotlin: { "a.kt": ["fun payUp§() {}", ""], "b.kt": "val x = payUp§() // LEAD" },
    Swift: { "a.swift": ["func payUp§() {}", ""], "b.swift": "let x = payUp§() // LEAD" },
    ...Object.fromEntries(
      Object.entries({
        cpp: ["void payUp§() {}", "void f() { payUp§(); }"],
        cs: ["class A { public void payUp§() {} }", "class B { void F() { a.payUp§(); } }"],
        rb: ["def payUp§(a)\nend", "payUp§(1)"],
        kt: ["fun payUp§() {}", "val x = payUp§()"],
        swift: ["func payUp§() {}", "let x = payUp§()"],
      }).map(([end, [declaration, use]]) => [
        `not a .${end} function that another file declares too`,
        { [`a.${end}`]: [declaration, ""], [`b.${end}`]: use, [`c.${end}`]: declaration },
      ]),
    ),
    "not a Rust function that moved": {
      "a.rs": ["pub fn pay_up§() {}", ""],
      "c.rs": [null, "pub fn pay_up§() { other() }"],
      "b.rs": "fn f() { pay_up§(); }",
    },
    "not a C variable with a plain name": {
      "a.c": ["int size§ = 1;", ""],
      "b.c": "int f(void) { EACH(size§); }",
    },
    "not a C comment or string": {
      "a.c": ["void pay_up§(void) {}", ""],
      "b.c": `/* pay_up§() */ char *s = "pay_up§";`,
    },
    "not a PHP variable": {
      "a.php": ["<?php function pay_up§() {}", "<?php"],
      "b.php": "<?php $pay_up§ = 1;",
    },
  });
});
