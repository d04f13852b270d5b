// Answers over the limit by each way in, and reports of thousands of findings in each format.

import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { FORMATS } from "../dist/formats/formats.js";
import { lines, MB, times } from "./limits-changes.js";
import { inquestScript } from "./support/answers.js";
import { withModelServer } from "./support/model-server.js";

const OVER_THE_LIMIT = /limit of 4 MB/;
const HUGE = { findings: [], reply: "word ".repeat(MB) };
const MANY = 3000;

const edit = () => ({ "a.js": "export const a = 1;\n" });
const rowOf = (n) => `export const price${n} = (items) => items[${n}].cents;`;

function reviewWith(script, flags = []) {
  return (inquest, last) =>
    withModelServer({ script }, ({ url }) =>
      inquest(["--model", "compatible:scripted", "--base-url", url, ...flags], last),
    );
}

async function firstTask(inquest) {
  const { stdout } = await inquest(["host", "start", "--level", "low"]);
  return JSON.parse(stdout).tasks[0].id;
}

async function submitOverMcp(inquest, _last, launch) {
  const input = { task: await firstTask(inquest), answer: HUGE };
  const client = new Client({ name: "bench", version: "0" });
  await client.connect(new StdioClientTransport({ ...launch(["mcp"]), stderr: "ignore" }));
  try {
    const { content } = await client.callTool({ name: "task_submit", arguments: input });
    return { stdout: content[0].text, stderr: "" };
  } finally {
    await client.close();
  }
}

/** The first two finders blame every line of the file. */
function blameEveryLine() {
  const usual = inquestScript();
  let finders = 0;
  return (brief) => {
    const reply = usual(brief);
    if (!reply.input.findings || ++finders > 2) return reply;
    const findings = times(MANY, (n) => ({
      file: "prices.js",
      line: n + 1,
      quote: rowOf(n),
      summary: `Item ${n} may be missing`,
      severity: "low",
      slug: `missing-item-${n}`,
    }));
    return { ...reply, input: { ...reply.input, findings } };
  };
}

function inEveryFormat(review) {
  return async (inquest, last) => {
    const result = await review(inquest, last);
    for (const format of FORMATS) await inquest(["show", "--all", "--format", format], last);
    return result;
  };
}

function hostAnswer(name, text) {
  return {
    name: `an answer of ${name}`,
    change: edit,
    act: async (inquest, last) =>
      inquest(["host", "submit", await firstTask(inquest)], { ...last, input: text() }),
    codes: [2],
    says: /rejected/,
  };
}

export const ANSWER_CASES = [
  {
    name: "an answer over 4 MB from an API",
    change: edit,
    act: reviewWith(() => ({ tool: "submit", input: HUGE }), ["--level", "low"]),
    codes: [3],
    says: OVER_THE_LIMIT,
  },
  {
    name: "an endless answer from exec:",
    change: edit,
    args: ["--model", "exec:yes", "--level", "low"],
    codes: [3],
    says: OVER_THE_LIMIT,
  },
  {
    name: "an answer over 4 MB to host submit",
    change: edit,
    act: async (inquest, last) =>
      inquest(["host", "submit", await firstTask(inquest)], {
        ...last,
        input: JSON.stringify(HUGE),
      }),
    codes: [2],
    says: OVER_THE_LIMIT,
  },
  {
    name: "an answer over 4 MB to validate",
    change: () => ({ "answer.json": 8192 * MB }),
    args: ["validate", "answer.json"],
    codes: [2],
    says: OVER_THE_LIMIT,
  },
  {
    name: "an answer over 4 MB through MCP",
    change: edit,
    act: submitOverMcp,
    says: OVER_THE_LIMIT,
  },
  hostAnswer("deep nesting", () => `${'{"a":'.repeat(600_000)}1${"}".repeat(600_000)}`),
  hostAnswer("open braces", () => '{"'.repeat(2 * MB - 1)),
  hostAnswer("a million empty findings", () =>
    JSON.stringify({ findings: times(1e6, () => ({})) }),
  ),
  hostAnswer("500,000 strings", () =>
    JSON.stringify({ fileCoverage: times(5e5, (n) => n.toString(36)) }),
  ),
  hostAnswer("a quote of 3 MB of spaces", () =>
    JSON.stringify({
      findings: [
        { file: "a.js", line: 1, summary: "x", severity: "low", quote: `${" ".repeat(3 * MB)}x` },
      ],
    }),
  ),
  {
    name: "3,000 findings of a model, in every format",
    change: () => ({ "prices.js": lines(MANY, rowOf) }),
    act: inEveryFormat(reviewWith(blameEveryLine(), ["--level", "high"])),
    says: /finding/,
  },
  {
    name: "10,000 findings and 10,000 leads of checks, in every format",
    change: () =>
      Object.fromEntries(
        times(1000, (file) => [
          `test/part${file}.test.js`,
          lines(10, (n) => `test.only("case ${n}", () => {});`),
        ]).concat(
          times(1000, (file) => [`src/part${file}.js`, lines(10, (n) => `eval(input${n});`)]),
        ),
      ),
    act: inEveryFormat((inquest, last) => inquest([], last)),
    codes: [0, 1],
    says: /finding/,
  },
];
