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
/** Imports alone, or the link text of a symlink that leads out of the repository. */
const ONLY_POINTERS = /^(?:(?:@\S+(?:\s+|$))*|\S+\.md)$/;

export type Reach = Omit<ProseRule, "file" | "rule">;

/** Which files a prose file governs, or `undefined` if its front matter keeps it out of reviews. */
export function reachOf(
  text: string,
  folder: string,
  triggerOf: ProseSource["triggerOf"],
): Reach | undefined {
  const { frontMatter } = splitFrontMatter(text);
  const trigger = triggerOf && frontMatter ? triggerOf(looseKeys(frontMatter)) : ALWAYS;
  return trigger && { folder, trigger };
}

/** A file that is empty, or only points to others, asks nothing itself. */
export function proseRule(source: string, content: string, reach: Reach): ProseRule | undefined {
  const text = splitFrontMatter(content).body.trim();
  if (ONLY_POINTERS.test(text)) return undefined;
  const owner = ownerOf(posix.parse(source).name);
  return {
    ...reach,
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
