// What only a model can decide, and the id under which the matcher answers for it.
import { uniqueBy } from "../../core/lists.js";
import type { CriticalPath, ProseRule, Rulebook, Section } from "../../core/rulebook.js";
import { truncate } from "../../core/text.js";

/** Enough of a section to show its subject. More would cost what the selection saves. */
const SAMPLE_RULES = 3;
const SAMPLE_CHARS = 70;

const TRIGGER_KINDS = ["primary", "secondary", "exclude"] as const;
export type TriggerKind = (typeof TRIGGER_KINDS)[number];

export interface Question {
  id: string;
  heading: string;
  lines: string[];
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

export function questionsOf({ paths, sections, prose }: Rulebook): Question[] {
  const statements = (id: string, lines: string[]): Question[] =>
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
          : [aboutSubject(section)],
      ),
    ...prose.flatMap((file) => statements(proseQuestion(file), file.trigger.sentences)),
  ];
  return uniqueBy(questions, ({ id }) => id);
}

function aboutSubject(section: Section): Question {
  const step = Math.ceil(section.rules.length / SAMPLE_RULES);
  const samples = section.rules.filter((_rule, index) => index % step === 0);
  return {
    id: sectionQuestion(section),
    heading: `Is the change about "${section.name}"? Rules such as:`,
    lines: samples.map(({ text }) => truncate(text.replace(/\s+/g, " "), SAMPLE_CHARS)),
  };
}
