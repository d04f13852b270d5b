// Tells by names whether two sets of edits, such as a patch and new commits of its base, concern
// each other. A wrong yes costs one reading, while a wrong no could hide a bug.
import { posix } from "node:path";
import { type ChangedFile, enclosingSpan, type Side, type Span } from "../../core/change.js";
import type { Source } from "../anchor.js";
import type { SourceLookup } from "../answers/quote.js";
import { textOfLines, namesIn, shortName } from "./locate.js";

const BLANK_OR_COMMENT = /^\s*($|\/\/|\/\*|\*( |\/|$)|#( |$)|-- )/;
const VERSION_KEYS = new Set(["version", "Version"]);
/** Code refers to such a file by the name of its folder. */
const FOLDER_MODULE = /^(index|__init__|mod)$/;
/** An import whose names are wrapped in braces or parentheses, or else one line. */
const STATEMENT =
  /^(?:import .*|(?:pub )?use .*|(?:export|const)(?: type)? )\{[^{}]*\}.*|^from \S+ import \([^()]*\)|.+/gm;

/** What the edits of one file change, and what the changed code relies on. */
export interface Footprint {
  file: string;
  /** The names of the changed declarations. */
  declares: Set<string>;
  /** The names in those declarations, and on the changed lines outside any. */
  uses: Set<string>;
  /** The names on the changed lines outside any declaration, such as imports or data. */
  loose: Set<string>;
  /** The statements outside any declaration that have a name of `uses`. Most are imports. */
  imports: string;
  /** False for a file in which no declaration is known, so that any two edits may be related. */
  hasOutline: boolean;
}

export function footprintOf({ path, edits }: ChangedFile, lookup: SourceLookup): Footprint {
  const declares = new Set<string>();
  const code: string[][] = [];
  const loose: string[] = [];
  const sources = (["old", "new"] as const).map((side) => ({ side, source: lookup(path, side) }));
  for (const { side, source } of sources) {
    if (!source) continue;
    const spans = new Set<Span>();
    for (const line of editedLines(edits, side)) {
      const text = source.lines[line - 1] ?? "";
      const span = enclosingSpan(source.outline, line);
      // Inside a function, a line that looks like a comment may continue an expression.
      if (span?.kind !== "function" && BLANK_OR_COMMENT.test(text)) continue;
      if (span) spans.add(span);
      else loose.push(text);
    }
    for (const span of spans) {
      declares.add(shortName(span));
      code.push(textOfLines(source, span));
    }
  }
  const uses = namesInCode([...code.flat(), ...loose]);
  const latest = lookup(path, "new") ?? lookup(path, "old");
  const statements = (latest && topLevelLines(latest).join("\n").match(STATEMENT)) ?? [];
  const imports = statements.filter((statement) => meets(namesIn([statement]), uses));
  return {
    file: path,
    declares,
    uses,
    loose: namesIn(loose),
    imports: imports.join("\n"),
    hasOutline: Boolean(latest?.outline.length),
  };
}

/** Adds the file's declarations that use a changed one, however indirectly, as changed too. */
export function withDependants(footprint: Footprint, lookup: SourceLookup): Footprint {
  const source = lookup(footprint.file, "new");
  if (!source) return footprint;
  const declares = new Set(footprint.declares);
  const waiting = new Map(
    source.outline.map((span) => [span, namesInCode(textOfLines(source, span))]),
  );
  for (let size = -1; size !== waiting.size; ) {
    size = waiting.size;
    for (const [span, uses] of waiting) {
      if (!meets(uses, declares) && !meets(uses, footprint.loose)) continue;
      declares.add(shortName(span));
      waiting.delete(span);
    }
  }
  return { ...footprint, declares };
}

/** Whether the code that `patch` changes uses what `base` changes, or the other way round. */
export function concerns(base: Footprint, patch: Footprint): boolean {
  if (meets(patch.uses, base.declares) || meets(base.uses, patch.declares)) return true;
  if (base.file !== patch.file) {
    return importsFile(patch, base.file) || importsFile(base, patch.file);
  }
  return !base.hasOutline || meets(patch.uses, base.loose) || meets(base.uses, patch.loose);
}

/** A default export, a renamed import and a data file are used under names that they do not have. */
function importsFile({ imports }: Footprint, file: string): boolean {
  const { name, dir } = posix.parse(file);
  const module = FOLDER_MODULE.test(name) ? posix.basename(dir) : name;
  const words = (text: string): string => ` ${text} `.replace(/[^\p{L}\p{N}_-]+/gu, " ");
  return module !== "" && words(imports).includes(words(module));
}

/** Whether the changed lines of a manifest may be about a package that the patch imports. */
export function importsPackage({ imports }: Footprint, manifest: Footprint): boolean {
  // XML and TOML can give a version a line of its own, which does not say whose version it is.
  if (/\.(xml|toml|\w+proj|props)$/.test(manifest.file) && meets(manifest.loose, VERSION_KEYS)) {
    return true;
  }
  const modules = imports.match(/(?<=["'])[^"'.][^"']*(?=["'])|(?<=^\s*(import|from|use) )\w+/gm);
  return meets(namesIn(modules ?? []), manifest.loose);
}

export function editedLines(edits: ChangedFile["edits"], side: Side): number[] {
  return edits.flatMap((edit) => {
    const [start, length] =
      side === "old" ? [edit.oldStart, edit.oldLines] : [edit.newStart, edit.newLines];
    return Array.from({ length }, (_, offset) => start + offset);
  });
}

/** `const tax = require("./tax")` is a declaration, but it is also an import. */
function topLevelLines({ lines, outline }: Source): string[] {
  const inside = new Set(
    outline.flatMap(({ start, end }) =>
      Array.from({ length: end - start }, (_, n) => start + n + 1),
    ),
  );
  return lines.filter((text, index) => !inside.has(index + 1) && !BLANK_OR_COMMENT.test(text));
}

export function namesInCode(lines: string[]): Set<string> {
  return namesIn(lines.filter((line) => !BLANK_OR_COMMENT.test(line)));
}

function meets(a: ReadonlySet<string>, b: ReadonlySet<string>): boolean {
  return a.size > b.size ? meets(b, a) : [...a].some((name) => b.has(name));
}
