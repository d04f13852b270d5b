// Makes a clone ready to run: installs the dependencies and builds, each only when out of date.
// All output goes to stderr, so that `npm start -- --format json` leaves stdout to the report.
import { spawnSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const COMPILER = join(root, "node_modules/typescript/bin/tsc");
const BUNDLER = join(root, "scripts/bundle.js");
const BUILD_STAMP = join(root, "dist/.built");

function run(command, args, options = {}) {
  const { status } = spawnSync(command, args, { cwd: root, stdio: ["ignore", 2, 2], ...options });
  if (status !== 0) {
    console.error(`Set-up failed at: ${command} ${args.join(" ")}`);
    process.exit(status ?? 1);
  }
}

function modified(path) {
  return existsSync(path) ? statSync(path).mtimeMs : 0;
}

function newestSource() {
  const source = join(root, "src");
  const entries = ["", ...readdirSync(source, { recursive: true })];
  const files = entries.map((entry) => join(source, entry));
  // The bundle holds copies of the libraries, so it is out of date when they change.
  return Math.max(...[...files, BUNDLER, join(root, "package-lock.json")].map(modified));
}

if (!existsSync(COMPILER)) {
  console.error("Installing dependencies…");
  const flags = ["--include=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--global=false"];
  run("npm", ["ci", ...flags], { shell: process.platform === "win32" });
}

if (newestSource() > modified(BUILD_STAMP)) {
  console.error("Building…");
  rmSync(join(root, "dist"), { recursive: true, force: true });
  // Types are checked by `npm run check`; leaving that out here makes the first start quick.
  run(process.execPath, [COMPILER, "--noCheck"]);
  run(process.execPath, [BUNDLER]);
  chmodSync(join(root, "dist/cli/bin.js"), 0o755);
  writeFileSync(BUILD_STAMP, "");
}
