import type { SettingFiles } from "../config/read.js";
import { SettingError } from "../config/yaml.js";
import type { ProseRule, Section, SettingProblem } from "../core/rules.js";
import { parseChecklist } from "./checklist.js";
import { parseCriticalPath, type WrittenPath } from "./critical-path.js";
import { importsOf, proseRule, type Reach, reachOf } from "./prose.js";
import { byPathsKey, type PackFileKind, packFileKind, proseSourceOf } from "./sources.js";
import { ALWAYS } from "./triggers.js";

const MAX_IMPORT_DEPTH = 4;

/** The rule files as they are written, each read by itself. */
export interface WrittenRules {
  prose: ProseRule[];
  sections: Section[];
  paths: WrittenPath[];
  texts: Map<string, string>;
  warnings: SettingProblem[];
  /** One for each file that could not be used. */
  errors: SettingError[];
}

/** Reads the rules of the packs' folders, and the prose files of the folders that `matter`. */
export async function collectRules(
  files: SettingFiles,
  packs: readonly string[],
  matters: (folder: string) => boolean,
): Promise<WrittenRules> {
  const found: WrittenRules = {
    prose: [],
    sections: [],
    paths: [],
    texts: new Map(),
    warnings: [],
    errors: [],
  };
  const keepError = (error: unknown): void => {
    if (!(error instanceof SettingError)) throw error;
    found.errors.push(error);
  };
  const paths = [...files.paths].sort();

  for (const pack of packs) {
    for (const path of paths.filter((listed) => listed.startsWith(`${pack}/`))) {
      const kind = packFileKind(path.slice(pack.length + 1));
      if (kind) await addPackFile(found, files, path, kind).catch(keepError);
    }
  }
  for (const path of paths) {
    if (isProseThatMatters(path, matters)) await addProse(found, files, path).catch(keepError);
  }
  found.prose.sort((a, b) => a.folder.length - b.folder.length);
  return found;
}

export function isProseThatMatters(path: string, matters: (folder: string) => boolean): boolean {
  const folder = proseSourceOf(path)?.folder;
  return folder !== undefined && matters(folder);
}

export function addProseText(
  found: WrittenRules,
  name: string,
  text: string,
  reach: Reach | undefined,
): void {
  found.texts.set(name, text);
  const entry = reach && proseRule(name, text, reach);
  if (!entry) return;
  // `CLAUDE.md` is often a copy of `AGENTS.md`, or a link to it. They are one rule.
  const twin = found.prose.find(
    ({ folder, rule }) => folder === entry.folder && rule.text === entry.rule.text,
  );
  found.prose.push({ ...entry, rule: twin?.rule ?? entry.rule });
}

async function addPackFile(
  found: WrittenRules,
  files: SettingFiles,
  path: string,
  kind: PackFileKind,
): Promise<void> {
  const text = await files.read(path);
  found.texts.set(path, text);
  if (kind === "prose") {
    addProseText(found, path, text, reachOf(text, "", byPathsKey));
  } else if (kind === "path") {
    const written = parseCriticalPath(path, text);
    found.paths.push(written);
    found.warnings.push(...written.warnings);
  } else {
    addChecklist(found, path, text);
  }
}

function addChecklist(found: WrittenRules, file: string, text: string): void {
  const { sections, warnings } = parseChecklist(file, text);
  found.sections = found.sections.concat(sections);
  found.warnings = found.warnings.concat(warnings);
  if (sections.length > 0) return;
  const message = 'no line here reads as "- [ ] **AB-001** — text", so the whole file is one rule.';
  found.warnings.push({ file, line: 1, message });
  addProseText(found, file, text, { folder: "", trigger: ALWAYS });
}

async function addProse(found: WrittenRules, files: SettingFiles, path: string): Promise<void> {
  const { source, folder = "" } = proseSourceOf(path) ?? {};
  const text = await files.read(path);
  const reach = reachOf(text, folder, source?.triggerOf);
  addProseText(found, path, text, reach);
  if (reach && source?.imports) await addImports(found, files, { path, text }, reach);
}

/** Breadth first, so that a file which two routes reach is read at its least depth. */
async function addImports(
  found: WrittenRules,
  files: SettingFiles,
  root: { path: string; text: string },
  reach: Reach,
): Promise<void> {
  const seen = new Set([root.path]);
  const queue = [{ ...root, depth: 0 }];
  for (const { path: importedBy, text, depth } of queue) {
    const targets = depth < MAX_IMPORT_DEPTH ? importsOf(importedBy, text, files.paths) : [];
    for (const target of targets) {
      if (seen.has(target)) continue;
      seen.add(target);
      const imported = await readImport(found, files, target);
      if (imported === undefined) continue;
      addProseText(found, target, imported, { ...reach, importedBy });
      queue.push({ path: target, text: imported, depth: depth + 1 });
    }
  }
}

/** `@logo.png` or `@.env` in a sentence is a mention, and no reason to stop a review. */
async function readImport(
  found: WrittenRules,
  files: SettingFiles,
  path: string,
): Promise<string | undefined> {
  try {
    return await files.read(path);
  } catch (error) {
    if (!(error instanceof SettingError) || /\.md$/i.test(path)) throw error;
    found.warnings.push({ ...error.fault, message: `not imported: ${error.fault.message}` });
    return undefined;
  }
}
