// Turns a free-text instruction file, such as AGENTS.md, into rules, and finds its `@` imports.
import { posix } from "node:path";
import { resolveFrom } from "../config/fields.js";
import type { ProseRule } from "../core/rules.js";
import { sumOf } from "../support/lists.js";
import { ownerOf, writtenRule } from "./checklist.js";
import { looseKeys, splitFrontMatter } from "./front-matter.js";
import { markLiterals } from "./markdown.js";
import { type Audience, withoutProcessText } from "./process-text.js";
import { packSections, type ProseSection, sectionsOf } from "./sections.js";
import type { ProseSource } from "./sources.js";
import { ALWAYS } from "./triggers.js";

const IMPORT = /(?<=^|[\s(])@((?:\\ |[^\s()])+)/g;
const CODE_SPAN = /`[^`]*`/g;
/**
 * Matches a file that holds only imports, or only the target of a symlink that leads out of the
 * repository.
 */
const ONLY_POINTERS = /^(?:(?:@\S+(?:\s+|$))*|\S+\.md)$/;

export type ProseScope = Omit<ProseRule, "file" | "rule" | "shortened">;

/**
 * Which files a prose file applies to, or `undefined` if its front matter keeps it out of reviews.
 */
export function proseScopeOf(
  text: string,
  folder: string,
  triggerOf: ProseSource["triggerOf"],
): ProseScope | undefined {
  const { frontMatter } = splitFrontMatter(text);
  const trigger = triggerOf && frontMatter ? triggerOf(looseKeys(frontMatter)) : ALWAYS;
  return trigger && { folder, trigger };
}

/** The rules of a file. One that is empty, or only points to other files, has none. */
export function proseRules(
  source: string,
  content: string,
  scope: ProseScope,
  audience?: Audience,
): ProseRule[] {
  const body = splitFrontMatter(content).body.trim();
  if (ONLY_POINTERS.test(body)) return [];
  const written = sectionsOf(body);
  const kept = audience ? withoutProcessText(written, audience) : written;
  const shortened = passageCount(kept) < passageCount(written) || undefined;
  if (shortened && passageCount(kept) === 0) return [];
  return packSections(kept).map((text, index) => ({
    ...proseRule(source, index, text, scope),
    shortened,
  }));
}

/** A file's first rule has the file's path as its id. Later ones are `<path>#2` and so on. */
export function proseRule(
  source: string,
  index: number,
  text: string,
  scope: ProseScope,
): ProseRule {
  const id = index === 0 ? source : `${source}#${index + 1}`;
  const owner = ownerOf(posix.parse(source).name);
  return { ...scope, file: source, rule: writtenRule({ id, source, line: 1, text }, owner) };
}

function passageCount(sections: readonly ProseSection[]): number {
  return sumOf(sections, ({ passages }) => passages.length);
}

/** The files of the repository that a text names as `@path`, outside code. */
export function importsOf(file: string, text: string, existing: ReadonlySet<string>): string[] {
  const lines = markLiterals(text).filter(({ literal }) => !literal);
  const written = lines.flatMap((line) => [...line.text.replace(CODE_SPAN, "").matchAll(IMPORT)]);
  return written.flatMap(([, target = ""]) => {
    const name = target.replaceAll("\\ ", " ");
    if (/^[/~]/.test(name)) return [];
    const spellings = [name, name.replace(/(?:#.*|[.,;:!?]{1,3})$/, "")];
    const paths = spellings.map((spelling) => resolveFrom(posix.dirname(file), spelling));
    return paths.find((path) => existing.has(path)) ?? [];
  });
}
