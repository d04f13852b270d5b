// What a finder's brief holds beside the patch, and what it leaves out.
import { expect, test } from "vitest";
import { reviewIn } from "../support/inquest.js";
import { startModelServer } from "../support/model-server.js";
import { createRepository } from "../support/repository.js";

const lines = (length, lineAt) => Array.from({ length }, (_, n) => `${lineAt(n)}\n`).join("");

async function briefsOf(repository, options = {}) {
  const server = await startModelServer();
  const report = await reviewIn(repository, { ...server.options, level: "low", ...options });
  return { report, briefs: server.requests.map(({ brief }) => brief) };
}

test("a brief has callees whole, little of tests and renames, and no namesakes", async () => {
  const files = (name, body) => ({
    "src/job.js": `import { round } from "./round.js";\nexport class Job {\n  run(n) {\n    return ${body};\n  }\n}\n`,
    "test/job.test.js": lines(20, (n) => (n === 10 ? `check(${body});` : `setUp${n}();`)),
    ...Object.fromEntries(
      ["a", "b", "c"].map((id) => [`src/${id}.js`, `before_${id}();\n${name}(1);\n`]),
    ),
  });
  const repository = createRepository({
    ...files("send", "n"),
    "src/round.js": "export function round(n) {\n  return Math.floor(n);\n}\n",
    "src/other.js": lines(13, (n) => `task${n}.run(); // Not a Job.`),
    "src/queue.js": 'import { Job } from "./job.js";\nexport const next = (job) => job.run(1);\n',
  });
  repository.write(files("post", "round(n)"));
  const [brief] = (await briefsOf(repository)).briefs;

  expect(brief).toContain("src/round.js:\n1 export function round(n) {\n2   return Math.floor(n);");
  expect(brief).toContain("src/queue.js:2");
  expect(brief).not.toContain("src/other.js");
  expect(brief.match(/setUp\d+/g)).toHaveLength(6);
  expect([brief.match(/before_/g).length, brief.match(/\+ post/g).length]).toEqual([1, 3]);
  expect(brief).not.toContain("reviewed separately");
});

test("a shard is told what the others hold, and a peer is alike in code", async () => {
  const module = (word) => lines(200, (n) => `export const ${word}Number${n} = ${n};`);
  const repository = createRepository({
    "src/user-store.js": module("stored"),
    "src/app-store.js": module("listed"),
  });
  repository.write({ "src/cart-store.js": module("stored"), "lib/rates.js": module("rate") });
  repository.commit({}, "Add two files");
  const { briefs, report } = await briefsOf(repository, { contextWindow: 12_000 });

  const others = briefs.map((brief) => /"other parts">\n(.*)/.exec(brief)?.[1]);
  expect(others.toSorted((a, b) => a.localeCompare(b))).toEqual([
    "lib/rates.js",
    "src/cart-store.js",
  ]);
  expect(report.map.peers.items).toEqual([
    { file: "src/cart-store.js", peers: ["src/user-store.js"] },
  ]);
});
