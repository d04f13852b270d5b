// Runs the checks over the last commits of real repositories. Merged commits are mostly sound, so
// what the checks say about them is mostly noise, and each blocking finding deserves a reading.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { review } from "../dist/index.js";

const USAGE = "Usage: npm run noise -- <repository>… [--commits N] [--verbose]";

function readArguments() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      commits: { type: "string", default: "100" },
      verbose: { type: "boolean", default: false },
    },
  });
  if (positionals.length === 0) throw new Error("Name at least one repository.");
  if (!/^[1-9]\d*$/.test(values.commits)) throw new Error("--commits takes a positive number.");
  // npm runs a script in the package's folder, and says in INIT_CWD where the user stood.
  const folders = positionals.map((path) => resolve(process.env.INIT_CWD ?? ".", path));
  const repositories = folders.map((cwd) => ({ cwd, commits: lastCommits(cwd, values.commits) }));
  return { repositories, verbose: values.verbose };
}

function lastCommits(cwd, most) {
  const args = ["-C", cwd, "rev-list", "--first-parent", `--max-count=${most}`, "HEAD"];
  return execFileSync("git", args, { encoding: "utf8", stdio: "pipe" }).trim().split("\n");
}

/** Reviews one commit with no model and none of the user's settings or earlier runs. */
async function checkCommit(cwd, commit) {
  const scratch = mkdtempSync(join(tmpdir(), "inquest-noise-"));
  const env = {
    PATH: process.env.PATH,
    HOME: process.env.HOME,
    XDG_CONFIG_HOME: join(scratch, "config"),
    INQUEST_STATE_DIR: join(scratch, "state"),
  };
  try {
    const scope = { kind: "commit", revisions: [commit] };
    const { findings, leads, checks } = await review({ cwd, env, scope });
    const failed = checks.filter(({ status }) => status === "error");
    return { findings, leads, crashes: failed.map(({ id, detail }) => `${id}: ${detail}`) };
  } catch (error) {
    return { findings: [], leads: [], crashes: [error.stack] };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function printCommit(name, { findings, leads, crashes }, verbose) {
  const print = (kind, check, { file, line, summary, quote }) => {
    console.log(`${kind} ${check} ${name} ${file}:${line} ${summary}`);
    console.log(`    ${JSON.stringify(quote.trim().slice(0, 160))}`);
  };
  for (const crash of crashes) console.log(`CRASH ${name} ${crash}`);
  for (const finding of findings) {
    if (finding.blocking) print("BLOCKS", finding.source, finding);
    else if (verbose) print("finding", finding.source, finding);
  }
  if (verbose) for (const lead of leads) print("lead", lead.check, lead);
}

function spread(counts) {
  const sorted = counts.toSorted((a, b) => a - b);
  const at = (share) => sorted[Math.min(Math.floor(sorted.length * share), sorted.length - 1)];
  return { "median leads": at(0.5), "90th percentile": at(0.9), most: at(1) };
}

/** One row of a table: what the checks that `counts` picks said about these commits. */
function tally(results, counts = () => true) {
  const findings = results.map((result) => result.findings.filter(({ source }) => counts(source)));
  const leads = results.map((result) => result.leads.filter(({ check }) => counts(check)).length);
  return {
    blocked: findings.filter((found) => found.some(({ blocking }) => blocking)).length,
    "with findings": findings.filter((found) => found.length > 0).length,
    "with leads": leads.filter((count) => count > 0).length,
    ...spread(leads),
  };
}

function printTables(byRepository) {
  const all = [...byRepository.values()].flat();
  const ids = all.flatMap(({ findings, leads }) => [
    ...findings.map(({ source }) => source),
    ...leads.map(({ check }) => check),
  ]);
  const checkRows = [...new Set(ids)]
    .sort((a, b) => a.localeCompare(b))
    .map((id) => [id, tally(all, (check) => check === id)]);
  const repositoryRows = [...byRepository, ["all", all]].map(([name, results]) => {
    const crashed = results.filter(({ crashes }) => crashes.length > 0).length;
    return [name, { commits: results.length, crashed, ...tally(results) }];
  });
  console.table(Object.fromEntries(checkRows));
  console.table(Object.fromEntries(repositoryRows));
}

async function measure({ repositories, verbose }) {
  const byRepository = new Map();
  for (const { cwd, commits } of repositories) {
    const results = [];
    for (const commit of commits) {
      const result = await checkCommit(cwd, commit);
      printCommit(`${basename(cwd)}@${commit.slice(0, 10)}`, result, verbose);
      if (result.crashes.length > 0) process.exitCode = 1;
      results.push(result);
    }
    byRepository.set(`${basename(cwd)}@${commits[0].slice(0, 10)}`, results);
  }
  printTables(byRepository);
}

let options;
try {
  options = readArguments();
} catch (error) {
  console.error(`${error.message.trim()}\n${USAGE}`);
  process.exit(2);
}
await measure(options);
