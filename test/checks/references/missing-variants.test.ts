import { describe } from "vitest";
import { type Case, testCases } from "./cases.js";

/** A declaration before and after it gains the part that stands between « and ». */
function extended(text: string): Case[string] {
  return [text.replace(/«[^»]*»/, ""), text.replace(/[«»]/g, "")];
}

describe("REF-03 in TypeScript", () => {
  const union = (use: string): Case => ({
    "a.ts": extended(`export type State§ = "open§" | "paid§"« | "void§"»;`),
    "b.ts": `import type { State§ } from "./a";\n${use}`,
  });
  const choice = (mark: string, arms: string, before = "") =>
    `function f(s: State§) {\n${before}switch (s) { ${mark}\ncase "open§":\n${arms}\n}\n}`;
  testCases("REF-03", {
    "a switch on a union": union(choice("// FINDING", `case "paid§": break;`)),
    "a switch on an enum": {
      "a.ts": extended("export enum State§ { Open, Paid = 2«, Void» }"),
      "b.ts": `import { State§ } from "./a";\nswitch (s) { // FINDING\ncase State§.Open: case State§.Paid: }`,
    },
    "a record": union("const names: Record<State§, number> = { open§: 1, paid§: 2 }; // FINDING"),
    "a partial record": union(
      "const names: Partial<Record<State§, number>> = { open§: 1, paid§: 2 }; // LEAD",
    ),
    "a list": union(`const all: State§[] = ["open§", "paid§"]; // LEAD`),
    "a default": union(choice("// LEAD", `case "paid§": break;\ndefault: break;`)),
    "a switch on a field of the type": {
      "a.ts": extended(
        `export type State§ = "open§" | "paid§"« | "void§"»;\nexport interface Bill§ { state: State§ }`,
      ),
      "b.ts": `import type { Bill§ } from "./a";\nswitch (bill.state) { // LEAD\ncase "open§": case "paid§": }`,
    },
    "an object that only has the union's strings as its keys": {
      "a.ts": extended(`export type End§ = "startArrow§" | "endArrow§"« | "midArrow§"»;`),
      "b.ts": "const style = { startArrow§: 1, endArrow§: 2 }; // LEAD",
    },
    "not a switch that lacks others too": union(choice("", "")),
    "not a switch that has it": union(choice("", `case "paid§":\ncase "void§":`)),
    "not a value that is handled first": union(
      choice("", `case "paid§":`, `if (s === "void§") return;\n`),
    ),
    "not an object with other keys": union("const x = { open§: 1, paid§: 2, total: 3 };"),
    "not another type of that name": {
      "a.ts": extended("export enum State§ { Open, Paid«, Void» }"),
      "b.ts": `import { State§ } from "other";\nswitch (s) { case State§.Open: case State§.Paid: }`,
    },
  });
});

const LANGUAGES = {
  py: {
    type: "class State§(Enum):\n  OPEN = 1\n  PAID = 2«\n  VOID = 3»",
    use: "from a import State§\nmatch s: # MARK\n  case State§.OPEN | State§.PAID: pass«\n  case _: pass»",
  },
  go: {
    type: "package p\ntype State§ int\nconst (\n\tIsOpen§ State§ = iota\n\tIsPaid§«\n\tIsVoid§»\n)",
    use: "package p\nfunc f() {\nswitch s { // MARK\ncase IsOpen§, IsPaid§:«\ndefault:»\n}\n}",
  },
  java: {
    type: "enum State§ { OPEN§, PAID§«, VOID§» }",
    use: "class B { void f(State§ s) {\nswitch (s) { // MARK\ncase OPEN§, PAID§ -> {}«\ndefault -> {}»\n} } }",
  },
  rs: {
    type: "enum State§ { Open, Paid(u8)«, Void» }",
    use: "fn f() {\nmatch s { // MARK\nState§::Open | State§::Paid(_) => 1,«\nother => 2,»\n} }",
  },
  c: {
    type: "typedef enum { IS_OPEN§, IS_PAID§«, IS_VOID§», STATE§_COUNT } state§;",
    use: "void f(void) {\nswitch (s) { // MARK\ncase IS_OPEN§: case IS_PAID§: break;«\ndefault: break;»\n} }",
  },
  php: {
    type: "<?php enum State§ { case Open; case Paid;« case Void;» }",
    use: "<?php\n$x = match ($s) { // MARK\nState§::Open, State§::Paid => 1,«\ndefault => 2,»\n};",
  },
  cpp: {
    type: "enum class State§ { Open, Paid«, Void» };",
    use: "void f() {\nswitch (s) { // MARK\ncase State§::Open: case State§::Paid: break;«\ndefault: break;»\n} }",
  },
  cs: {
    type: "enum State§ { Open, Paid«, Void» }",
    use: "class B { int F() =>\ns switch { // MARK\nState§.Open => 1, State§.Paid => 2,«\n_ => 3,»\n}; }",
  },
  kt: {
    type: "enum class State§ { OPEN, PAID«, VOID» }",
    use: "fun f() {\nwhen (s) { // MARK\nState§.OPEN, State§.PAID -> 1«\nelse -> 2»\n}\n}",
  },
  swift: {
    type: "enum State§ { case open§, paid§«, void§» }",
    use: "func f(s: State§) {\nswitch s { // MARK\ncase .open§, .paid§: break«\ndefault: break»\n}\n}",
  },
};

// A review follows at most twenty extended types, so the table is taken in halves.
describe.for([0, 5])("REF-03 in other languages, from row %i", (start) => {
  const cases = Object.entries(LANGUAGES)
    .slice(start, start + 5)
    .flatMap(([extension, { type, use }]) => {
      const [plain, withDefault] = extended(use) as [string, string];
      const files = (text: string) => ({
        [`a.${extension}`]: extended(type),
        [`b.${extension}`]: text,
      });
      const partial = plain.replace(/((?:is_?)?paid)/i, "$1x");
      return [
        [`${extension}: a switch`, files(plain.replace("MARK", "FINDING"))],
        [`${extension}: a default`, files(withDefault.replace("MARK", "LEAD"))],
        [`${extension}: not one that lacks others too`, files(partial)],
      ];
    });
  testCases("REF-03", Object.fromEntries(cases));
});
