// Runs a child process with time and output limits, and cleans up its descendants.
import { type ChildProcess, spawnSync } from "node:child_process";
import { rm } from "node:fs/promises";
import type { Socket } from "node:net";
import { isAbsolute, join } from "node:path";
import type { Readable, Writable } from "node:stream";
import spawn from "cross-spawn";
import { codeOf } from "./errors.js";
import { findOnPath, findShell, type Environment, withTrustedPath } from "./program-path.js";

export interface Pipes {
  stdin: Writable;
  stdout: Readable;
}

export interface ProcessOptions {
  cwd: string;
  /** The whole environment. Nothing is inherited. */
  env: Environment;
  input?: string | Uint8Array;
  /**
   * Exchanges messages with the program, in place of `input` and of the result's `stdout`. The
   * program is then stopped.
   */
  talk?(this: void, pipes: Pipes): Promise<void>;
  /**
   * Runs `command` through a POSIX shell, and ends it even if we are killed. Use this only for
   * the user's own commands.
   */
  shell?: boolean;
  timeoutMs?: number;
  /** The process is stopped once it has written this much to either stream. */
  maxBytes?: number;
  signal?: AbortSignal;
}

/** A program's file and its whole environment. */
export interface Program {
  file: string;
  env: Environment;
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

/** The longest delay for `setTimeout`, which fires immediately if given a longer one. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

// A child in its own process group does not get the terminal's Ctrl-C, so we kill it on exit.
process.on("exit", () => running.forEach(killTree));

/**
 * Runs a program to completion, and kills any descendants that it leaves. Rejects only if it cannot
 * start or the signal aborts. A bare name never resolves to a program in the repository around
 * `cwd`.
 */
export async function runProcess(
  command: string,
  args: readonly string[],
  options: ProcessOptions,
): Promise<ProcessResult> {
  const words = options.shell ? ["-c", [command, ...args].join(" ")] : args;
  return runProgram(locateProgram(command, options), words, options);
}

/** Looks a program up. That reads many folders, so one that runs often is looked up once. */
export function locateProgram(
  command: string,
  { cwd, shell, env: given }: Pick<ProcessOptions, "cwd" | "env" | "shell">,
): Program {
  // A shell command is the user's own and may need the project's tools, so it keeps its PATH.
  const env = { ...(shell ? given : withTrustedPath(given, cwd)), ...SEARCH_SETTINGS };
  const program = shell ? findShell(env, cwd) : command;
  const file = isAbsolute(program) ? program : findOnPath(program, env);
  if (!file) throw Object.assign(new Error(`${command} is not on PATH`), { code: "ENOENT" });
  return { file, env };
}

/** Like `runProcess`, for a program that has been looked up. */
export function runProgram(
  { file, env }: Program,
  args: readonly string[],
  options: Omit<ProcessOptions, "env">,
): Promise<ProcessResult> {
  const { cwd, shell, signal } = options;
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const child = spawn(file, args, { cwd, env, detached: HAS_PROCESS_GROUPS });
    let stopped: ProcessResult["stopped"];
    const stop = (cause?: ProcessResult["stopped"]): void => {
      stopped ??= cause;
      killTree(child);
    };
    const abort = (): void => stop();
    const stdout = collect(child.stdout, options.maxBytes, () => stop("output"), !options.talk);
    const stderr = collect(child.stderr, options.maxBytes, () => stop("output"));
    const timeoutMs = Math.min(options.timeoutMs ?? 0, MAX_TIMER_MS);
    const timer = timeoutMs ? setTimeout(stop, timeoutMs, "timeout") : undefined;

    running.add(child);
    if (shell) killWhenWeDie(child);
    signal?.addEventListener("abort", abort);
    child.on("error", reject);
    // A descendant that outlives the child would hold the pipes open for ever.
    child.on("exit", () => killTree(child));
    // A program may exit without reading its input. Its exit code shows whether that is a failure.
    child.stdin?.on("error", () => {});
    const talked = options
      .talk?.(child as Pipes)
      .catch(reject)
      .finally(abort);
    if (!talked) child.stdin?.end(options.input);
    child.on("close", (code, endedBy) => {
      running.delete(child);
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
      if (signal?.aborted) reject(signal.reason as Error);
      else {
        const result = {
          code,
          signal: endedBy ?? undefined,
          stdout: stdout(),
          stderr: stderr().toString(),
          stopped,
        };
        // The program's last messages may not have been handled yet.
        resolve(talked?.then(() => result) ?? result);
      }
    });
  });
}

/**
 * Kills the child's process group if we are killed with SIGKILL, since it could otherwise write to
 * a tree that is being restored.
 */
function killWhenWeDie(child: ChildProcess): void {
  if (!HAS_PROCESS_GROUPS || child.pid === undefined) return;
  const watcher = whenWeDie(`kill -s KILL -- -${child.pid}`);
  child.on("exit", () => watcher.kill("SIGKILL"));
}

/** Returns a function that removes the folder. It is also removed if we exit or are killed first. */
export function removeWhenWeDie(folder: string): () => Promise<void> {
  if (!HAS_PROCESS_GROUPS) return () => rm(folder, { recursive: true, force: true });
  // A command may have taken permissions away, or may still be writing as it is being killed.
  const again = 'sleep 1; chmod -R u+rwx "$1"; rm -rf "$1"';
  const watcher = whenWeDie(`rm -rf "$1" || { ${again}; }`, folder);
  const ended = new Promise((resolve) => watcher.on("close", resolve));
  watcher.unref();
  (watcher.stdin as Socket | null)?.unref();
  return async () => {
    watcher.ref();
    watcher.stdin?.end();
    await ended;
    await rm(folder, { recursive: true, force: true });
  };
}

/** None of our handlers run on SIGKILL, but our pipes close, so a small process waits for that. */
function whenWeDie(script: string, ...args: string[]): ChildProcess {
  const watcher = spawn("/bin/sh", ["-c", `read -r line; ${script}`, "sh", ...args], {
    cwd: "/",
    env: {},
    stdio: ["pipe", "ignore", "ignore"],
    // If it were in our process group, it would be killed with us.
    detached: true,
  });
  // The command can still run if the watcher fails to start.
  watcher.on("error", () => {});
  return watcher;
}

function collect(
  stream: NodeJS.ReadableStream | null,
  maxBytes: number | undefined,
  onOverflow: () => void,
  isKept = true,
): () => Buffer {
  const chunks: Buffer[] = [];
  let size = 0;
  stream?.on("data", (chunk: Buffer) => {
    if (isKept && size <= (maxBytes ?? Infinity)) chunks.push(chunk);
    size += chunk.length;
    if (size > (maxBytes ?? Infinity)) onOverflow();
  });
  return () => Buffer.concat(chunks);
}

function killTree(child: ChildProcess): void {
  if (child.pid === undefined) return;
  try {
    if (HAS_PROCESS_GROUPS) process.kill(-child.pid, "SIGKILL");
    else killWindowsTree(child);
  } catch (error) {
    // The group is gone already; macOS says EPERM where only zombies are left in it.
    if (codeOf(error) !== "ESRCH" && codeOf(error) !== "EPERM") throw error;
  }
}

/** Windows finds descendants through their parent, whose id it may reuse once that has exited. */
function killWindowsTree(child: ChildProcess): void {
  if (child.exitCode !== null || child.signalCode !== null) return;
  const taskkill = join(process.env.SystemRoot ?? "C:\\Windows", "System32", "taskkill.exe");
  spawnSync(taskkill, ["/pid", String(child.pid), "/t", "/f"], { windowsHide: true });
  child.kill("SIGKILL");
}
