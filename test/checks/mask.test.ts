import fc from "fast-check";
import { expect, test } from "vitest";
import { seeded } from "../support/fuzz.js";
import { containsMask, MASK, maskSecrets } from "../support/internals.js";
import { noise, privateKey, TOKENS } from "./secrets-samples.js";

const { lines, body } = privateKey("mask");
const [HEADER, , , , FOOTER] = lines;
const VALUE = noise("value", 40);

test.each([
  ...Object.values(TOKENS).map((token) => [`use("${token}");`, `use("${MASK}");`]),
  [`AWS_SECRET_ACCESS_KEY=${VALUE}\r\nnext`, `AWS_SECRET_ACCESS_KEY=${MASK}\r\nnext`],
  [`password: ${VALUE}\nuser: app`, `password: ${MASK}\nuser: app`],
  [`redis${":"}//:${VALUE}@cache:6379`, `redis${":"}//:${MASK}@cache:6379`],
  ["xKqZpWvBnR", MASK].map((value) => `redis${":"}//app:${value}@db.shop.io\n\nuse("${value}")`),
  [`"Bearer ${VALUE}"`, `"Bearer ${MASK}"`],
  [`token = "${TOKENS.github}"`, `token = "${MASK}"`],
  [lines.join("\n"), [HEADER, MASK, MASK, MASK, FOOTER].join("\n")],
])("only the secret is masked (%#)", async (text, masked) => {
  expect(await maskSecrets(text)).toBe(masked);
  expect(containsMask(masked)).toBe(true);
});

test.each([
  ["with CRLF", lines.join("\r\n")],
  ["in JSON", JSON.stringify(lines.join("\n"))],
  ["on one line", lines.join(" ")],
  ["in a comment", lines.map((line) => `# ${line}`).join("\n")],
  ["appended line by line", lines.map((line) => `key.append("${line}\\n");`).join("\n")],
  ["encrypted", [HEADER, "Proc-Type: 4,ENCRYPTED", "", ...body, FOOTER].join("\n")],
  ["with no last line", lines.slice(0, -1).join("\n")],
])("no line of a private key is left, %s", async (_, text) => {
  const masked = await maskSecrets(text);
  for (const line of body) expect(masked).not.toContain(line.slice(0, 8));
  expect(masked.split("\n")).toHaveLength(text.split("\n").length);
});

test.each([
  "const token = readToken(request);",
  'const password = "correct-horse-battery";',
  "token: process.env.GITHUB_TOKEN_V2",
  'token: "/api/v1/auth/token"',
  "secret = base64UrlDecode32",
  `"integrity": "sha512-${noise("hash", 86)}=="`,
  `const HEADER = "${HEADER}";\nconst FOOTER = "${FOOTER}";`,
  "https://user:${PASSWORD}@example.com and git@example.com:owner/name.git",
  "task-runner-with-a-very-long-name-v2",
])("ordinary text is left alone: %s", async (text) => {
  expect(await maskSecrets(text)).toBe(text);
});

test("whatever surrounds a secret, it goes, the lines stay, and masking again changes nothing", async () => {
  const piece = fc.constantFrom(
    HEADER,
    FOOTER,
    ...body,
    "\n",
    "\r\n",
    '"',
    "token=",
    "://a:",
    "@b",
    " ",
    "é",
  );
  const around = fc.array(piece, { maxLength: 8 }).map((pieces) => pieces.join(""));
  const token = fc.constantFrom(...Object.values(TOKENS));
  const property = fc.asyncProperty(around, token, around, async (before, secret, after) => {
    const text = `${before} ${secret} ${after}`;
    const masked = await maskSecrets(text);
    expect(masked).not.toContain(secret.slice(-12));
    expect(masked.match(/\r?\n/g)).toEqual(text.match(/\r?\n/g));
    expect(await maskSecrets(masked)).toBe(masked);
  });
  await fc.assert(property, seeded(1, 100));
});
