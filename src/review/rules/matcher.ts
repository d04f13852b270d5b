import type { Ask } from "../../core/task.js";
import { count, truncate } from "../../core/text.js";
import { fence } from "../brief/fence.js";
import type { FileEvidence } from "./evidence.js";
import type { Question } from "./questions.js";

/** The matcher tells what kind of change this is, so a part of each file serves. */
const EXCERPT_CHARS = 32_000;
const LINE_CHARS = 160;
const MOST_FILES = 500;

/** What is known about the English triggers. */
export type Decisions =
  | { state: "no-model" }
  | { state: "failed"; reason: string; asked: ReadonlySet<string> }
  /** The changed file that shows each match, by question. */
  | { state: "decided"; matches: ReadonlyMap<string, string> };

/** Gives `undefined` while the matcher's answer is awaited. */
export function decide(
  questions: Question[],
  files: FileEvidence[],
  ask: Ask | undefined,
): Decisions | undefined {
  if (questions.length === 0) return { state: "decided", matches: new Map() };
  if (!ask) return { state: "no-model" };
  const ids = questions.map(({ id }) => id);
  const failed = (reason: string): Decisions => ({ state: "failed", reason, asked: new Set(ids) });
  // A "no" about files that the matcher never saw would drop rules unseen.
  if (files.length > MOST_FILES) return failed(`it reads at most ${MOST_FILES} files`);

  const settled = ask({
    role: "matcher",
    name: "rules",
    prefix: `## Questions\n\n${fence("questions", questions.map(questionText).join("\n\n"))}`,
    instructions: `## The change\n\n${fence("changed lines", excerpts(files))}`,
    expected: { files: files.map(({ path }) => path), rules: ids },
    browses: false,
  });
  if (!settled) return undefined;
  if (!settled.ok) return failed(settled.reason);
  const matched = settled.result.decisions.filter(({ matches }) => matches);
  return { state: "decided", matches: new Map(matched.map(({ id, file = "" }) => [id, file])) };
}

function questionText({ id, heading, lines }: Question): string {
  return [`[${id}] ${heading}`, ...lines.map((line) => `- ${line}`)].join("\n");
}

/** Files share the room evenly, and what a short one does not need goes to the longer ones. */
function excerpts(files: FileEvidence[]): string {
  const parts = files.map((file) => {
    const lines = file.changedLines().filter((line) => /[\p{L}\p{N}]/u.test(line));
    return { file, lines, shown: [] as string[] };
  });
  let room = EXCERPT_CHARS;
  for (let index = 0, open = parts; open.length > 0 && room > 0; index++) {
    open = open.filter(({ lines }) => index < lines.length);
    for (const { lines, shown } of open) {
      const line = truncate((lines[index] ?? "").replace(/^(.)\s+/, "$1"), LINE_CHARS);
      shown.push(line);
      room -= line.length + 1;
    }
  }
  const texts = parts.map(({ file, lines, shown }) => {
    const hidden = lines.length - shown.length;
    const more = hidden > 0 ? [`(${count(hidden, "more changed line")} not shown)`] : [];
    return [`${file.path} (${file.status}, ${file.role})`, ...shown, ...more].join("\n");
  });
  return texts.join("\n\n");
}
