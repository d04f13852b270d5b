// Wraps a shell command so that the operating system limits what it can read, write and reach.
import { existsSync, realpathSync } from "node:fs";
import type { LinuxSandboxParams } from "@anthropic-ai/sandbox-runtime/dist/sandbox/linux-sandbox-utils.js";
import type { MacOSSandboxParams } from "@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js";
import { unique } from "../support/lists.js";
import { contains } from "../support/program-path.js";

/** Whatever is not hidden can be read, and only what is writable can be changed. */
export interface FileAccess {
  hidden: string[];
  /** The exceptions inside hidden folders. */
  readable: string[];
  writable: string[];
}

const SHELL = "/bin/sh";
const DEVICES = ["/dev/null", "/dev/stdout", "/dev/stderr"];

/**
 * The runtime's own manager keeps one configuration per process, starts network proxies and adds a
 * shared writable folder. We want none of those, so we call the function of each platform. They are
 * not in its index, which is why its version is pinned.
 */
export async function isolate(
  command: string,
  access: FileAccess,
  bwrapPath?: string,
): Promise<string> {
  const hidden = existing(access.hidden).filter((folder) => folder !== "/");
  const settings = (readable: string[]): LinuxSandboxParams & MacOSSandboxParams => ({
    command,
    binShell: SHELL,
    needsNetworkRestriction: true,
    readConfig: { denyOnly: hidden, allowWithinDeny: exceptions(readable, hidden) },
    writeConfig: { allowOnly: [...DEVICES, ...existing(access.writable)], denyWithinAllow: [] },
  });
  if (process.platform === "darwin") {
    const macos = await import("@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js");
    return macos.wrapCommandWithSandboxMacOS(settings([...access.readable, ...access.writable]));
  }
  const [linux, seccomp] = await Promise.all([
    import("@anthropic-ai/sandbox-runtime/dist/sandbox/linux-sandbox-utils.js"),
    import("@anthropic-ai/sandbox-runtime/dist/sandbox/generate-seccomp-filter.js"),
  ]);
  // This program blocks Unix sockets. The runtime would go on without it, and we must not.
  const socketFilter = seccomp.getApplySeccompBinaryPath();
  if (!socketFilter) throw new Error(`Unix sockets cannot be blocked on ${process.arch}`);
  const wrapped = await linux.wrapCommandWithSandboxLinux({
    ...settings([...access.readable, socketFilter]),
    bwrapPath,
    // The runtime searches our own working folder for files to protect. All of it is hidden anyway.
    ripgrepConfig: { command: SHELL, args: ["-c", ":"] },
  });
  // With `exec`, the sandbox is our own child, and the kernel ends it when we die.
  return `exec ${wrapped}`;
}

/** The paths that lie in a hidden folder. One that holds a hidden folder would expose it. */
function exceptions(paths: string[], hidden: string[]): string[] {
  const present = paths.filter((path) => existsSync(path));
  const wanted = unique(present.flatMap((path) => [path, realpathSync(path)])).filter(
    (path) =>
      hidden.some((folder) => contains(folder, path)) &&
      !hidden.some((folder) => contains(realpathSync(path), folder)),
  );
  return wanted.filter((path) => !wanted.some((other) => other !== path && contains(other, path)));
}

function existing(paths: string[]): string[] {
  return unique(paths.filter((path) => existsSync(path)).map((path) => realpathSync(path)));
}
