import { describe } from "vitest";
import { type Case, testCases } from "./cases.js";

describe("REF-01 in TypeScript and JavaScript", () => {
  const renamed: Case[string] = ["export function pay§() {}", "export function settle§() {}"];
  const deleted: Case[string] = ["export const rate§ = §;", null];
  testCases("REF-01", {
    "a renamed export": {
      "a.ts": renamed,
      "b.ts": `import { pay§ } from "./a.js"; // FINDING\npay§();`,
    },
    "an export keyword that is dropped": {
      "a.ts": ["export type Sum§ = number;", "type Sum§ = number;"],
      "b.tsx": `import type { Sum§ as S } from "./a"; // FINDING`,
    },
    "not a variable that is now unpacked": {
      "a.js": ["const reply§ = ask();\nuse(reply§);", "const [reply§] = ask();\nuse(reply§);"],
      "b.ts": ["const body§ = ask();\nbody§();", "const { at: { body§ = 1 } } = ask();\nbody§();"],
    },
    "an export that is no longer unpacked": {
      "a.ts": ["export const { pay§, owe§ } = till();", "export const { owe§ } = till();"],
      "b.ts": `import { pay§ } from "./a"; // FINDING`,
    },
    "a member of a namespace": {
      "a.js": renamed,
      "b.js": `import * as a from "./a.js";\na.pay§(); // FINDING`,
    },
    "a default export": {
      "till§.ts": ["export default function () {}", "export function open§() {}"],
      "b.ts": `import anything from "./till§"; // FINDING`,
    },
    "through a star export": {
      "lib/a.ts": renamed,
      "lib/index.ts": `export * from "./a";`,
      "b.ts": `import { pay§ } from "./lib"; // FINDING`,
    },
    "a star export that is dropped": {
      "lib/a.ts": "export const fee§ = 1;",
      "lib/index.ts": [`export * from "./a";`, "export {};"],
      "b.ts": `import { fee§ } from "./lib"; // FINDING`,
    },
    "a broken re-export, but not its users": {
      "a.ts": renamed,
      "index.ts": `export { pay§ } from "./a"; // FINDING`,
      "b.ts": `import { pay§ } from "./index";`,
    },
    "a deleted file": { "rates§.ts": deleted, "b.ts": `import "./rates§"; // FINDING` },
    "a deleted style sheet": {
      "look§.css": ["a {}", null],
      "b.ts": `import "./look§.css"; // FINDING`,
    },
    "a moved file's own import": {
      "a.ts": "export const one§ = 1;",
      "moved§.ts": [
        `import { one§ } from "./a"; // FINDING\nexport const two§ = one§ + one§;`,
        null,
      ],
      "deep/moved§.ts": [
        null,
        `import { one§ } from "./a"; // FINDING\nexport const two§ = one§ + one§;`,
      ],
    },
    "tsconfig paths that are inherited": {
      "base.json": `{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } }`,
      "tsconfig.json": `{ /* comment */ "extends": "./base" }`,
      "src/a.ts": renamed,
      "src/ui/b.ts": `import { pay§ } from "@/a"; // FINDING`,
    },
    "a workspace package": {
      "core/package.json": `{ "name": "@shop/core§", "exports": { ".": "./dist/index.js" } }`,
      "core/src/index.ts": renamed,
      "app/package.json": `{ "dependencies": { "@shop/core§": "workspace:*" } }`,
      "app/b.ts": `import { pay§ } from "@shop/core§"; // FINDING`,
      "old/package.json": `{ "dependencies": { "@shop/core§": "1.0.0" } }`,
      "old/b.ts": `import { pay§ } from "@shop/core§"; // LEAD`,
    },
    CommonJS: {
      "a.cjs": ["module.exports = { pay§() {} };", "module.exports = { settle§() {} };"],
      "b.cjs": `const { pay§ } = require("./a.cjs"); // FINDING`,
    },
    "a require inside try": {
      "rates§.js": deleted,
      "b.js": `try { require("./rates§"); } catch {} // LEAD`,
    },
    "a fixture": { "a.ts": renamed, "fixtures/b.ts": `import { pay§ } from "../a"; // LEAD` },
    "a method, by name": {
      "a.ts": ["export class Cart§ {\n  addItem§() {}\n}", "export class Cart§ {\n  put§() {}\n}"],
      "b.ts": "export const fill = (shop) => shop.cart().addItem§(); // LEAD",
    },
    "not a package that a fixture now imitates": {
      "core/package.json": `{ "name": "core§", "main": "index.js" }`,
      "core/index.js": ["export const pay§ = 1;", "export const pay§ = 2;"],
      "fixtures/core/package.json": [null, `{ "name": "core§" }`],
      "app/b.js": `import { pay§ } from "core§";`,
    },
    "not a name that is now re-exported": {
      "a.ts": ["export function pay§() {}", `export * from "./c";`],
      "c.ts": [null, "export const pay§ = () => §;"],
      "b.ts": `import { pay§ } from "./a";`,
    },
    "a name that a package's star export may supply": {
      "a.ts": ["export function pay§() {}", `export * from "payments";`],
      "b.ts": `import { pay§ } from "./a"; // LEAD`,
    },
    "not a name that is now destructured": {
      "a.ts": ["export const pay§ = 1;", "export const { x: [pay§ = 1] } = load();"],
      "b.ts": `import { pay§ } from "./a";`,
    },
    "not exports that are computed": {
      "a.cjs": ["exports.pay§ = 1;", "Object.assign(exports, load());"],
      "b.cjs": `const { pay§ } = require("./a.cjs");`,
    },
    "not a file that became a folder": {
      "rates§.js": deleted,
      "rates§/index.ts": [null, "export const rate§: number = 2 * 21;"],
      "b.ts": `import { rate§ } from "./rates§";`,
    },
    "a file that an old pattern of .gitignore fits": {
      ".gitignore": "build\n!src/build",
      "src/build/rates§.ts": deleted,
      "b.ts": `import { rate§ } from "./src/build/rates§"; // LEAD`,
    },
    "not a file that is now ignored": {
      "rates§.ts": deleted,
      ".gitignore": [null, "/rates§.ts"],
      "b.ts": `import { rate§ } from "./rates§";`,
    },
    "not a namesake, a comment or a shadowed namespace": {
      "a.ts": renamed,
      "c.ts": "export function pay§() {}",
      "b.ts": `import { pay§ } from "./c";\nimport * as a from "./a";\n// a.pay§()\nconst f = (a) => a.pay§();`,
    },
    "not what the base already lacked": {
      "a.ts": renamed,
      "b.ts": `import { never§, settle§ } from "./a";\nimport { pay§ } from "./nowhere";`,
    },
    "not a cycle of star exports": {
      "a.ts": [`export * from "./c";\nexport const x§ = 1;`, `export * from "./c";`],
      "c.ts": `export * from "./a";\nexport const x§ = 2;`,
      "b.ts": `import { x§ } from "./a";`,
    },
  });
});
