import { execFile } from "node:child_process";
import { basename, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { finderAnswer, verifierAnswer } from "../support/answers.js";
import { cartRepository, CART, offByOne } from "../support/cart.js";
import { packagePath } from "../support/internals.js";
import { httpError, startModelServer, toolCall } from "../support/model-server.js";
import { scratchFolder, writeFiles } from "../support/repository.js";

const SHARED = "The loop runs one step too far";
const REFUTED = "An item without a price poisons the sum";
const GRADES = {
  [SHARED]: "serious",
  [REFUTED]: "real",
  "Only plain saw it": "real",
  "A nit": "minor",
};

test("the evaluation grades both arms blind, traces each loss, and goes on after a failure", async () => {
  const repository = cartRepository();
  const head = () => repository.git("rev-parse", "HEAD").trim();
  repository.commit({});
  const commit = head();
  repository.commit({ "src/cart.js": `${CART}// Mended later.\n` });
  const known = { id: "cart", repo: basename(repository.cwd), commit, fix: head() };
  const work = scratchFolder();
  writeFiles(work, { "cases.json": JSON.stringify({ cases: [known] }) });

  let isGraderDown = true;
  const server = await startModelServer((asked) => {
    const { role, brief, body } = asked;
    if (role === "finder") {
      const refuted = {
        summary: REFUTED,
        why: "NaN.",
        slug: "nan",
        line: 1,
        quote: "export function total(items) {",
      };
      return finderAnswer(asked, [offByOne({ summary: SHARED }), offByOne(refuted)]);
    }
    if (role === "verifier") {
      return verifierAnswer(asked, (text) => (text.includes(REFUTED) ? "refuted" : "confirmed"));
    }
    if (role === "plain") {
      if (body.messages.at(-1).role !== "tool") {
        return toolCall(asked, "read", { path: "src/cart.js" });
      }
      const place = { file: "src/cart.js", line: 3, details: "It does.", blocking: true };
      return {
        findings: [SHARED, "Only plain saw it", "A nit"].map((summary) => ({ ...place, summary })),
      };
    }
    if (isGraderDown) return httpError(400);
    const listed = [...brief.matchAll(/^\[(N\d+)\] \S+ (.*)$/gm)];
    const groups = Object.entries(GRADES).map(([defect, grade]) => {
      const findings = listed.filter((match) => match[2] === defect).map((match) => match[1]);
      return { findings, defect, grade, reason: "Read.", knownBug: defect === SHARED };
    });
    return { groups };
  });
  const args = [join(work, "cases.json"), "--clones", dirname(repository.cwd), "--work", work];
  const evaluate = () =>
    new Promise<{ code: unknown; stdout: string; stderr: string }>((resolve) => {
      const command = [packagePath("evals/run.js"), ...args, "--level", "low", ...server.flags];
      execFile(process.execPath, command, { env: repository.env }, (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, stdout, stderr }),
      );
    });

  expect(await evaluate()).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("cart failed: grader"),
  });
  const plain = server.requests.findLast(({ role }) => role === "plain")!;
  expect(plain.brief).toContain("isEmpty");
  expect(plain.brief).not.toContain("Mended later");
  server.requests.length = 0;
  isGraderDown = false;
  const { code, stdout } = await evaluate();

  expect([code, server.requests.map(({ role }) => role)]).toEqual([0, ["grader"]]);
  expect(server.requests[0]?.brief).toContain("Mended later");
  expect(stdout).toContain("| Real defects, of 3 | Serious ones, of 1 |");
  expect(stdout).toMatch(
    /Inquest, all \| 1 \| 1 \| 1 \| 0% \(0 of 1\) \| 1 \| 100% \(1 of 1\) \| [1-9]/,
  );
  expect(stdout).toContain("names them | 1 | 1 | 1 | 0% (0 of 1) | 1 |");
  expect(stdout).toContain("A plain request | 3 | 2 | 1 | 33% (1 of 3) | 1 | 33% (1 of 3) |");
  expect(stdout).toContain(`| real | dropped by verifier | no | src/cart.js:1 ${REFUTED} |`);
  expect(stdout).toContain(
    "| real | not found by a finder | yes | src/cart.js:3 Only plain saw it |",
  );
});
