// Runs one of the project's test commands in a scratch copy of a frozen tree.
import { homedir, tmpdir } from "node:os";
import { basename, dirname, join, posix } from "node:path";
import { stripVTControlCharacters } from "node:util";
import PQueue from "p-queue";
import { homeOf, userConfigPath } from "../config/user.js";
import type { UserConfig } from "../core/config.js";
import { withoutKeys } from "../core/environment.js";
import { listTree } from "../git/listing.js";
import type { Objects } from "../git/objects.js";
import { MASK } from "../secrets/secret-files.js";
import { makeFolder } from "../store/files.js";
import { storeOf } from "../store/store.js";
import { UsageError } from "../support/errors.js";
import { runProcess } from "../support/process.js";
import { withTrustedPath } from "../support/program-path.js";
import { nodeModules } from "./dependencies/node-modules.js";
import { virtualenvs } from "./dependencies/virtualenvs.js";
import { commandEnvironment } from "./environment.js";
import { isolate } from "./isolation.js";
import { applyFileChanges, type FileChanges, foldersOf, treeLayout } from "./layout.js";
import { findBubblewrap, requireSandbox } from "./probe.js";
import { ScratchCopy } from "./scratch-copy.js";
import { findToolchains } from "./toolchains.js";

export interface SandboxJob {
  /** The full id of a frozen tree. */
  tree: string;
  /** A shell command from the project's config. A model must never choose it. */
  command: string;
  /** The folder that the command runs in, from the repository's root. */
  directory?: string;
  files?: FileChanges;
  timeoutMs?: number;
}

export interface SandboxResult {
  /** `null` if the command was stopped. */
  code: number | null;
  /** Both streams, in order and masked. Paths in the copy read as paths from the root. */
  output: string;
  stopped?: "timeout" | "output";
}

interface SandboxSettings {
  objects: Objects;
  user: UserConfig;
  /** False for `--no-sandbox`, which keeps only the scratch copy and its environment. */
  isolated: boolean;
  mask: (text: string) => Promise<string>;
}

const DEFAULT_TIMEOUT_MS = 120_000;
const MAX_OUTPUT_BYTES = 1024 * 1024;
/** Test runners use every core themselves, so more at once would only make each one time out. */
const MAX_COMMANDS_AT_ONCE = 2;

export class Sandbox {
  readonly #settings: SandboxSettings;
  readonly #queue = new PQueue({ concurrency: MAX_COMMANDS_AT_ONCE });
  readonly #idle: ScratchCopy[] = [];

  constructor(settings: SandboxSettings) {
    this.#settings = settings;
  }

  /** Every job sees exactly its tree and its files, whatever earlier jobs did. */
  run(job: SandboxJob): Promise<SandboxResult> {
    return this.#queue.add(async () => {
      const { objects, isolated } = this.#settings;
      await requireSandbox(objects.repository.env, { sandbox: isolated });
      const { scratch, readable } = await this.#prepare(job);
      try {
        return await execute(job, scratch, readable, this.#settings);
      } finally {
        this.#idle.push(scratch);
      }
    });
  }

  /** Waits for the jobs that have been given, and removes the copies. */
  async close(): Promise<void> {
    await this.#queue.onIdle();
    await Promise.all(this.#idle.splice(0).map((scratch) => scratch.remove()));
  }

  async #prepare(job: SandboxJob): Promise<{ scratch: ScratchCopy; readable: string[] }> {
    const used = this.#idle.pop();
    const scratch = used ?? new ScratchCopy();
    try {
      return { scratch, readable: await fill(scratch, job, this.#settings.objects) };
    } catch (error) {
      if (error instanceof UsageError) this.#idle.push(scratch);
      else await scratch.remove();
      // An earlier command can leave a copy beyond repair, for example by its permissions.
      if (used && !(error instanceof UsageError)) return this.#prepare(job);
      throw error;
    }
  }
}

/** Writes the job's files and the dependencies, and returns the folders that those link to. */
async function fill(scratch: ScratchCopy, job: SandboxJob, objects: Objects): Promise<string[]> {
  const own = treeLayout(await listTree(objects, job.tree));
  const paths = [...own.keys()];
  applyFileChanges(own, job.files ?? {});
  const directory = posix.join(job.directory ?? ".", ".").replace(/\/$/, "");
  if (directory !== "." && !foldersOf(own.keys()).has(directory)) {
    throw new UsageError(
      `The command's directory ${directory} is not in this version of the repository.`,
      "Check `commands.packages` in .inquest/config.yml.",
    );
  }
  const { root, env } = objects.repository;
  const search = { root, env, paths, copy: scratch.folders.copy };
  const installed = [nodeModules(search), virtualenvs(search)];
  const layout = new Map([...installed.flatMap((each) => [...each.layout]), ...own]);
  await scratch.update(objects, layout);
  return installed.flatMap((each) => each.readable);
}

async function execute(
  job: SandboxJob,
  { folders }: ScratchCopy,
  dependencies: string[],
  settings: SandboxSettings,
): Promise<SandboxResult> {
  const { repository } = settings.objects;
  const { root, env, signal } = repository;
  const { read, env: allowed } = settings.user.sandbox;
  const cwd = join(folders.copy, job.directory ?? ".");
  const cache = join(storeOf(repository), "sandbox");
  await makeFolder(cache);
  const toolchains = findToolchains(withTrustedPath(env, root));
  const access = {
    hidden: privateFolders(repository),
    readable: [...dependencies, ...toolchains.readable, ...read],
    writable: [...Object.values(folders), cache],
  };
  const merged = process.platform === "win32" ? job.command : `exec 2>&1\n${job.command}`;
  const command = settings.isolated
    ? await isolate(merged, access, findBubblewrap(env, root))
    : merged;
  const { code, stdout, stderr, stopped } = await runProcess(command, [], {
    cwd,
    env: {
      ...toolchains.variables,
      ...commandEnvironment({ env, allowed, root, folders, cwd, cache }),
    },
    shell: true,
    timeoutMs: job.timeoutMs ?? DEFAULT_TIMEOUT_MS,
    maxBytes: MAX_OUTPUT_BYTES,
    signal,
  });
  const printed = stripVTControlCharacters(stdout.toString() + stderr);
  const output = await maskOutput(withoutFolder(printed, folders.copy), settings);
  return stopped ? { code: null, output, stopped } : { code, output };
}

function privateFolders(repository: Objects["repository"]): string[] {
  const { root, gitDir, commonDir, env } = repository;
  const mainWorktree = basename(commonDir) === ".git" ? [dirname(commonDir)] : [];
  const homes = [homeOf(env), homedir(), dirname(userConfigPath(env)), "/home", "/Users"];
  // The temporary folders hold other copies, and whatever the user's other programs keep there.
  const shared = [tmpdir(), "/tmp", "/var/tmp", "/run/user", "/run/secrets"];
  return [root, gitDir, commonDir, storeOf(repository), ...mainWorktree, ...homes, ...shared];
}

/** The copy's path differs in every run, and means nothing to a reader. */
function withoutFolder(text: string, folder: string): string {
  return text
    .replaceAll(`file://${folder}/`, "")
    .replaceAll(`${folder}/`, "")
    .replaceAll(folder, ".");
}

/** A credential that the user passes in is masked by its value, as it may have no known form. */
function maskOutput(text: string, { objects, user, mask }: SandboxSettings): Promise<string> {
  const { env } = objects.repository;
  const harmless = withoutKeys(env, user);
  const values = user.sandbox.env.flatMap((name) => (name in harmless ? [] : env[name] || []));
  return mask(values.reduce((masked, value) => masked.replaceAll(value, MASK), text));
}
