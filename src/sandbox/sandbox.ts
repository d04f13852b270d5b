// Runs one of the project's test commands in a scratch copy of a frozen tree.
import { join, posix } from "node:path";
import PQueue from "p-queue";
import type { UserConfig } from "../core/config.js";
import type { CommandResult } from "../core/runners.js";
import { listTree } from "../git/listing.js";
import type { Objects } from "../git/objects.js";
import { openTrees } from "../git/trees.js";
import { makeFolder } from "../store/files.js";
import { storeOf } from "../store/store.js";
import { UsageError } from "../support/errors.js";
import { runProcess } from "../support/process.js";
import { withTrustedPath } from "../support/program-path.js";
import { indexedFiles, installedDependencies } from "./dependencies/index.js";
import type { InstalledDependencies } from "./dependencies/installed.js";
import { commandEnvironment, OUTSIDE_VIRTUALENV } from "./environment.js";
import { contentsBesidesPrivate, hiddenPlaces, SYSTEM_FOLDERS } from "./hidden.js";
import { isolate } from "./isolation.js";
import {
  applyFileChanges,
  type FileChanges,
  foldersOf,
  type Layout,
  treeLayout,
} from "./layout.js";
import { plainOutput, withoutPassedKeys } from "./output.js";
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
  /** Added to `GOFLAGS`, which reaches `go` however the project's command calls it. */
  goFlag?: string;
  timeoutMs?: number;
}

interface SandboxSettings {
  objects: Objects;
  user: UserConfig;
  /** False for `--no-sandbox`, which keeps only the scratch copy and its environment. */
  isolated: boolean;
  mask: (text: string) => Promise<string>;
  /** The paths of secret files that their names do not reveal. */
  withheld?: () => Promise<string[]>;
}

/** A copy, with the dependencies that were found for each tree that it has held. */
interface Slot {
  scratch: ScratchCopy;
  dependencies: Map<string, InstalledDependencies>;
}

/** The first test of a compiled project also builds its dependencies, which can take minutes. */
const DEFAULT_TIMEOUT_MS = 300_000;
const MAX_OUTPUT_BYTES = 1024 * 1024;
/** Test runners use every core themselves, so more at once would only make each one time out. */
const MAX_COMMANDS_AT_ONCE = 2;

export class Sandbox {
  readonly #settings: SandboxSettings;
  readonly #queue = new PQueue({ concurrency: MAX_COMMANDS_AT_ONCE });
  readonly #idle: Slot[] = [];
  #checkedOut?: Promise<Set<string>>;

  constructor(settings: SandboxSettings) {
    this.#settings = settings;
  }

  /**
   * Every job sees exactly its tree and its files, whatever earlier jobs did. The output is masked,
   * and paths in the copy read as paths from the root.
   */
  run(job: SandboxJob): Promise<CommandResult> {
    return this.#queue.add(async () => {
      const { objects, isolated } = this.#settings;
      await requireSandbox(objects.repository, { sandbox: isolated });
      const { slot, readable } = await this.#prepare(job);
      try {
        return await execute(job, slot.scratch, readable, this.#settings);
      } finally {
        this.#idle.push(slot);
      }
    });
  }

  /** The unmasked text of a file in a frozen tree. */
  async textOf(tree: string, path: string): Promise<string | undefined> {
    const trees = openTrees(this.#settings.objects, { old: tree, new: tree });
    return (await trees.new.read([path])).get(path);
  }

  /** Waits for the jobs that have been given, and removes the copies. */
  async close(): Promise<void> {
    await this.#queue.onIdle();
    await Promise.all(this.#idle.splice(0).map(({ scratch }) => scratch.remove()));
  }

  /** Returns a copy that holds the job's files, and the folders that its links lead to. */
  async #prepare(job: SandboxJob): Promise<{ slot: Slot; readable: string[] }> {
    const { objects } = this.#settings;
    const { root, env } = objects.repository;
    const listing = await listTree(objects, job.tree);
    const own = applyFileChanges(
      treeLayout(listing, await this.#settings.withheld?.()),
      job.files ?? {},
    );
    requireFolder(own, job.directory);
    const checkedOut = await (this.#checkedOut ??= indexedFiles(objects.repository));
    const used = this.#idle.pop();
    const slot = used ?? {
      scratch: new ScratchCopy(),
      dependencies: new Map<string, InstalledDependencies>(),
    };
    try {
      const search = {
        root,
        env,
        checkedOut,
        paths: [...listing.keys()],
        copy: slot.scratch.folders.copy,
        outsideVirtualenv: OUTSIDE_VIRTUALENV,
      };
      const installed = slot.dependencies.get(job.tree) ?? installedDependencies(search);
      slot.dependencies.set(job.tree, installed);
      await slot.scratch.update(objects, new Map([...installed.layout, ...own]));
      return { slot, readable: installed.readable };
    } catch (error) {
      await slot.scratch.remove();
      // An earlier command can leave a copy beyond repair, for example by its permissions.
      if (used) return this.#prepare(job);
      throw error;
    }
  }
}

function requireFolder(layout: Layout, directory = "."): void {
  const folder = posix.join(directory, ".").replace(/\/$/, "");
  if (folder === "." || foldersOf(layout.keys()).has(folder)) return;
  throw new UsageError(
    `The command's directory ${folder} is not in this version of the repository.`,
    "Check `commands.packages` in .inquest/config.yml.",
  );
}

async function execute(
  job: SandboxJob,
  { folders }: ScratchCopy,
  dependencies: string[],
  settings: SandboxSettings,
): Promise<CommandResult> {
  const { repository } = settings.objects;
  const { root, env, signal } = repository;
  const { read, env: allowed } = settings.user.sandbox;
  const cwd = join(folders.copy, job.directory ?? ".");
  const cache = join(storeOf(repository), "sandbox");
  await makeFolder(cache);
  const toolchains = findToolchains(withTrustedPath(env, root));
  const asked = [...read, ...contentsBesidesPrivate(repository, read)];
  const readable = [...SYSTEM_FOLDERS, ...dependencies, ...toolchains.readable, ...asked];
  const access = {
    hidden: hiddenPlaces(repository, readable),
    readable,
    writable: [...Object.values(folders), cache],
  };
  const merged = process.platform === "win32" ? job.command : `exec 2>&1\n${job.command}`;
  const command = settings.isolated
    ? await isolate(merged, access, findBubblewrap(env, root))
    : merged;
  const variables = commandEnvironment({ env, allowed, root, folders, cwd, cache });
  const goFlags = job.goFlag && { GOFLAGS: `${variables.GOFLAGS ?? ""} ${job.goFlag}`.trim() };
  const { code, stdout, stderr, stopped } = await runProcess(command, [], {
    cwd,
    env: { ...toolchains.variables, ...variables, ...goFlags },
    shell: true,
    timeoutMs: job.timeoutMs ?? DEFAULT_TIMEOUT_MS,
    maxBytes: MAX_OUTPUT_BYTES,
    signal,
  });
  const printed = plainOutput(stdout.toString() + stderr, folders.copy);
  const output = await settings.mask(withoutPassedKeys(printed, env, settings.user));
  return stopped ? { code: null, output, stopped } : { code, output };
}
