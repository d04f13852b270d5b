import type { ChangedSource } from "../../../core/change.js";
import { addedLines } from "../../../core/changed-lines.js";
import type { Hit } from "../../../core/check.js";
import { splitLines } from "../../../core/text.js";
import type { Subject } from "../../subject.js";
import type { Check } from "../check.js";
import { hasConflictMarker } from "./conflict-markers.js";
import { dataFormatOf } from "./data-formats.js";
import { isWorkflowPath } from "./lines/dialects.js";
import { isSpecimenPath } from "./lines/passages.js";

/** `{{ name }}`, `{% if %}`, `<%= name %>`, and `${name}` or `@name@` in place of a value. */
const TEMPLATE_TAG = /(?<!\$)\{\{|\{%|<%|[:=] {0,9}(?:\$\{\w|@[\w.-]{1,80}@)/;
const QUOTED = /"[^"\\]*(?:\\.[^"\\]*)*"?|'[^']*'?/g;

export const brokenData: Check<Subject> = {
  id: "GIT-02",
  title: "Data files that no longer parse",
  owner: "line-scan",
  category: "correctness",
  async run({ reviewed }) {
    // GIT-01 names the cause where a conflict broke the file.
    const candidates = reviewed.filter((file) => file.kind === "text" && !hasConflictMarker(file));
    return (await Promise.all(candidates.map(breakageOf))).flat();
  },
};

async function breakageOf(source: ChangedSource): Promise<Hit[]> {
  const { path, oldPath = path, before, after } = source;
  const format = dataFormatOf(path);
  if (!format || format !== dataFormatOf(oldPath)) return [];
  if (before === undefined || after === undefined || becameTemplate(source)) return [];
  const fault = await format.faultIn(after, path);
  if (!fault || (await format.faultIn(before, oldPath))) return [];

  // A parser that runs off the end reports a line that does not exist.
  const line = Math.max(1, Math.min(fault.line, splitLines(after).length));
  const summary = `The file is no longer valid ${format.name}: ${fault.cause}`;
  if (isSpecimenPath(path)) return [{ kind: "lead", file: path, line, summary }];
  return [
    {
      kind: "finding",
      file: path,
      line,
      summary,
      severity: "high",
      why: `It parsed before the change, and now the parser stops at line ${line}.`,
      impact: "Whatever loads the file fails.",
      fix: "Correct the syntax at this line, or just before it.",
    },
  ];
}

function becameTemplate(source: ChangedSource): boolean {
  if (isWorkflowPath(source.path)) return false;
  return addedLines(source).some(({ text }) => TEMPLATE_TAG.test(text.replace(QUOTED, "")));
}
