// Finds a repository's rule files and parses each one, following the imports of prose files.
import type { SettingFiles } from "../config/read.js";
import { SettingError } from "../config/yaml.js";
import type { ProseRule, Section, SettingProblem } from "../core/rules.js";
import { parseChecklist } from "./checklist.js";
import { codeRabbitRules } from "./coderabbit.js";
import { parseCriticalPath, type WrittenPath } from "./critical-path.js";
import type { Audience } from "./process-text.js";
import { importsOf, proseRules, type ProseScope, proseScopeOf } from "./prose.js";
import { byPathsKey, type PackFileKind, packFileKind, proseSourceOf } from "./sources.js";
import { ALWAYS } from "./triggers.js";

const MAX_IMPORT_DEPTH = 4;

/** The parsed rule files, before the references between them are resolved. */
export interface WrittenRules {
  prose: ProseRule[];
  sections: Section[];
  paths: WrittenPath[];
  texts: Map<string, string>;
  warnings: SettingProblem[];
  /** One for each file that could not be used. */
  errors: SettingError[];
}

/**
 * Reads every rule file of the packs, and the prose files that apply to a folder for which
 * `isRelevant` is true.
 */
export async function collectRules(
  files: SettingFiles,
  packs: readonly string[],
  isRelevant: (folder: string) => boolean,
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
    if (isRelevantProse(path, isRelevant)) await addProse(found, files, path).catch(keepError);
  }
  found.prose.sort((a, b) => a.folder.length - b.folder.length);
  return found;
}

export function isRelevantProse(path: string, isRelevant: (folder: string) => boolean): boolean {
  const folder = proseSourceOf(path)?.folder;
  return folder !== undefined && isRelevant(folder);
}

export function addProseText(
  found: WrittenRules,
  name: string,
  text: string,
  scope: ProseScope | undefined,
  audience?: Audience,
): void {
  found.texts.set(name, text);
  for (const entry of scope ? proseRules(name, text, scope, audience) : []) {
    // `CLAUDE.md` is often a copy of `AGENTS.md`, or a link to it, so identical text is one rule.
    const duplicate = found.prose.find(
      ({ folder, rule }) => folder === entry.folder && rule.text === entry.rule.text,
    );
    found.prose.push({ ...entry, rule: duplicate?.rule ?? entry.rule });
  }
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
    addProseText(found, path, text, proseScopeOf(text, "", byPathsKey));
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
  if (source?.isCodeRabbit) return addCodeRabbit(found, files, path);
  const text = await files.read(path);
  const scope = proseScopeOf(text, folder, source?.triggerOf);
  addProseText(found, path, text, scope, source?.audience);
  if (scope && source?.imports) {
    await addImports(found, files, { path, text }, scope, source.audience);
  }
}

/** The file belongs to another tool, so a fault in it is a warning and does not stop a review. */
async function addCodeRabbit(
  found: WrittenRules,
  files: SettingFiles,
  path: string,
): Promise<void> {
  try {
    const text = await files.read(path);
    found.texts.set(path, text);
    const { rules, warnings } = codeRabbitRules(path, text);
    found.prose = found.prose.concat(rules);
    found.warnings = found.warnings.concat(warnings);
  } catch (error) {
    if (!(error instanceof SettingError)) throw error;
    found.warnings.push({ ...error.problem, message: `not loaded: ${error.problem.message}` });
  }
}

/**
 * Follows imports breadth first, so that a file that is imported twice counts at its smallest
 * depth.
 */
async function addImports(
  found: WrittenRules,
  files: SettingFiles,
  root: { path: string; text: string },
  scope: ProseScope,
  audience: Audience | undefined,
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
      // A file that is also loaded by itself must give the same text under each of its rule ids.
      const own = proseSourceOf(target)?.source ?? { audience };
      addProseText(found, target, imported, { ...scope, importedBy }, own.audience);
      queue.push({ path: target, text: imported, depth: depth + 1 });
    }
  }
}

/**
 * An unreadable import is only a warning, unless it is Markdown. `@logo.png` or `@.env` in a
 * sentence is just a mention, and must not stop a review.
 */
async function readImport(
  found: WrittenRules,
  files: SettingFiles,
  path: string,
): Promise<string | undefined> {
  try {
    return await files.read(path);
  } catch (error) {
    if (!(error instanceof SettingError) || /\.md$/i.test(path)) throw error;
    found.warnings.push({ ...error.problem, message: `not imported: ${error.problem.message}` });
    return undefined;
  }
}
