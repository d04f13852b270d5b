// Finds out whether the sandbox starts on this machine, and what to do if it does not.
import { existsSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import type { ReviewOptions } from "../core/options.js";
import type { Repository } from "../git/repository.js";
import { messageOf, UsageError } from "../support/errors.js";
import { runProcess } from "../support/process.js";
import { type Environment, findOnPath, withTrustedPath } from "../support/program-path.js";
import { isolate } from "./isolation.js";

export interface SandboxProblem {
  reason: string;
  remedy: string;
}

type Where = Pick<Repository, "env" | "root">;
type SandboxChoice = Pick<ReviewOptions, "sandbox">;

const MAX_PROBE_MS = 30_000;
const INSTALL_LINES = {
  "apt-get": "sudo apt-get install bubblewrap",
  dnf: "sudo dnf install bubblewrap",
  pacman: "sudo pacman -S bubblewrap",
  zypper: "sudo zypper install bubblewrap",
  apk: "sudo apk add bubblewrap",
};
const APPARMOR_SETTING = "kernel.apparmor_restrict_unprivileged_userns";

/** The programs that have started a sandbox. A failure is not kept, as the user may mend it. */
const working = new Set<string | undefined>();

/** Returns `undefined` if commands can run: the sandbox starts, or the user has turned it off. */
export async function sandboxProblem(
  { env, root }: Where,
  { sandbox }: SandboxChoice,
): Promise<SandboxProblem | undefined> {
  if (sandbox === false) return undefined;
  if (!["linux", "darwin"].includes(process.platform)) {
    return problem("it needs Linux or macOS", "On Windows, run Inquest in WSL 2.");
  }
  const bwrap = findBubblewrap(env, root);
  if (process.platform === "linux" && !bwrap) {
    const [, line = INSTALL_LINES["apt-get"]] =
      Object.entries(INSTALL_LINES).find(([manager]) => findOnPath(manager, env)) ?? [];
    return problem("bubblewrap is not installed", `Install it with \`${line}\`.`);
  }
  // The runtime runs `which` outside the sandbox, from the PATH of this process.
  const which = findOnPath("which", process.env);
  if (!which) {
    return problem("`which` is not on the PATH", "Install it, or add its folder to the PATH.");
  }
  if (which !== findOnPath("which", withTrustedPath(process.env, root))) {
    const remedy = "Start Inquest without `npx` or `npm run`, which put that folder on the PATH.";
    return problem(`it would run ${which}, a program of the reviewed repository`, remedy);
  }
  const failure = working.has(bwrap) ? undefined : await tryToStart(bwrap).catch(messageOf);
  if (failure) return problem(failure, startRemedy());
  working.add(bwrap);
  return undefined;
}

export async function requireSandbox(where: Where, choice: SandboxChoice): Promise<void> {
  const found = await sandboxProblem(where, choice);
  if (found) throw new UsageError(found.reason, found.remedy);
}

export function findBubblewrap(env: Environment, root: string): string | undefined {
  return findOnPath("bwrap", withTrustedPath(env, root));
}

/** Returns what went wrong, if anything did. */
async function tryToStart(bwrap: string | undefined): Promise<string | undefined> {
  const command = await isolate(":", { hidden: [tmpdir()], readable: [], writable: [] }, bwrap);
  const options = { cwd: "/", env: { PATH: "/usr/bin:/bin" }, timeoutMs: MAX_PROBE_MS };
  const { code, stderr } = await runProcess(command, [], { ...options, shell: true });
  if (code === 0) return undefined;
  return stderr.trim().split("\n")[0]?.replace(/\.$/, "") || "it ended without a message";
}

function startRemedy(): string {
  if (process.platform === "darwin") return "Run Inquest outside any other sandbox.";
  const setting = `/proc/sys/${APPARMOR_SETTING.replace(".", "/")}`;
  return existsSync(setting) && readFileSync(setting, "utf8").trim() === "1"
    ? `Allow user namespaces with \`sudo sysctl -w ${APPARMOR_SETTING}=0\`.`
    : "It needs user namespaces, which a container has to be started with.";
}

function problem(cause: string, remedy: string): SandboxProblem {
  return {
    reason: `The sandbox cannot start: ${cause}.`,
    remedy: `${remedy} Or pass --no-sandbox, which lets a model's tests run with your permissions.`,
  };
}
