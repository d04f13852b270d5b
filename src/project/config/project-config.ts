import type { ProjectChecksConfig, ProjectConfig } from "../../core/config.js";
import { unique } from "../../core/lists.js";
import type { FileSource } from "../../core/trees.js";
import { openSettingFiles } from "../settings/read.js";
import { loadLayers } from "./layers.js";
import type { ProjectFile } from "./project-schema.js";

const DEFAULT_TIMEOUT_SECONDS = 120;

interface LoadedProjectConfig {
  config: ProjectConfig;
  /** The top-level keys that a file set. */
  given: string[];
  /** Every folder of settings: the packs that are extended, then `.inquest`. */
  folders: string[];
}

/** `files` is the trusted view of the repository. No config file gives the defaults. */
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

/** Single values replace, maps merge by key, lists add up, and a named entry replaces its twin. */
function overlay(below: ProjectConfig, file: ProjectFile): ProjectConfig {
  return {
    level: file.level ?? below.level,
    failOn: file.failOn ?? below.failOn,
    commands: { ...below.commands, ...file.commands },
    specs: file.specs ?? below.specs,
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
