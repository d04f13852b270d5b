// The types of the project's and the user's config, and the matching of ignore entries.
import { globMatcher } from "../support/glob.js";
import type { ProjectCommands } from "./commands.js";
import type { Effort, EffortsByRole } from "./effort.js";
import { slugKey } from "./slugs.js";
import type { Angle, Category, FailOn, Level, Severity } from "./vocabulary.js";

/** An entry of the do-not-flag list. It matches where all the conditions that it sets hold. */
export interface IgnoreEntry {
  check?: string;
  rule?: string;
  slug?: string;
  category?: Category;
  paths?: string[];
  reason: string;
  since?: string;
}

/** A topic of an audit, given to one finder: what it `owns` and what it `leaves` to others. */
export interface Dimension {
  name: string;
  owns: string;
  leaves?: string;
}

export interface CheckCommand {
  name: string;
  run: string;
  format: "sarif" | "rdjson" | "status";
  timeoutSeconds: number;
}

export interface ProjectChecksConfig {
  commands: CheckCommand[];
  /** The angle that judges the leads of each id prefix. */
  routes: Record<string, Angle>;
  scan: "repository" | "change";
  baselines: Record<string, { count: number; date: string }>;
}

/** `.inquest/config.yml`, with `extends` merged and the defaults filled in. */
export interface ProjectConfig {
  level: Level | "auto";
  failOn: FailOn;
  commands: ProjectCommands;
  /** Where a branch's spec is: a path or glob with `{branch}` in it. */
  specs?: string;
  /** The human language in which models write. */
  language?: string;
  ignore: IgnoreEntry[];
  dimensions: Dimension[];
  stackNotes: { paths: string[]; text: string }[];
  thresholds: {
    /** The lowest severity worth reporting, by category. */
    severity: Partial<Record<Category, Severity>>;
    fileLines: number;
    functionLines: number;
  };
  debtWeights: Record<Exclude<Severity, "info">, number>;
  slugs: string[];
  checks: ProjectChecksConfig;
}

/** How to reach one named model. */
export interface Endpoint {
  baseUrl?: string;
  contextWindow?: number;
  /** The variable that holds the key, where it is not the provider's usual one. */
  keyVariable?: string;
  /** Extra request headers. Each value refers to variables, as `Bearer $TOKEN` does. */
  headers?: Record<string, string>;
}

/** The user's own `config.yml`. Nothing in it ever comes from a repository. */
export interface UserConfig {
  model?: string;
  /** A model for a role, an angle or a finder, by its name. `advisor` names the second model. */
  models: Record<string, string>;
  fallback?: string;
  effort?: Effort;
  efforts?: EffortsByRole;
  /** By model name (`ollama:qwen3`) or by provider (`ollama`). */
  endpoints: Record<string, Endpoint>;
  /** Absolute paths of the repositories whose commands may run. */
  trusted: string[];
  /** Absolute paths of personal rule files. */
  rules: string[];
  /** The absolute paths and the names of variables that tests get beyond the sandbox's defaults. */
  sandbox: { read: string[]; env: string[] };
}

/** The fields of a finding or a lead that an ignore entry can match on. */
type Flagged = Pick<IgnoreEntry, "check" | "rule" | "slug" | "category"> & { file: string };

/** Whether all the conditions that the entry sets hold. */
export function matchesIgnoreEntry(entry: IgnoreEntry, flagged: Flagged): boolean {
  const agreesOn = (key: "check" | "rule" | "category"): boolean =>
    entry[key] === undefined || entry[key].toLowerCase() === flagged[key]?.toLowerCase();
  return (
    agreesOn("check") &&
    agreesOn("rule") &&
    agreesOn("category") &&
    (entry.slug === undefined || slugKey(entry.slug) === slugKey(flagged.slug ?? "")) &&
    (!entry.paths || globMatcher(entry.paths)(flagged.file))
  );
}
