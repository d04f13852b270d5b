// What a second review costs, once the first one's finding has been fixed in one file.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inquestScript } from "./support/answers.js";
import { commit, withChange } from "./support/change.js";
import { atMost } from "./support/figures.js";
import { review } from "./support/inquest.js";
import { withModelServer } from "./support/model-server.js";
import { withClearedEnvironment } from "./support/scratch.js";
import { countTokens } from "./support/tokens.js";

const LEVELS = ["medium", "low"];
/** The generated change is small, so the fixed part of each brief weighs more in it. */
const TARGETS = { real: 0.2, generated: 0.3 };
const ONE_FINDING = { "all-angles": 1, "line-scan": 1 };

export async function benchRereview({ repository, range }) {
  const rows = {};
  const figures = [];
  for (const level of LEVELS) {
    const [first, second] = await withChange({ repository, range }, (change) =>
      withClearedEnvironment((env) => reviewTwice(change, env, level)),
    );
    Object.assign(rows, { [`${level}, first`]: first, [`${level}, after the fix`]: second });
    const name = `prompt tokens of the second review over the first's, ${level}`;
    figures.push(
      atMost(name, second.tokens / first.tokens, repository ? TARGETS.real : TARGETS.generated),
    );
  }
  console.table(rows, ["requests", "tokens", "fresh", "findings"]);
  return figures;
}

/** Both reviews use one server, because a model is known by its address too. */
function reviewTwice(change, env, level) {
  let script;
  return withModelServer({ script: (...request) => script(...request) }, async (server) => {
    const reviewWith = async (answers) => {
      script = inquestScript(answers);
      const { report } = await review(change, env, server, ["--level", level]);
      return { ...countTokens(server.prompts.splice(0)), findings: report.findings.length, report };
    };
    const first = await reviewWith({ findings: ONE_FINDING });
    const finding = first.report.findings.find(({ slug }) => slug === "empty-input");
    if (!finding) throw new Error("The change adds no line that a finding could be put on.");
    editBeside(change.cwd, finding);
    return [first, await reviewWith({ verdict: "refuted" })];
  });
}

/** The dearer kind of fix: the blamed line stays, so a verifier must judge the finding again. */
function editBeside(cwd, { file, line }) {
  const lines = readFileSync(join(cwd, file), "utf8").split("\n");
  lines.splice(line - 1, 0, "// An empty input no longer gets here.");
  writeFileSync(join(cwd, file), lines.join("\n"));
  commit(cwd, "Turn an empty input away");
}
