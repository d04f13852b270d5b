// A fault can be cured away from its own lines. Names alone decide what bears on it, since a wrong
// guess costs one verdict, while a missed cure would block for good.
import type { Edit } from "../../core/change.js";
import type { Anchor } from "../../core/finding.js";
import { enclosingSpan, type Span } from "../../core/outline.js";
import type { Source } from "../anchor.js";

/** The declaration that holds a finding: what others call it, and the names that it uses. */
export interface Subject {
  span?: Span;
  uses: Set<string>;
}

export function subjectAt(place: Anchor, home: Source): Subject {
  const span = enclosingSpan(home.outline, place.line);
  return { span, uses: namesIn(span ? linesOf(home, span) : place.excerpt.lines) };
}

/** Whether another file calls the subject, or declares something that it uses. */
export function isRelatedFile(subject: Subject, { lines, outline }: Source): boolean {
  return calls(lines, subject) || outline.some((span) => subject.uses.has(shortName(span)));
}

/** Whether an edit elsewhere in the subject's file is in a caller, or in something that it uses. */
export function isRelatedEdit(subject: Subject, home: Source, edit: Edit): boolean {
  const last = edit.newStart + Math.max(0, edit.newLines - 1);
  const seen = new Set([subject.span]);
  for (let line = edit.newStart; line <= last; line++) {
    const span = enclosingSpan(home.outline, line);
    if (span && seen.has(span)) continue;
    seen.add(span);
    // A line outside every declaration is mostly an import, which declares the names on it.
    const lines = linesOf(home, span ?? { start: line, end: line });
    const declared = span ? [shortName(span)] : [...namesIn(lines)];
    if (calls(lines, subject) || declared.some((name) => subject.uses.has(name))) return true;
  }
  return false;
}

function calls(lines: string[], { span }: Subject): boolean {
  return span !== undefined && namesIn(lines).has(shortName(span));
}

function linesOf({ lines }: Source, { start, end }: Pick<Span, "start" | "end">): string[] {
  return lines.slice(start - 1, end);
}

function shortName({ name }: Span): string {
  return name.slice(name.lastIndexOf(".") + 1);
}

function namesIn(lines: string[]): Set<string> {
  return new Set(lines.join("\n").match(/[\p{L}_$][\p{L}\p{N}_$]*/gu));
}
