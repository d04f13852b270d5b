// Lists where other tools keep their rule files, and what each tool's front matter means.
import { MAX_GLOB_LENGTH, PROJECT_FOLDER, tidyGlob } from "../config/fields.js";
import type { Trigger } from "../core/rules.js";
import type { LooseKeys } from "./front-matter.js";
import type { Audience } from "./process-text.js";
import { ALWAYS } from "./triggers.js";

export interface ProseSource {
  /**
   * Matches a file's path. The group `folder` captures the part of the repository that the file
   * applies to.
   */
  pathPattern: RegExp;
  /**
   * Reads from the front matter when a file applies, where `undefined` means never. Without this
   * function, the file always applies.
   */
  triggerOf?: (keys: LooseKeys) => Trigger | undefined;
  /** Whether `@path` in its text brings in another file. */
  imports?: boolean;
  /** Set for a general guide, whose process text is left out. Other files are loaded whole. */
  audience?: Audience;
  /** Set for CodeRabbit's settings, which are YAML with prose for each glob. */
  isCodeRabbit?: true;
}

export function onGlobs(globs: string[]): Trigger | undefined {
  if (globs.length === 0) return undefined;
  if (globs.some((glob) => glob.length > MAX_GLOB_LENGTH)) return ALWAYS;
  return { conditions: [{ paths: globs.map(tidyGlob) }], sentences: [] };
}

/**
 * Other tools let their model pick a rule by its description, so here the matcher decides from it.
 */
function onDescription(keys: LooseKeys): Trigger | undefined {
  const description = keys.text("description");
  if (description === "") return undefined;
  return { conditions: [], sentences: [`The change calls for guidance on: ${description}`] };
}

export function byPathsKey(keys: LooseKeys): Trigger {
  return onGlobs(keys.list("paths")) ?? ALWAYS;
}

function cursorTrigger(keys: LooseKeys): Trigger | undefined {
  if (/^(?:true|yes|on)$/i.test(keys.text("alwaysapply"))) return ALWAYS;
  // In Cursor, a glob with no folder, such as `*.ts`, matches at any depth.
  const globs = keys.list("globs").map((glob) => glob.replace(/^(!?)([^/]*)$/, "$1**/$2"));
  return onGlobs(globs) ?? onDescription(keys);
}

function copilotTrigger(keys: LooseKeys): Trigger | undefined {
  if (keys.list("excludeagent").some((agent) => /^code-review$/i.test(agent))) return undefined;
  return onGlobs(keys.list("applyto")) ?? onDescription(keys) ?? ALWAYS;
}

const PROSE_SOURCES: ProseSource[] = [
  {
    pathPattern: /^(?<folder>(?:.*\/)?)\.claude\/rules\/.+\.md$/i,
    triggerOf: byPathsKey,
    imports: true,
  },
  { pathPattern: /^(?<folder>(?:.*\/)?)\.cursor\/rules\/.+\.mdc?$/i, triggerOf: cursorTrigger },
  { pathPattern: /^\.github\/instructions\/.+\.instructions\.md$/i, triggerOf: copilotTrigger },
  { pathPattern: /^(?<folder>(?:.*\/)?)\.cursor\/BUGBOT\.md$/i },
  { pathPattern: /^\.coderabbit\.ya?ml$/i, isCodeRabbit: true },
  { pathPattern: /^(?<folder>(?:.*\/)?)\.claude\/CLAUDE\.md$/, imports: true, audience: "agents" },
  // Below the root, only upper-case names count, because `docs/review.md` is an ordinary page.
  { pathPattern: /^review\.md$/i, imports: true },
  { pathPattern: /^(?<folder>.*\/)REVIEW\.(?:md|MD)$/, imports: true },
  { pathPattern: /^(?:agents|claude)\.md$/i, imports: true, audience: "agents" },
  {
    pathPattern: /^(?<folder>.*\/)(?:AGENTS|CLAUDE)\.(?:md|MD)$/,
    imports: true,
    audience: "agents",
  },
  { pathPattern: /^(?:\.github\/|docs\/)?contributing\.md$/i, audience: "contributors" },
  { pathPattern: /^(?:\.github\/copilot-instructions\.md|\.cursorrules)$/i, audience: "agents" },
];

/** Every path of a tree is tested, and this rules most of them out quickly. */
const PROSE_SOURCE_ENDING = /\.(?:mdc?|ya?ml|cursorrules)$/i;

export function proseSourceOf(path: string): { source: ProseSource; folder: string } | undefined {
  if (!PROSE_SOURCE_ENDING.test(path)) return undefined;
  for (const source of PROSE_SOURCES) {
    const match = source.pathPattern.exec(path);
    if (match) return { source, folder: match.groups?.folder ?? "" };
  }
  return undefined;
}

export type PackFileKind = "checklist" | "path" | "prose";

/**
 * The kind of a Markdown file, by its path within `.inquest` or a pack. A README is for people, and
 * holds no rules.
 */
export function packFileKind(name: string): PackFileKind | undefined {
  if (!/\.(?:md|markdown)$/i.test(name) || /(?:^|\/)readme\.\w+$/i.test(name)) return undefined;
  if (/^checklists\//i.test(name)) return "checklist";
  if (/^paths\//i.test(name)) return "path";
  return /^(?:rules\/|[^/]+$)/i.test(name) ? "prose" : undefined;
}

/** Whether a file shapes a review: config, exclusions, rules, checks or shared memory. */
export function isSettingPath(path: string): boolean {
  return path.startsWith(`${PROJECT_FOLDER}/`) || proseSourceOf(path) !== undefined;
}
