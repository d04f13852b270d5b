// How often REF-01 or REF-02 finds a user that a real commit would have forgotten.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { review } from "../dist/index.js";
import { casesIn } from "./reach-cases.js";

const USAGE = "Usage: npm run reach -- [--cases 40] [--skip 0] <repository>…";
const COMMITS_SEARCHED = 3000;
const CHECKS = ["REF-01", "REF-02"];

const { values, positionals: repositories } = parseArgs({
  allowPositionals: true,
  options: { cases: { type: "string", default: "40" }, skip: { type: "string", default: "0" } },
});
if (repositories.length === 0 || !(Number(values.cases) > 0) || !(Number(values.skip) >= 0)) {
  console.error(USAGE);
  process.exit(2);
}

const scratch = mkdtempSync(join(tmpdir(), "inquest-reach-"));
const env = {
  PATH: process.env.PATH,
  HOME: scratch,
  GIT_AUTHOR_NAME: "reach",
  GIT_AUTHOR_EMAIL: "reach@example.com",
  GIT_COMMITTER_NAME: "reach",
  GIT_COMMITTER_EMAIL: "reach@example.com",
};

try {
  const results = [];
  for (const [at, repository] of repositories.entries()) {
    const share = Math.ceil((Number(values.cases) - results.length) / (repositories.length - at));
    // npm runs a script in the package's folder, and says in INIT_CWD where the user stood.
    const folder = resolve(process.env.INIT_CWD ?? ".", repository);
    results.push(...(await measure(folder, join(scratch, `clone-${at}`), share)));
  }
  for (const language of new Set(results.map((result) => result.language))) {
    printTotal(
      language,
      results.filter((result) => result.language === language),
    );
  }
  printTotal("All", results);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

/** Works in a clone that borrows the repository's objects, so the repository is never written to. */
async function measure(repository, cwd, share) {
  const run = (folder, args) =>
    execFileSync("git", args, {
      cwd: folder,
      env,
      encoding: "utf8",
      maxBuffer: 2 ** 30,
      stdio: "pipe",
    });
  const git = (...args) => run(cwd, args);
  run(scratch, ["clone", "--quiet", "--shared", "--no-checkout", repository, cwd]);

  const window = [`--skip=${values.skip}`, `--max-count=${COMMITS_SEARCHED}`];
  const commits = git("rev-list", "--min-parents=1", "--max-parents=1", ...window, "HEAD");
  const results = [];
  if (share === 0) return results;
  for (const found of casesIn(git, commits.split("\n").filter(Boolean))) {
    const report = await review({
      cwd,
      env,
      scope: { kind: "commit", revisions: [forgetUser(git, found)] },
    });
    const outcome = outcomeOf(report, found.user);
    const { commit, kind, name, user } = found;
    console.log(
      [outcome.padEnd(7), basename(repository), commit.slice(0, 10), kind, name, user].join(" "),
    );
    results.push({ ...found, outcome });
    if (results.length === share) break;
  }
  return results;
}

/** The same commit, with the user's file as its parent had it. */
function forgetUser(git, { commit, user }) {
  git("read-tree", commit);
  const [mode, , blob] = git("ls-tree", `${commit}^`, "--", user).split(/\s/);
  git("update-index", "--cacheinfo", mode, blob, user);
  return git(
    "commit-tree",
    "-p",
    `${commit}^`,
    "-m",
    "Forget one user",
    git("write-tree").trim(),
  ).trim();
}

function outcomeOf({ findings, leads }, user) {
  const pointsAtUser = (hit) => [hit, ...hit.also].some(({ file, side }) => file === user && !side);
  if (findings.some((each) => CHECKS.includes(each.source) && pointsAtUser(each))) return "finding";
  return leads.some((each) => CHECKS.includes(each.check) && pointsAtUser(each))
    ? "lead"
    : "missed";
}

function printTotal(label, results) {
  const [findings, leads] = ["finding", "lead"].map(
    (outcome) => results.filter((result) => result.outcome === outcome).length,
  );
  const percent = Math.round((100 * (findings + leads)) / Math.max(1, results.length));
  console.log(
    `${label}: ${findings + leads} of ${results.length} (${percent}%), ${findings} as findings`,
  );
}
