// Identifies this machine by something that stays the same when its host name changes.
import { readFile, readlink } from "node:fs/promises";
import { hash } from "../../support/hash.js";
import { runProcess } from "../../support/process.js";

const BOOT_ID_FILE = "/proc/sys/kernel/random/boot_id";

/**
 * Two processes with the same id can see each other's process ids. It is `undefined` where it
 * cannot be read, as on Windows, whose host name does not follow the network.
 */
export async function machineId(): Promise<string | undefined> {
  const read = process.platform === "darwin" ? macHardwareId : linuxProcessSpace;
  const id = await read().catch(() => undefined);
  return id && hash(id);
}

/** On Linux, an id that all containers of one running kernel share. */
export function bootId(): Promise<string | undefined> {
  return readFile(BOOT_ID_FILE, "utf8").then(hash, () => undefined);
}

async function macHardwareId(): Promise<string | undefined> {
  const args = ["-rd1", "-c", "IOPlatformExpertDevice"];
  const { stdout } = await runProcess("/usr/sbin/ioreg", args, { cwd: "/", env: {} });
  return /"IOPlatformUUID" = "(.+)"/.exec(stdout.toString())?.[1];
}

/** Containers share the kernel's boot id, but each has a namespace of its own. */
async function linuxProcessSpace(): Promise<string> {
  const boot = await readFile(BOOT_ID_FILE, "utf8");
  return boot + (await readlink("/proc/self/ns/pid"));
}
