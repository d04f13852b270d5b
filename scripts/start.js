// `npm start` reviews an example repository; `npm start -- <arguments>` runs the command.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const example = join(root, ".example");
const BLOCKED = 1;

function inquest(args, options) {
  const bin = join(root, "dist/cli/bin.js");
  return spawnSync(process.execPath, [bin, ...args], { stdio: "inherit", ...options }).status ?? 3;
}

/** The user's model, hooks and signing key have no business in an example. */
function plainEnvironment() {
  const kept = Object.entries(process.env).filter(
    ([name]) => !/^(GIT|INQUEST|GITHUB|GITLAB|GITEA|CI)_/.test(name),
  );
  const nowhere = join(example, ".git", "no-settings");
  return {
    ...Object.fromEntries(kept),
    XDG_CONFIG_HOME: nowhere,
    GIT_CONFIG_GLOBAL: nowhere,
    GIT_CONFIG_NOSYSTEM: "1",
  };
}

function buildExample(env) {
  const identity = ["-c", "user.name=Example", "-c", "user.email=example@example.com"];
  const git = (...args) => execFileSync("git", [...identity, ...args], { cwd: example, env });
  rmSync(example, { recursive: true, force: true });
  cpSync(join(root, "examples/shop/base"), example, { recursive: true });
  git("init", "-q", "-b", "main");
  git("add", "-A");
  git("commit", "-q", "-m", "Open the shop");
  cpSync(join(root, "examples/shop/change"), example, { recursive: true });
}

function showExample() {
  const env = plainEnvironment();
  buildExample(env);
  console.log(
    "The repository in .example has a change that adds currencies and refunds to a shop.\n",
  );
  const code = inquest(["--allow-commands"], { cwd: example, env });
  if (code !== BLOCKED) {
    console.error(`The planted faults should have blocked, but the review exited ${code}.`);
    return 1;
  }
  console.log(
    "\nThat review exited 1, as a gate would. docs/guide.md goes on from here.\n" +
      "To review your own work: npm start -- -C <repository>",
  );
  return 0;
}

const args = process.argv.slice(2);
// npm runs scripts in the package's folder, and keeps the caller's in INIT_CWD.
process.exitCode = args.length > 0 ? inquest(args, { cwd: process.env.INIT_CWD }) : showExample();
