// Where other tools keep their rules, and what each means by its front matter.
import { MAX_GLOB_LENGTH, PROJECT_FOLDER, tidyGlob } from "../config/fields.js";
import type { Trigger } from "../core/rules.js";
import type { LooseKeys } from "./front-matter.js";
import { ALWAYS } from "./triggers.js";

export interface ProseSource {
  /** Matches a file's path. The group `folder` is the part of the repository that it governs. */
  place: RegExp;
  /** When it applies, by its front matter; `undefined` is never. Without this, always. */
  triggerOf?: (keys: LooseKeys) => Trigger | undefined;
  /** Whether `@path` in its text brings in another file. */
  imports?: boolean;
}

function onGlobs(globs: string[]): Trigger | undefined {
  if (globs.length === 0) return undefined;
  if (globs.some((glob) => glob.length > MAX_GLOB_LENGTH)) return ALWAYS;
  return { conditions: [{ paths: globs.map(tidyGlob) }], sentences: [] };
}

/** A rule that its tool offers to the model by description is the matcher's to decide. */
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
  // In Cursor a glob with no folder, such as `*.ts`, holds at any depth.
  const globs = keys.list("globs").map((glob) => glob.replace(/^(!?)([^/]*)$/, "$1**/$2"));
  return onGlobs(globs) ?? onDescription(keys);
}

function copilotTrigger(keys: LooseKeys): Trigger | undefined {
  if (keys.list("excludeagent").some((agent) => /^code-review$/i.test(agent))) return undefined;
  return onGlobs(keys.list("applyto")) ?? onDescription(keys) ?? ALWAYS;
}

const PROSE_SOURCES: ProseSource[] = [
  { place: /^(?<folder>(?:.*\/)?)\.claude\/rules\/.+\.md$/i, triggerOf: byPathsKey, imports: true },
  { place: /^(?<folder>(?:.*\/)?)\.cursor\/rules\/.+\.mdc?$/i, triggerOf: cursorTrigger },
  { place: /^\.github\/instructions\/.+\.instructions\.md$/i, triggerOf: copilotTrigger },
  { place: /^(?<folder>(?:.*\/)?)\.claude\/CLAUDE\.md$/, imports: true },
  // Below the root only capitals count, since `docs/review.md` is an ordinary page.
  { place: /^(?:agents|claude|review)\.md$/i, imports: true },
  { place: /^(?<folder>.*\/)(?:AGENTS|CLAUDE|REVIEW)\.(?:md|MD)$/, imports: true },
  { place: /^(?:\.github\/|docs\/)?contributing\.md$/i },
  { place: /^(?:\.github\/copilot-instructions\.md|\.cursorrules)$/i },
];

export function proseSourceOf(path: string): { source: ProseSource; folder: string } | undefined {
  for (const source of PROSE_SOURCES) {
    const match = source.place.exec(path);
    if (match) return { source, folder: match.groups?.folder ?? "" };
  }
  return undefined;
}

export type PackFileKind = "checklist" | "path" | "prose";

/** What a Markdown file is, by its path within `.inquest` or a pack. A README is for people. */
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
