// Inquest's review of one case. Its state is on the disk, so each run of the script takes it further.

import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { estimateTokenCount } from "tokenx";
import { readAnswers } from "../../dist/store/answers.js";
import { openRepoContext, openRun } from "../../dist/store/runs.js";
import { countingPrompts } from "./prompt-tokens.js";
import { remembered } from "./remembered.js";

const BIN = fileURLToPath(new URL("../../dist/cli/bin.js", import.meta.url));

/** The command's output. Its exit code is ignored, since a review with a blocker exits 1. */
function inquest(folder, args, input = "") {
  return new Promise((resolve, reject) => {
    const options = { maxBuffer: Infinity, env: { ...process.env, NO_COLOR: "1" } };
    const child = execFile(
      process.execPath,
      [BIN, ...args, "-C", folder],
      options,
      (_, stdout, stderr) =>
        stdout ? resolve(stdout) : reject(new Error(`inquest ${args[0]} failed: ${stderr.trim()}`)),
    );
    child.stdin.end(input);
  });
}

const inquestJson = async (...args) => JSON.parse(await inquest(...args));

/**
 * Gives the text that a user sees by default, the report, every claim that a finder made, and the
 * uncached prompt tokens. A review that was stopped or had a task fail is resumed by the next call.
 */
export function reviewWithModel(folder, flags, { baseUrl, allowIncomplete }) {
  return remembered(`${folder}.inquest.json`, async () => {
    const review = (url) =>
      inquest(folder, ["review", "--resume", ...flags, ...(url ? ["--base-url", url] : [])]);
    const { result: text, uncached } = await countingPrompts(
      baseUrl,
      `${folder}.inquest.prompts.jsonl`,
      review,
    );
    const report = await inquestJson(folder, ["show", "--format", "json"]);
    const failure = report.problems.find(({ task }) => task);
    if (failure && !allowIncomplete) throw new Error(`${failure.task}: ${failure.message}`);
    const { inputTokens, cachedTokens } = report.usage;
    return {
      text,
      report,
      claims: await claimsOf(folder),
      uncached: uncached ?? inputTokens - cachedTokens,
    };
  });
}

/** The report says little of a claim that was dropped or merged, so these come from the store. */
async function claimsOf(folder) {
  const answers = await readAnswers(await openRun(await openRepoContext({ cwd: folder })));
  return [...answers.values()]
    .flatMap(({ result, salvage }) => (result ?? salvage)?.claims ?? [])
    .map(({ anchor: { file, line }, summary, why, impact }) => ({
      file,
      line,
      summary,
      why,
      impact,
    }));
}

/** Gives the open tasks, or the report. `script` may answer a task in an agent's place. */
export async function reviewWithHost(folder, flags, script = () => undefined) {
  const start = () => inquestJson(folder, ["host", "start", ...flags]);
  const { run, tasks: first } = await remembered(`${folder}.start.json`, start);
  const saved = `${folder}.report.json`;
  const tasks = existsSync(saved) ? [] : await openTasks(folder, run, script);
  if (tasks.length > 0) {
    const submit = ({ id }) => `node ${BIN} host submit -C ${folder} ${id}`;
    return { tasks: tasks.map((task) => ({ ...task, submit: submit(task) })) };
  }
  const report = await remembered(saved, () =>
    inquestJson(folder, ["show", run, "--format", "json"]),
  );
  return { report, tokens: first.length > 0 ? briefTokens(dirname(first[0].brief)) : 0 };
}

async function openTasks(folder, run, script) {
  const { tasks } = await inquestJson(folder, ["host", "next", "--run", run]);
  const scripted = tasks.map((task) => [task, script(task)]).filter(([, answer]) => answer);
  for (const [{ id }, answer] of scripted) {
    await inquest(folder, ["host", "submit", id], JSON.stringify(answer));
  }
  return scripted.length > 0 ? openTasks(folder, run, script) : tasks;
}

/** A host reports no usage. What its agents read beyond their briefs is not known. */
function briefTokens(folder) {
  return readdirSync(folder)
    .filter((name) => name.endsWith(".md"))
    .map((name) => estimateTokenCount(readFileSync(join(folder, name), "utf8")))
    .reduce((sum, tokens) => sum + tokens, 0);
}
