// test/fixtures/format-1 is what version 0.1.0 stored, with `{root}` for the repository's path.
// Never write it anew: each later version must open it as it is, through a migration if need be.
import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bugIn, moduleOf, play } from "../fix/support.js";
import { finderAnswer, parseBrief, verifierAnswer } from "../support/answers.js";
import { inquest } from "../support/inquest.js";
import { repositoryAt } from "../support/repository.js";
import { FORMAT_1, repositoryWithStore } from "../support/stored-runs.js";

/** It found two bugs, and the one in stock.js was then dismissed. */
const REVIEW = "20261225-060159-113cf21";
/** It fixed price.js. */
const FIXING = "20261225-060203-04cb918";
/** Its finder has reported tax.js, and its verifiers have yet to answer. */
const HOSTED = "20261225-060205-0f8844e";

/** The repository as those runs left it. */
function storedRepository() {
  const work = {
    "src/price.js": moduleOf("price", 2),
    "src/stock.js": moduleOf("stock"),
    "src/tax.js": moduleOf("tax"),
  };
  return repositoryWithStore(work, "store");
}

test("a finished run shows every field that it was stored with, and its diff", async () => {
  const repository = storedRepository();
  const stored = JSON.parse(
    readFileSync(join(FORMAT_1, "store/runs", REVIEW, "report.json"), "utf8"),
  );
  const [json, html] = await Promise.all(
    ["json", "html"].map((format) => inquest(repository, ["show", REVIEW, "--format", format])),
  );

  expect(json.code).toBe(1);
  expect(json.json()).toMatchObject(stored);
  expect(html.stdout.replace(/<[^>]+>/g, "")).toContain("export function price()");
});

test("a repository that has since been moved keeps its runs and its undo", async () => {
  const { cwd, env } = storedRepository();
  renameSync(cwd, `${cwd}-moved`);
  const moved = repositoryAt(`${cwd}-moved`, env);
  expect((await inquest(moved, ["show", FIXING])).stderr).toBe("");
  expect((await inquest(moved, ["undo"])).code).toBe(0);
  expect(moved.read("src/price.js")).toBe(moduleOf("price"));
});

test("a fix is undone", async () => {
  const repository = storedRepository();
  expect((await inquest(repository, ["undo", "--run", FIXING])).code).toBe(0);
  expect(repository.read("src/price.js")).toBe(moduleOf("price"));
});

test("a host's run goes on to its end", async () => {
  const repository = storedRepository();
  const open = async () => (await inquest(repository, ["host", "next", "--run", HOSTED])).json();
  const judge = (text) => (text.includes("price") ? "refuted" : "confirmed");
  for (let state = await open(); !state.done; state = await open()) {
    for (const { id, role, brief } of state.tasks) {
      const asked = parseBrief(readFileSync(brief, "utf8"));
      const answer =
        role === "finder" ? finderAnswer(asked, [bugIn("tax")]) : verifierAnswer(asked, judge);
      await inquest(repository, ["host", "submit", id], { input: JSON.stringify(answer) });
    }
  }
  const report = (await inquest(repository, ["show", HOSTED, "--format", "json"])).json();
  expect(report).toMatchObject({ status: "complete", findings: [{ file: "src/tax.js" }] });
});

test("the config and the dismissal still apply, and the whole log is exported", async () => {
  const repository = storedRepository();
  const { report } = await play(repository, {}, { found: [bugIn("stock")] });
  expect(report.gate.failOn).toBe("medium");
  expect(report.dropped).toMatchObject([{ file: "src/stock.js", by: "memory" }]);

  await inquest(repository, ["learn", "export"]);
  const entriesOf = (text: string) =>
    text
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  const logged = entriesOf(readFileSync(join(FORMAT_1, "store/memory/log.jsonl"), "utf8"));
  expect(logged).toHaveLength(4);
  expect(entriesOf(repository.read(".inquest/log.jsonl"))).toEqual(
    expect.arrayContaining(logged.map((entry) => expect.objectContaining(entry))),
  );
});
