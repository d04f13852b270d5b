import type { ChildProcess } from "node:child_process";
import { isAbsolute } from "node:path";
import spawn from "cross-spawn";
import { codeOf } from "./errors.js";
import { findOnPath, type Environment, withTrustedPath } from "./program-path.js";

export interface ProcessOptions {
  cwd: string;
  /** The whole environment. Nothing is inherited. */
  env: Environment;
  input?: string | Uint8Array;
  /** Run `command` as a shell line, which ends even if we are killed. Only for the user's own. */
  shell?: boolean;
  timeoutMs?: number;
  /** The process is stopped once it has written this much to either stream. */
  maxBytes?: number;
  signal?: AbortSignal;
}

export interface ProcessResult {
  /** `null` when a signal ended it. */
  code: number | null;
  signal?: NodeJS.Signals;
  stdout: Buffer;
  stderr: string;
  /** Set when it was stopped for passing one of the limits. */
  stopped?: "timeout" | "output";
}

const HAS_PROCESS_GROUPS = process.platform !== "win32";
/** Without this, cmd.exe and the programs that we start look in the current folder before PATH. */
const SEARCH_SETTINGS =
  process.platform === "win32" ? { NoDefaultCurrentDirectoryInExePath: "1" } : {};
const running = new Set<ChildProcess>();

// A child in its own group does not get the terminal's Ctrl-C, so it must never outlive us.
process.on("exit", () => running.forEach(killTree));

/**
 * Runs a program to its end, and leaves none of its descendants behind. Rejects only if it cannot
 * start or the signal aborts. A bare name is never taken from the repository around `cwd`.
 */
export function runProcess(
  command: string,
  args: readonly string[],
  options: ProcessOptions,
): Promise<ProcessResult> {
  const { cwd, shell, signal } = options;
  // A shell line is the user's own, and may need the project's tools.
  const env = { ...(shell ? options.env : withTrustedPath(options.env, cwd)), ...SEARCH_SETTINGS };
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const file = shell || isAbsolute(command) ? command : findOnPath(command, env);
    if (!file) throw Object.assign(new Error(`${command} is not on PATH`), { code: "ENOENT" });
    const child = spawn(file, args, { cwd, env, shell, detached: HAS_PROCESS_GROUPS });
    let stopped: ProcessResult["stopped"];
    const stop = (cause?: ProcessResult["stopped"]): void => {
      stopped ??= cause;
      killTree(child);
    };
    const abort = (): void => stop();
    const stdout = collect(child.stdout, options.maxBytes, () => stop("output"));
    const stderr = collect(child.stderr, options.maxBytes, () => stop("output"));
    const timeoutMs = Math.min(options.timeoutMs ?? 0, MAX_TIMER_MS);
    const timer = timeoutMs ? setTimeout(stop, timeoutMs, "timeout") : undefined;

    running.add(child);
    if (shell) tether(child);
    signal?.addEventListener("abort", abort);
    child.on("error", reject);
    // A descendant that outlives the child would hold the pipes open for ever.
    child.on("exit", () => killTree(child));
    child.on("close", (code, endedBy) => {
      running.delete(child);
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
      if (signal?.aborted) reject(signal.reason as Error);
      else {
        resolve({
          code,
          signal: endedBy ?? undefined,
          stdout: stdout(),
          stderr: stderr().toString(),
          stopped,
        });
      }
    });
    // A program may exit without reading its input; its exit code tells the rest.
    child.stdin?.on("error", () => {});
    child.stdin?.end(options.input);
  });
}

/**
 * No handler runs when this process is killed outright, yet its pipes close. A watcher that reads
 * one then ends the child's group, which might else write to a tree that is being restored.
 */
function tether(child: ChildProcess): void {
  if (!HAS_PROCESS_GROUPS || child.pid === undefined) return;
  const watcher = spawn("/bin/sh", ["-c", `read -r line; kill -s KILL -- -${child.pid}`], {
    cwd: "/",
    env: {},
    stdio: ["pipe", "ignore", "ignore"],
    // In our group it would be killed with us.
    detached: true,
  });
  // The command can do without its watcher.
  watcher.on("error", () => {});
  child.on("exit", () => watcher.kill("SIGKILL"));
}

function collect(
  stream: NodeJS.ReadableStream | null,
  maxBytes: number | undefined,
  onOverflow: () => void,
): () => Buffer {
  const chunks: Buffer[] = [];
  let size = 0;
  stream?.on("data", (chunk: Buffer) => {
    if (size <= (maxBytes ?? Infinity)) chunks.push(chunk);
    size += chunk.length;
    if (size > (maxBytes ?? Infinity)) onOverflow();
  });
  return () => Buffer.concat(chunks);
}

function killTree(child: ChildProcess): void {
  if (child.pid === undefined) return;
  try {
    if (HAS_PROCESS_GROUPS) process.kill(-child.pid, "SIGKILL");
    else child.kill("SIGKILL");
  } catch (error) {
    // The group is gone already; macOS says EPERM where only zombies are left in it.
    if (codeOf(error) !== "ESRCH" && codeOf(error) !== "EPERM") throw error;
  }
}

/** `setTimeout` fires at once when given more. */
export const MAX_TIMER_MS = 2 ** 31 - 1;
