// A real Gitea on loopback, in a folder of its own, which stops when the test ends.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { freePort } from "../support/free-port.js";

const NOBODY = 65_534;

function settings(folder: string, port: number) {
  return `WORK_PATH = ${folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[api]
MAX_RESPONSE_ITEMS = 2
[picture]
DISABLE_GRAVATAR = true
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`;
}

/** Makes an account for each name. Its lists have pages of two, so that paging is put to use. */
export async function startGitea(names: string[]) {
  const folder = mkdtempSync(join(tmpdir(), "inquest-gitea-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  const port = await freePort();
  const config = join(folder, "app.ini");
  writeFileSync(config, settings(folder, port));

  // Gitea refuses to run as root, and another user may not be able to reach where it is installed.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  const program = join(folder, "gitea");
  copyFileSync(execFileSync("which", ["gitea"], { encoding: "utf8" }).trim(), program);
  if (user) for (const path of [folder, config]) chownSync(path, NOBODY, NOBODY);
  const options = { cwd: folder, env: { PATH: process.env.PATH, HOME: folder }, ...user };
  const run = (...args: string[]) =>
    execFileSync(program, ["--config", config, ...args], { ...options, encoding: "utf8" });

  run("migrate");
  for (const name of names) {
    const account = ["--username", name, "--email", `${name}@example.com`, "--random-password"];
    run("admin", "user", "create", ...account, "--must-change-password=false");
  }
  let issued = 0;
  const tokenOf = (name: string, scopes: string) => {
    const flags = ["--username", name, "--scopes", scopes, "--token-name", `t${issued++}`, "--raw"];
    return run("admin", "user", "generate-access-token", ...flags).trim();
  };
  const tokens = Object.fromEntries(names.map((name) => [name, tokenOf(name, "all")]));

  const server = spawn(program, ["--config", config, "web"], { ...options, stdio: "ignore" });
  const ended = once(server, "exit");
  onTestFinished(async () => {
    server.kill("SIGKILL");
    await ended;
  });
  const address = `http://127.0.0.1:${port}`;
  await vi.waitFor(() => fetch(`${address}/api/healthz`), { timeout: 60_000, interval: 200 });

  const api = async (name: string, method: string, path: string, body?: object) => {
    const headers = { authorization: `token ${tokens[name]}`, "content-type": "application/json" };
    const request = { method, headers, body: JSON.stringify(body) };
    const response = await fetch(`${address}/api/v1/${path}`, request);
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path} gave ${response.status}: ${text}`);
    return text ? JSON.parse(text) : undefined;
  };
  return { address, tokens, tokenOf, api };
}
