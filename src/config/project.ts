// Loads a repository's `.inquest/config.yml`, merged with the packs that it extends.
import type { FileSource } from "../core/change.js";
import type { ProjectCommands } from "../core/commands.js";
import type { ProjectChecksConfig, ProjectConfig } from "../core/config.js";
import { unique } from "../support/lists.js";
import { nearest } from "../support/text.js";
import { PROJECT_FOLDER, resolveFrom } from "./fields.js";
import { type ProjectFile, projectFileSchema } from "./project-schema.js";
import { openSettingFiles, type SettingFiles } from "./read.js";
import { type ParsedYaml, parseSettings, SettingError } from "./yaml.js";

const DEFAULT_TIMEOUT_SECONDS = 120;

export const CONFIG_NAME = /^config\.ya?ml$/i;
/** A folder is a pack if at least one of its files matches this. */
const PACK_CONTENT = /^(?:config\.ya?ml$|(?:checklists|paths|rules|checks)\/)/i;

/** `.inquest`, or a pack that it extends. */
export interface Layer {
  folder: string;
  config?: ParsedYaml<ProjectFile> & { file: string };
}

interface LoadedProjectConfig {
  config: ProjectConfig;
  /** The top-level keys that a file set. */
  given: string[];
  /** Every folder of settings: the packs that are extended, then `.inquest`. */
  folders: string[];
}

/**
 * `files` must be the trusted view of the repository. Without a config file, the defaults are
 * returned.
 */
export async function loadProjectConfig(files: FileSource): Promise<LoadedProjectConfig> {
  const layers = await loadLayers(await openSettingFiles(files));
  const written = layers.flatMap(({ config }) => config?.value ?? []);
  return {
    config: written.reduce(overlay, defaults()),
    given: unique(written.flatMap((file) => Object.keys(file))),
    folders: layers.map(({ folder }) => folder),
  };
}

function defaults(): ProjectConfig {
  return {
    level: "auto",
    failOn: "high",
    commands: {},
    ignore: [],
    dimensions: [],
    stackNotes: [],
    thresholds: { severity: {}, fileLines: 500, functionLines: 60 },
    debtWeights: { critical: 8, high: 4, medium: 2, low: 1 },
    slugs: [],
    checks: { commands: [], routes: {}, scan: "repository", baselines: {} },
  };
}

/**
 * Applies a config file on top of the config so far. Single values replace, maps merge by key,
 * lists are joined, and a named entry replaces the earlier entry of that name.
 */
function overlay(below: ProjectConfig, file: ProjectFile): ProjectConfig {
  return {
    level: file.level ?? below.level,
    failOn: file.failOn ?? below.failOn,
    commands: overlayCommands(below.commands, file.commands),
    specs: file.specs ?? below.specs,
    language: file.language ?? below.language,
    ignore: [...below.ignore, ...(file.ignore ?? [])],
    dimensions: mergeByName(below.dimensions, file.dimensions),
    stackNotes: [...below.stackNotes, ...(file.stackNotes ?? [])],
    thresholds: {
      ...below.thresholds,
      ...file.thresholds,
      severity: { ...below.thresholds.severity, ...file.thresholds?.severity },
    },
    debtWeights: { ...below.debtWeights, ...file.debtWeights },
    slugs: unique([...below.slugs, ...(file.slugs ?? [])]),
    checks: overlayChecks(below.checks, file.checks),
  };
}

/** The first package that fits a file is used, so the upper file's packages come first. */
function overlayCommands(below: ProjectCommands, above: ProjectCommands = {}): ProjectCommands {
  const packages = [...(above.packages ?? []), ...(below.packages ?? [])];
  return { ...below, ...above, ...(packages.length > 0 && { packages }) };
}

function overlayChecks(
  below: ProjectChecksConfig,
  checks: ProjectFile["checks"] = {},
): ProjectChecksConfig {
  const commands = checks.commands?.map((command) => ({
    timeoutSeconds: DEFAULT_TIMEOUT_SECONDS,
    ...command,
  }));
  return {
    commands: mergeByName(below.commands, commands),
    routes: { ...below.routes, ...checks.routes },
    scan: checks.scan ?? below.scan,
    baselines: { ...below.baselines, ...checks.baselines },
  };
}

function mergeByName<T extends { name: string }>(below: T[], above: T[] = []): T[] {
  const replaced = new Set(above.map(({ name }) => name));
  return [...below.filter(({ name }) => !replaced.has(name)), ...above];
}

/** Lists each pack once, before any folder that extends it, so `.inquest` comes last. */
export async function loadLayers(files: SettingFiles): Promise<Layer[]> {
  const layers = new Map<string, Layer>();

  async function add(folder: string, extendedBy: string[]): Promise<void> {
    if (layers.has(folder)) return;
    const config = await readConfig(files, folder);
    const chain = [...extendedBy, folder];
    for (const [index, written] of config?.value.extends?.entries() ?? []) {
      const place = { file: config?.file ?? folder, line: config?.lineOf("extends", index) ?? 1 };
      const pack = findPack(files, folder, written);
      if (pack === undefined) {
        const message = `"extends" names "${written}", which is no pack in this revision`;
        throw new SettingError({ ...place, message }, adviceOnPack(files, written));
      }
      if (chain.includes(pack)) {
        const message = `"extends" goes in a circle: ${[...chain, pack].join(" → ")}`;
        throw new SettingError({ ...place, message }, "Remove one of these steps.");
      }
      await add(pack, chain);
    }
    layers.set(folder, { folder, config });
  }

  await add(PROJECT_FOLDER, []);
  return [...layers.values()];
}

async function readConfig(files: SettingFiles, folder: string): Promise<Layer["config"]> {
  const [name, second] = namesIn(files, folder).filter((found) => CONFIG_NAME.test(found));
  if (name === undefined) return undefined;
  if (second !== undefined) {
    const problem = {
      file: `${folder}/${second}`,
      line: 1,
      message: `${name} is beside this file`,
    };
    throw new SettingError(problem, "Keep one of the two.");
  }
  const file = `${folder}/${name}`;
  return { file, ...parseSettings(file, await files.read(file), projectFileSchema) };
}

function namesIn(files: SettingFiles, folder: string): string[] {
  const prefix = `${folder}/`;
  const inside = [...files.paths].filter((path) => path.startsWith(prefix));
  return inside.map((path) => path.slice(prefix.length));
}

/**
 * A pack's path is relative to the repository's root, or failing that to the folder that extends
 * it.
 */
function findPack(files: SettingFiles, from: string, written: string): string | undefined {
  const candidates = [resolveFrom("", written), resolveFrom(from, written)];
  return candidates.find((folder) =>
    namesIn(files, folder).some((name) => PACK_CONTENT.test(name)),
  );
}

function adviceOnPack(files: SettingFiles, written: string): string {
  const folderOfPack = /^(.+)\/(?:config\.yml$|checklists\/|paths\/)/;
  const packs = new Set([...files.paths].flatMap((path) => folderOfPack.exec(path)?.[1] ?? []));
  const likely = nearest(written, [...packs]);
  if (likely) return `Did you mean "${likely}"?`;
  return (
    "Name a folder of this repository that holds config.yml, checklists/, paths/, rules/ or " +
    "checks/. Submodules and ignored folders are not read."
  );
}
