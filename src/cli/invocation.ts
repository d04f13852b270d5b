// Runs a command's work in the right folder, with progress output and Ctrl-C handling.
import { constants } from "node:os";
import { resolve } from "node:path";
import { Option } from "commander";
import type { Invocation, ProgressEvent } from "../core/options.js";
import { messageOf, UsageError } from "../support/errors.js";
import { tell } from "./output.js";
import { startProgress } from "./progress.js";

export interface FolderFlag {
  C?: string;
}

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** How long an edit in progress gets to roll back. Failing that, the next command does it. */
const GRACE_MS = 3000;

export function folderOption(): Option {
  return new Option("-C <dir>", "run as if started in this folder");
}

/**
 * Changes into each `-C <dir>` before the command, as git does, and returns the other arguments.
 */
export function enterFolders(args: readonly string[]): string[] {
  const [flag, folder, ...rest] = args;
  if (flag !== "-C" || !folder) return [...args];
  try {
    process.chdir(folder);
  } catch (error) {
    const remedy = "Give -C a folder in a git repository.";
    throw new UsageError(`${folder} cannot be entered: ${messageOf(error)}`, remedy);
  }
  return enterFolders(rest);
}

/** Resolves a path that the user gave against the `-C` folder. */
export function pathFrom({ C = "." }: FolderFlag, path = "."): string {
  try {
    return resolve(C, path);
  } catch {
    throw new UsageError("The current folder has been removed.", "Change to one that exists.");
  }
}

/**
 * Runs a command's work with live progress, and stops it and its processes on Ctrl-C. A command
 * that can go from a review on to fixes gives `reports`, the stream for the report in between.
 */
export async function invoke<T>(
  flags: FolderFlag,
  work: (invocation: Invocation) => Promise<T>,
  reports?: NodeJS.WriteStream,
): Promise<T> {
  const progress = await startProgress(reports);
  const controller = new AbortController();
  let run: string | undefined;
  const onProgress = (event: ProgressEvent): void => {
    if (event.type === "scope") run = event.run;
    progress.show(event);
  };
  let exit: (() => never) | undefined;
  const stop = (signal: NodeJS.Signals): void => {
    // A second Ctrl-C does not wait.
    exit?.();
    exit = () => {
      if (run) tell(`Stopped by ${signal}. Run ${run} is stored, and --resume goes on with it.`);
      process.exit(128 + constants.signals[signal]);
    };
    controller.abort();
    setTimeout(exit, GRACE_MS);
  };
  for (const signal of STOP_SIGNALS) process.on(signal, stop);

  try {
    const cwd = pathFrom(flags);
    return await work({ cwd, env: process.env, signal: controller.signal, onProgress });
  } finally {
    progress.stop();
    exit?.();
    for (const signal of STOP_SIGNALS) process.off(signal, stop);
  }
}
