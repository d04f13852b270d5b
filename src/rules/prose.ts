// Turns a free-text instruction file, such as AGENTS.md, into one rule, and finds its `@` imports.
import { posix } from "node:path";
import { resolveFrom } from "../config/fields.js";
import type { ProseRule } from "../core/rules.js";
import { ownerOf, writtenRule } from "./checklist.js";
import { looseKeys, splitFrontMatter } from "./front-matter.js";
import { markLiterals } from "./markdown.js";
import type { ProseSource } from "./sources.js";
import { ALWAYS } from "./triggers.js";

const IMPORT = /(?<=^|[\s(])@((?:\\ |[^\s()])+)/g;
const CODE_SPAN = /`[^`]*`/g;
/**
 * Matches a file that holds only imports, or only the target of a symlink that leads out of the
 * repository.
 */
const ONLY_POINTERS = /^(?:(?:@\S+(?:\s+|$))*|\S+\.md)$/;

export type ProseScope = Omit<ProseRule, "file" | "rule">;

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

/**
 * Makes one rule of a whole file. A file that is empty, or only points to other files, gives no
 * rule.
 */
export function proseRule(
  source: string,
  content: string,
  scope: ProseScope,
): ProseRule | undefined {
  const text = splitFrontMatter(content).body.trim();
  if (ONLY_POINTERS.test(text)) return undefined;
  const owner = ownerOf(posix.parse(source).name);
  return {
    ...scope,
    file: source,
    rule: writtenRule({ id: source, source, line: 1, text }, owner),
  };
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
