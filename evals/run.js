// Reviews commits that are known to have brought a bug in, and reports what came of each.

import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { plantClaims, printVerdicts } from "./quality/claims.js";
import { layOut } from "./quality/lay-out.js";
import { printScores } from "./quality/score.js";
import { reviewWithHost, reviewWithModel } from "./quality/trial.js";

const USAGE = `Usage: npm run eval -- <cases.json> --clones <folder> --work <folder>
  [--case <id>]… [--size small|large] [--level <level>]
  [--model <name> [--base-url <url>] | --claims <claims.json>]
With no --model, it lists the tasks for host agents. Run it again when they have submitted.`;

const REVIEW_FLAGS = ["level", "model", "base-url"];
const EXIT_WAITING = 3;

// npm runs a script in the package's folder, and says in INIT_CWD where the user stood.
const pathOf = (path) => resolve(process.env.INIT_CWD ?? ".", path);
const readJson = (path) => JSON.parse(readFileSync(pathOf(path), "utf8"));

function readArguments() {
  const names = ["clones", "work", "size", "claims", ...REVIEW_FLAGS];
  const options = Object.fromEntries(names.map((name) => [name, { type: "string" }]));
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { ...options, case: { type: "string", multiple: true } },
  });
  if (positionals.length !== 1 || !values.clones || !values.work) {
    throw new Error("Name the cases, the clones and a folder to work in.");
  }
  if (values.claims && values.model) throw new Error("--claims needs host mode.");

  const claims = values.claims && readJson(values.claims).claims;
  const cases = readJson(positionals[0])
    .cases.filter(({ id }) => values.case?.includes(id) ?? true)
    .filter(({ size }) => size === (values.size ?? size))
    .filter(({ id }) => claims?.some((claim) => claim.case === id) ?? true);
  if (cases.length === 0) throw new Error("No case fits.");
  const flags = REVIEW_FLAGS.flatMap((name) => (values[name] ? [`--${name}`, values[name]] : []));
  const { clones, work, model } = values;
  return { cases, claims, flags, model, clones: pathOf(clones), work: pathOf(work) };
}

function advanceCase(known, { clones, work, flags, model, claims: allClaims }) {
  const folder = join(work, known.id);
  layOut(known, clones, folder);
  if (model) return { case: known, ...reviewWithModel(folder, flags) };
  const claims = allClaims?.filter((claim) => claim.case === known.id);
  const script = claims && plantClaims(folder, claims);
  return { case: known, claims, ...reviewWithHost(folder, flags, script) };
}

function evaluate(options) {
  const results = options.cases.map((known) => advanceCase(known, options));
  const tasks = results.flatMap((result) =>
    (result.tasks ?? []).map((task) => ({ case: result.case.id, ...task })),
  );
  if (tasks.length > 0) {
    console.log(JSON.stringify({ tasks }, undefined, 2));
    process.exitCode = EXIT_WAITING;
  } else if (options.claims) printVerdicts(results);
  else printScores(results);
}

try {
  evaluate(readArguments());
} catch (error) {
  console.error(`${error.message.trim()}\n${USAGE}`);
  process.exitCode = 2;
}
