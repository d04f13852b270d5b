// Asks the matcher model which of the rules' triggers, written in English, apply to the change.
import type { CriticalPath, ProseRule, Rulebook, Section } from "../../core/rules.js";
import type { Ask } from "../../core/task.js";
import { uniqueBy } from "../../support/lists.js";
import { count, truncate } from "../../support/text.js";
import { fence } from "../briefs/text.js";
import type { FileEvidence } from "./conditions.js";

/** The matcher only has to tell what kind of change this is, so a part of each file is enough. */
const MAX_EXCERPT_CHARS = 32_000;
const MAX_LINE_CHARS = 160;
const MAX_FILES = 500;

/** What the matcher decided about the triggers that are written in English, or why it did not. */
export type Decisions =
  | { state: "no-model" }
  | { state: "failed"; reason: string; asked: ReadonlySet<string> }
  /** Maps the id of each matched question to the changed file that shows the match. */
  | { state: "decided"; matches: ReadonlyMap<string, string> };

/**
 * A few rules are enough to show a section's topic. More would cost the tokens that selection
 * saves.
 */
const MAX_SAMPLE_RULES = 3;
const MAX_SAMPLE_CHARS = 70;

const TRIGGER_KINDS = ["primary", "secondary", "exclude"] as const;
export type TriggerKind = (typeof TRIGGER_KINDS)[number];

interface MatcherQuestion {
  id: string;
  heading: string;
  lines: string[];
}

/** Returns `undefined` while it waits for the matcher's answer. */
export function decide(
  questions: MatcherQuestion[],
  files: FileEvidence[],
  ask: Ask | undefined,
): Decisions | undefined {
  if (questions.length === 0) return { state: "decided", matches: new Map() };
  if (!ask) return { state: "no-model" };
  const ids = questions.map(({ id }) => id);
  const failed = (reason: string): Decisions => ({ state: "failed", reason, asked: new Set(ids) });
  // A "no" from a matcher that did not see every file could drop rules silently.
  if (files.length > MAX_FILES) return failed(`it reads at most ${MAX_FILES} files`);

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

function questionText({ id, heading, lines }: MatcherQuestion): string {
  return [`[${id}] ${heading}`, ...lines.map((line) => `- ${line}`)].join("\n");
}

/**
 * Takes a line from each file in turn, so that the space that short files leave goes to longer
 * ones.
 */
function excerpts(files: FileEvidence[]): string {
  const parts = files.map((file) => {
    const lines = file.changedLines().filter((line) => /[\p{L}\p{N}]/u.test(line));
    return { file, lines, shown: [] as string[] };
  });
  let room = MAX_EXCERPT_CHARS;
  for (let index = 0, open = parts; open.length > 0 && room > 0; index++) {
    open = open.filter(({ lines }) => index < lines.length);
    for (const { lines, shown } of open) {
      const line = truncate((lines[index] ?? "").replace(/^(.)\s+/, "$1"), MAX_LINE_CHARS);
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

export function pathQuestion(path: CriticalPath, kind: TriggerKind): string {
  return `path:${path.id}:${kind}`;
}

export function sectionQuestion(section: Section): string {
  return `section:${section.id}`;
}

export function proseQuestion({ file }: ProseRule): string {
  return `file:${file}`;
}

export function questionsOf({ paths, sections, prose }: Rulebook): MatcherQuestion[] {
  const statements = (id: string, lines: string[]): MatcherQuestion[] =>
    lines.length > 0 ? [{ id, heading: "Is any of these true?", lines }] : [];
  const questions = [
    ...paths.flatMap((path) =>
      TRIGGER_KINDS.flatMap((kind) => statements(pathQuestion(path, kind), path[kind].sentences)),
    ),
    ...sections
      .filter(({ hardBlockers }) => !hardBlockers)
      .flatMap((section) =>
        section.trigger
          ? statements(sectionQuestion(section), section.trigger.sentences)
          : [topicQuestion(section)],
      ),
    ...prose.flatMap((file) => statements(proseQuestion(file), file.trigger.sentences)),
  ];
  return uniqueBy(questions, ({ id }) => id);
}

function topicQuestion(section: Section): MatcherQuestion {
  const step = Math.ceil(section.rules.length / MAX_SAMPLE_RULES);
  const samples = section.rules.filter((_rule, index) => index % step === 0);
  return {
    id: sectionQuestion(section),
    heading: `Is the change about "${section.name}"? Rules such as:`,
    lines: samples.map(({ text }) => truncate(text.replace(/\s+/g, " "), MAX_SAMPLE_CHARS)),
  };
}
