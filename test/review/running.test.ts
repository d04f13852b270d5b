// Running tests during a review. The scratch copy is used alone, so that no sandbox is needed.
import { realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execFileSync } from "node:child_process";
import { describe, expect, it } from "vitest";
import { finderAnswer, parseBrief, usualAnswer, verifierAnswer } from "../support/answers.js";
import { BROKEN_CART, cartRepository, offByOne } from "../support/cart.js";
import { inquest, reviewIn } from "../support/inquest.js";
import {
  FORMATS,
  hostNext,
  hostStart,
  hostSubmit,
  present,
  readBrief,
} from "../support/internals.js";
import { startModelServer, toolCall } from "../support/model-server.js";
import { scratchFolder } from "../support/repository.js";

const PROJECT = {
  "package.json": '{ "type": "module" }',
  ".inquest/config.yml": "commands:\n  testFile: node --test {file}\n",
};
const ALLOWED = { allowCommands: true, sandbox: false } as const;
const ONE_ITEM = "assert.equal(cart.total([{ price: 2 }]), 2);";

const testText = (body: string, imports = 'import * as cart from "./cart.js";') =>
  `import assert from "node:assert";\nimport test from "node:test";\n${imports}\ntest("one item", () => { ${body} });\n`;
const testOf = (content: string, file = "src/proof.test.js") => ({ file, content });

/** Reviews with a verifier that finds the cart's bug plausible, and hands in `test` every time. */
async function verifyWith(test, options: object = ALLOWED) {
  const repository = cartRepository(
    { ...PROJECT, "test/cart.test.js": "" },
    { "src/cart.js": `${BROKEN_CART}export const first = (items) => items[1].price;\n` },
  );
  const server = await startModelServer((asked) =>
    asked.role === "verifier"
      ? verifierAnswer(asked, () => ({ verdict: "plausible", test }))
      : finderAnswer(asked, [offByOne()]),
  );
  const review = () => reviewIn(repository, { ...server.options, level: "low", ...options });
  const report = await review();
  const verifiers = server.requests.filter(({ role }) => role === "verifier");
  return { report, finding: report.findings[0], verifiers, review, repository };
}

describe("a verdict's test", () => {
  it("confirms the finding when it fails only with the change, and is shown", async () => {
    const { report, finding, verifiers, review, repository } = await verifyWith(
      testOf(testText(ONE_ITEM)),
    );
    expect(finding).toMatchObject({ blocking: true, proof: { reproduced: true, base: "passes" } });
    expect(report.tests).toMatch(/1 passed .*; 1 finding tested, 1 reproduced$/);
    expect(verifiers).toHaveLength(1);
    expect(verifiers[0].brief).toMatch(/C1: .*node --test \{file\}.*test\/cart\.test\.js/);
    expect(repository.git("status", "--short").trim()).toBe("M src/cart.js");
    for (const format of FORMATS) {
      const text = await present(report, { format, patches: [] });
      expect(text, format).toContain("Cannot read properties of undefined");
      expect(text, format).toContain("cart.total(");
    }
    expect((await review()).findings[0].proof).toEqual(finding.proof);
  });

  it.each([
    [
      "new code that it imports",
      testText("first([{}]);", 'import { first } from "./cart.js";'),
      "absent",
    ],
    ["new code that it calls", testText("cart.first([{}]);"), "absent"],
    ["a crash outside a test", 'import { total } from "./cart.js";\ntotal([{}]);\n', "passes"],
  ])("reproduces %s", async (_, content, base) => {
    const { finding } = await verifyWith(testOf(content));
    expect(finding).toMatchObject({ verdict: "confirmed", proof: { reproduced: true, base } });
  });

  it.each([
    ["fails on both sides", testOf(testText("assert.fail();")), "fails", "without the change too"],
    ["passes", testOf(testText("")), undefined, "The test passes with"],
    ["does not load", testOf('import "./nope.js";'), undefined, "does not load"],
    ["replaces a file", testOf("throw 1;", "./src/cart.js"), undefined, "src/cart.js exists"],
    ["is outside the project", testOf("throw 1;", "../a.test.js"), undefined, "not be started"],
  ])("tells the verifier once when it %s", async (_, test, base, words) => {
    const { report, finding, verifiers } = await verifyWith(test);
    expect([report.status, finding.verdict]).toEqual(["complete", "plausible"]);
    expect([finding.proof?.reproduced, finding.proof?.base]).toEqual([false, base]);
    const told = verifiers.map(({ body }) => JSON.stringify(body.messages).includes(words));
    expect(told).toEqual([false, true]);
  });
});

it("draws no conclusion from a base that the sandbox could not copy", async () => {
  const repository = cartRepository({ ...PROJECT, "src/cart.test.js": testText(ONE_ITEM) });
  // No file system can hold this link, which has no target.
  const empty = repository.git("hash-object", "-w", "/dev/null");
  repository.git("update-index", "--add", "--cacheinfo", `120000,${empty},link`);
  repository.git("commit", "-qm", "Add a link");
  const test = testOf(testText("assert.fail();"));
  const server = await startModelServer((asked) =>
    asked.role === "verifier"
      ? verifierAnswer(asked, () => ({ verdict: "plausible", test }))
      : finderAnswer(asked, [offByOne()]),
  );
  expect(await reviewIn(repository, { ...server.options, ...ALLOWED })).toMatchObject({
    status: "incomplete",
    findings: [{ verdict: "plausible", proof: { reproduced: false } }],
    tests: expect.stringContaining("1 failing with the change and not checked further"),
  });
});

describe("nothing runs, and the report says why,", () => {
  it("unless commands are allowed", async () => {
    const { report, finding, verifiers } = await verifyWith(testOf(testText(ONE_ITEM)), {});
    expect([finding.proof, report.tests]).toEqual([undefined, "none ran: add --allow-commands"]);
    expect(verifiers[0].body.tools.map((tool) => tool.function.name)).not.toContain("run");
    expect(await present(report, { format: "text" })).toContain("none ran: add --allow-commands");
  });

  it("when no command fits", async () => {
    const config = "commands:\n  packages:\n    - { paths: [api/**], testFile: 'pytest {file}' }\n";
    const repository = cartRepository({ ".inquest/config.yml": config });
    expect((await reviewIn(repository, ALLOWED)).tests).toMatch(/^none ran: set commands.testFile/);
  });

  it("when the sandbox cannot start", async () => {
    const PATH = scratchFolder("path");
    symlinkSync(execFileSync("which", ["git"], { encoding: "utf8" }).trim(), join(PATH, "git"));
    const report = await reviewIn(cartRepository(PROJECT), { allowCommands: true, env: { PATH } });
    expect(report).toMatchObject({ exitCode: 0, tests: expect.stringMatching(/--no-sandbox/) });
  });
});

describe("the run tool", () => {
  it("runs an API model's test on the side that it names", async () => {
    const test = testOf(testText(ONE_ITEM));
    const server = await startModelServer((asked) => {
      const side = ["new", "old"][asked.body.messages.filter(({ role }) => role === "tool").length];
      return side && toolCall(asked, "run", { ...test, side });
    });
    await reviewIn(cartRepository(PROJECT), { ...server.options, ...ALLOWED, level: "medium" });
    const results = server.requests.at(-1)!.body.messages.filter(({ role }) => role === "tool");
    expect(results.map(({ content }) => content.split("\n")[0])).toEqual([
      "The test fails.",
      "The test passes.",
    ]);
  });

  it("is `host run` for a host, whose verdict's test runs on submit", async () => {
    const repository = cartRepository(PROJECT);
    const where = { cwd: repository.cwd, env: repository.env };
    const test = testOf(testText(ONE_ITEM));
    let state = await hostStart({ ...where, ...ALLOWED, level: "low" }, { singleContext: false });
    for (; !state.done; state = await hostNext(where)) {
      for (const { id, role } of state.tasks) {
        const asked = parseBrief(await readBrief(where, id));
        let answer = role === "finder" ? finderAnswer(asked, [offByOne()]) : usualAnswer(asked);
        if (role === "verifier") {
          expect(asked.brief).toContain(`inquest host run ${id}`);
          expect(asked.brief).toContain(`'${realpathSync(repository.cwd)}'`);
          const ran = await inquest(where, ["host", "run", id, test.file], { input: test.content });
          expect(ran.stdout).toMatch(/^The test fails\.\n.*reading 'price'/s);
          answer = verifierAnswer(asked, () => ({ test }));
        }
        await hostSubmit(where, id, { answer: JSON.stringify(answer) });
      }
    }
    const { findings } = (await inquest(where, ["show", "--format", "json"])).json();
    expect(findings[0].proof).toMatchObject({ reproduced: true, base: "passes" });
  });
});

describe("the existing tests", () => {
  const uses = 'import { total } from "./cart.js";';

  it("reports the existing tests that the change broke, and no others", async () => {
    const marker = JSON.stringify(join(scratchFolder("flaky"), "seen"));
    const flaky = `import fs from "node:fs";\n${uses}\nif (!fs.existsSync(${marker})) { fs.writeFileSync(${marker}, ""); total([{}]); }\n`;
    const repository = cartRepository({
      ...PROJECT,
      "src/broken.test.js": testText("assert.equal(total([{ price: 2 }]), 2);", uses),
      "src/old.test.js": testText("assert.equal(total([]), 1);", uses),
      "src/fine.test.js": testText("assert.ok(total);", uses),
      "src/flaky.test.js": flaky,
      "src/unrelated.test.js": "throw new Error();\n",
    });
    const report = await reviewIn(repository, ALLOWED);
    const proof = { reproduced: true, base: "passes", testFile: "src/broken.test.js" };
    expect(report.findings).toMatchObject([
      { file: "src/cart.js", line: 3, blocking: true, proof },
    ]);
    expect(report.tests?.split(/: |, /).toSorted()).toEqual([
      "1 broken by the change (src/broken.test.js)",
      "1 failing before the change too (src/old.test.js)",
      "1 flaky (src/flaky.test.js)",
      "1 passed (src/fine.test.js)",
      "4 related test files",
    ]);
  });

  it("still block when a model reviews too, and misses the fault", async () => {
    const repository = cartRepository({ ...PROJECT, "src/cart.test.js": testText(ONE_ITEM) });
    const server = await startModelServer((asked) => finderAnswer(asked, []));
    expect(await reviewIn(repository, { ...server.options, ...ALLOWED })).toMatchObject({
      status: "complete",
      findings: [{ source: "RUN-01", blocking: true }],
      tests: "1 related test file: 1 broken by the change (src/cart.test.js)",
    });

    for (const options of [server.options, { ...ALLOWED, timeout: 0.001 }, {}]) {
      expect(await reviewIn(repository, options)).toMatchObject({
        exitCode: 1,
        findings: [{ id: "F1", source: "RUN-01", proof: { reproduced: true } }],
      });
    }
    repository.write({ "src/cart.test.js": testText("") });
    const repeating = await startModelServer((asked) =>
      asked.role === "verifier"
        ? verifierAnswer(asked, () => ({ verdict: "plausible", sameAs: "K1" }))
        : finderAnswer(asked, [offByOne()]),
    );
    await reviewIn(repository, { ...repeating.options, level: "low" });
    expect(await reviewIn(repository)).toMatchObject({
      exitCode: 3,
      findings: expect.arrayContaining([
        expect.objectContaining({ id: "F1", source: "RUN-01", verdict: "unverified" }),
      ]),
      problems: [{ message: expect.stringMatching(/RUN-01 found a blocker.*--allow-commands/) }],
    });
    for (const options of [ALLOWED, {}]) {
      const { exitCode, findings } = await reviewIn(repository, options);
      expect([exitCode, findings.filter(({ source }) => source === "RUN-01")]).toEqual([0, []]);
    }
  });

  it("stops at the time limit, and says which tests it left", async () => {
    const repository = cartRepository({
      ...PROJECT,
      "src/cart.test.js": "setInterval(() => {}, 9);",
    });
    expect(await reviewIn(repository, { ...ALLOWED, timeout: 0.2 })).toMatchObject({
      findings: [],
      tests: "1 related test file: 1 out of time (src/cart.test.js)",
    });
  });
});
