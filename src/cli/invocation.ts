import { constants } from "node:os";
import { resolve } from "node:path";
import { Option } from "commander";
import type { Invocation } from "../core/options.js";
import { startProgress } from "./progress.js";

export interface FolderFlag {
  C?: string;
}

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** Time for an edit in progress to be rolled back. The next command would do that too. */
const GRACE_MS = 3000;

export function folderOption(): Option {
  return new Option("-C <dir>", "run as if started in this folder");
}

/** Runs a command's work with live progress, and stops it and its processes on Ctrl-C. */
export async function invoke<T>(
  flags: FolderFlag,
  work: (invocation: Invocation) => Promise<T>,
  reports: NodeJS.WriteStream = process.stderr,
): Promise<T> {
  const progress = await startProgress(reports);
  const controller = new AbortController();
  let exit: (() => never) | undefined;
  const stop = (signal: NodeJS.Signals): void => {
    // A second Ctrl-C does not wait.
    exit?.();
    exit = () => process.exit(128 + constants.signals[signal]);
    controller.abort();
    setTimeout(exit, GRACE_MS);
  };
  for (const signal of STOP_SIGNALS) process.on(signal, stop);

  try {
    const cwd = resolve(flags.C ?? ".");
    return await work({
      cwd,
      env: process.env,
      signal: controller.signal,
      onProgress: progress.show,
    });
  } finally {
    progress.stop();
    exit?.();
    for (const signal of STOP_SIGNALS) process.off(signal, stop);
  }
}
