// Reviews real changes, beside a plain request to the same model, and reports what came of each.

import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import PQueue from "p-queue";
import { plantClaims, printVerdicts } from "./quality/claims.js";
import { compare, comparisonText } from "./quality/compare.js";
import { layOut, scopeFlags } from "./quality/lay-out.js";
import { printScores } from "./quality/score.js";
import { reviewWithHost } from "./quality/trial.js";

const USAGE = `Usage: npm run eval -- <cases.json>… --clones <folder> --work <folder>
  [--case <id>]… [--size small|large] [--level <level>] [--jobs 4] [--stagger <seconds>]
  [--model <name> [--base-url <url>] [--context-window <tokens>] [--timeout <seconds>]
   [--allow-incomplete] | --claims <claims.json>]
With no --model, it lists the tasks for host agents. Run it again when they have submitted.`;

const REVIEW_FLAGS = ["level", "model", "context-window", "timeout"];
const EXIT_FAILED = 1;
const EXIT_USAGE = 2;
const EXIT_WAITING = 3;

// npm runs a script in the package's folder, and says in INIT_CWD where the user stood.
const pathOf = (path) => resolve(process.env.INIT_CWD ?? ".", path);
const readJson = (path) => JSON.parse(readFileSync(pathOf(path), "utf8"));

function readArguments() {
  const names = [
    "clones",
    "work",
    "size",
    "claims",
    "base-url",
    "jobs",
    "stagger",
    ...REVIEW_FLAGS,
  ];
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      ...Object.fromEntries(names.map((name) => [name, { type: "string" }])),
      case: { type: "string", multiple: true },
      "allow-incomplete": { type: "boolean" },
    },
  });
  if (positionals.length === 0 || !values.clones || !values.work) {
    throw new Error("Name the cases, the clones and a folder to work in.");
  }
  if (values.claims && values.model) throw new Error("--claims needs host mode.");
  const number = (name, min = 1) => {
    if (values[name] === undefined) return undefined;
    if (/^\d+$/.test(values[name]) && Number(values[name]) >= min) return Number(values[name]);
    throw new Error(`--${name} takes a whole number from ${min} up.`);
  };

  const claims = values.claims && readJson(values.claims).claims;
  return {
    cases: chooseCases(
      positionals.flatMap((path) => readJson(path).cases),
      values,
      claims,
    ),
    claims,
    clones: pathOf(values.clones),
    work: pathOf(values.work),
    jobs: number("jobs") ?? 4,
    stagger: number("stagger", 0) ?? 2,
    allowIncomplete: values["allow-incomplete"],
    flags: REVIEW_FLAGS.flatMap((name) => (values[name] ? [`--${name}`, values[name]] : [])),
    modelOptions: values.model && {
      model: values.model,
      baseUrl: values["base-url"],
      contextWindow: number("context-window"),
      timeout: number("timeout"),
    },
  };
}

function chooseCases(all, values, claims) {
  const ids = all.map(({ id }) => id);
  const repeated = ids.find((id, index) => ids.indexOf(id) !== index);
  if (repeated) throw new Error(`Two cases have the id ${repeated}.`);
  const unknown = values.case?.find((id) => !ids.includes(id));
  if (unknown) throw new Error(`No case has the id ${unknown}.`);
  const cases = all
    .filter(({ id }) => values.case?.includes(id) ?? true)
    .filter(({ size }) => size === (values.size ?? size))
    .filter(({ id }) => claims?.some((claim) => claim.case === id) ?? true);
  if (cases.length === 0) throw new Error("No case fits.");
  return cases;
}

async function advanceCase(known, options) {
  const folder = join(options.work, known.id);
  const flags = [...scopeFlags(known), ...options.flags];
  await layOut(known, options.clones, folder);
  if (options.modelOptions) return compare(known, folder, flags, options);
  const claims = options.claims?.filter((claim) => claim.case === known.id);
  const script = claims && plantClaims(folder, claims);
  return { case: known, claims, ...(await reviewWithHost(folder, flags, script)) };
}

/** Starts are staggered, because a case is busy with git and parsing until it waits for a model. */
async function advanceCases(options) {
  const queue = new PQueue({ concurrency: options.jobs });
  const attempts = options.cases.map((known, index) =>
    queue.add(async () => {
      if (index < options.jobs) await sleep(index * options.stagger * 1000);
      try {
        const result = await advanceCase(known, options);
        if (result.groups) console.error(`${known.id} is graded.`);
        return [result];
      } catch (error) {
        console.error(`${known.id} failed: ${error.message.trim()}`);
        return [];
      }
    }),
  );
  return (await Promise.all(attempts)).flat();
}

function print(results, { claims, modelOptions }) {
  const tasks = results.flatMap((result) =>
    (result.tasks ?? []).map((task) => ({ case: result.case.id, ...task })),
  );
  if (tasks.length > 0) {
    console.log(JSON.stringify({ tasks }, undefined, 2));
    process.exitCode = EXIT_WAITING;
  } else if (modelOptions) console.log(comparisonText(results));
  else if (claims) printVerdicts(results);
  else printScores(results);
}

let options;
try {
  options = readArguments();
} catch (error) {
  console.error(`${error.message.trim()}\n${USAGE}`);
  process.exit(EXIT_USAGE);
}
const results = await advanceCases(options);
if (results.length > 0) print(results, options);
const failed = options.cases.length - results.length;
if (failed > 0) {
  console.error(
    `${failed} of ${options.cases.length} cases failed and are left out. Run again to go on with them.`,
  );
  process.exitCode = EXIT_FAILED;
}
