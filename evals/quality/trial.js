// One case under review. Its state is on the disk, so each run of the script takes it further.

import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { estimateTokenCount } from "tokenx";

const BIN = fileURLToPath(new URL("../../dist/cli/bin.js", import.meta.url));
const SCOPE = ["--commit", "HEAD"];

function inquest(folder, args, input) {
  const options = { input, encoding: "utf8", maxBuffer: Infinity };
  const { stdout, stderr } = spawnSync(process.execPath, [BIN, ...args, "-C", folder], options);
  if (!stdout) throw new Error(`inquest ${args.join(" ")} failed in ${folder}:\n${stderr}`);
  return JSON.parse(stdout);
}

function remembered(path, compute) {
  if (!existsSync(path)) writeFileSync(path, JSON.stringify(compute()));
  return JSON.parse(readFileSync(path, "utf8"));
}

export function reviewWithModel(folder, flags) {
  const review = () => inquest(folder, ["review", ...SCOPE, "--format", "json", ...flags]);
  const report = remembered(`${folder}.report.json`, review);
  return { report, tokens: report.usage.inputTokens + report.usage.outputTokens };
}

/** Gives the open tasks, or the report. `script` may answer a task in an agent's place. */
export function reviewWithHost(folder, flags, script = () => undefined) {
  const start = () => inquest(folder, ["host", "start", ...SCOPE, ...flags]);
  const { run, tasks: first } = remembered(`${folder}.start.json`, start);
  const saved = `${folder}.report.json`;
  const tasks = existsSync(saved) ? [] : openTasks(folder, run, script);
  if (tasks.length > 0) {
    const submit = ({ id }) => `node ${BIN} host submit -C ${folder} ${id}`;
    return { tasks: tasks.map((task) => ({ ...task, submit: submit(task) })) };
  }
  const report = remembered(saved, () => inquest(folder, ["show", run, "--format", "json"]));
  return { report, tokens: first.length > 0 ? briefTokens(dirname(first[0].brief)) : 0 };
}

function openTasks(folder, run, script) {
  const { tasks } = inquest(folder, ["host", "next", "--run", run]);
  const scripted = tasks.map((task) => [task, script(task)]).filter(([, answer]) => answer);
  for (const [{ id }, answer] of scripted) {
    inquest(folder, ["host", "submit", id], JSON.stringify(answer));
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
