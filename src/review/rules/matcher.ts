// What only a model can decide, and the id under which the matcher answers for it.
import type { FileRole } from "../../core/map.js";
import type { Condition, CriticalPath, ProseRule, Rulebook, Section } from "../../core/rules.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { Ask } from "../../core/task.js";
import { globMatcher } from "../../support/glob.js";
import { groupBy, uniqueBy } from "../../support/lists.js";
import { count, truncate } from "../../support/text.js";
import { fence } from "../briefs/text.js";

/** The matcher tells what kind of change this is, so a part of each file serves. */
const EXCERPT_CHARS = 32_000;
const LINE_CHARS = 160;
const MAX_FILES = 500;

/** What is known about the English triggers. */
export type Decisions =
  | { state: "no-model" }
  | { state: "failed"; reason: string; asked: ReadonlySet<string> }
  /** The changed file that shows each match, by question. */
  | { state: "decided"; matches: ReadonlyMap<string, string> };

/** Gives `undefined` while the matcher's answer is awaited. */
export function decide(
  questions: MatcherQuestion[],
  files: FileEvidence[],
  ask: Ask | undefined,
): Decisions | undefined {
  if (questions.length === 0) return { state: "decided", matches: new Map() };
  if (!ask) return { state: "no-model" };
  const ids = questions.map(({ id }) => id);
  const failed = (reason: string): Decisions => ({ state: "failed", reason, asked: new Set(ids) });
  // A "no" about files that the matcher never saw would drop rules unseen.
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

/** Enough of a section to show its subject. More would cost what the selection saves. */
const SAMPLE_RULES = 3;
const SAMPLE_CHARS = 70;

const TRIGGER_KINDS = ["primary", "secondary", "exclude"] as const;
export type TriggerKind = (typeof TRIGGER_KINDS)[number];

interface MatcherQuestion {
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
          : [aboutSubject(section)],
      ),
    ...prose.flatMap((file) => statements(proseQuestion(file), file.trigger.sentences)),
  ];
  return uniqueBy(questions, ({ id }) => id);
}

function aboutSubject(section: Section): MatcherQuestion {
  const step = Math.ceil(section.rules.length / SAMPLE_RULES);
  const samples = section.rules.filter((_rule, index) => index % step === 0);
  return {
    id: sectionQuestion(section),
    heading: `Is the change about "${section.name}"? Rules such as:`,
    lines: samples.map(({ text }) => truncate(text.replace(/\s+/g, " "), SAMPLE_CHARS)),
  };
}

/** A reviewed file, with all that a trigger can ask about it. */
export interface FileEvidence {
  path: string;
  status: string;
  role: FileRole;
  /** The changed lines, each with its `+` or `-`. */
  changedLines(): string[];
}

export function evidenceOf({ fileSet, map, shards, change }: Snapshot): FileEvidence[] {
  const roles = new Map(map.files.map(({ path, role }) => [path, role]));
  const statuses = new Map(change.files.map(({ path, status }) => [path, status]));
  const patches = groupBy(shards.flat(), ({ path }) => path);
  return fileSet.reviewed.map((path) => ({
    path,
    status: statuses.get(path) ?? "modified",
    role: roles.get(path) ?? "code",
    changedLines: () =>
      (patches.get(path) ?? [])
        .flatMap(({ hunks }) => hunks)
        .flatMap(({ lines }) => lines.filter((line) => !line.startsWith(" "))),
  }));
}

/** The files that meet any of the conditions. Globs are read from `folder`. */
export function filesMeeting(
  conditions: readonly Condition[],
  files: readonly FileEvidence[],
  folder = "",
): FileEvidence[] {
  const tests = conditions.map((condition) => testFor(condition, folder));
  return files.filter((file) => file.path.startsWith(folder) && tests.some((test) => test(file)));
}

function testFor(
  { roles, paths, added }: Condition,
  folder: string,
): (file: FileEvidence) => boolean {
  const fits = paths && globMatcher(paths);
  const phrases = added?.map((phrase) => phrase.toLowerCase());
  const addsPhrase = (line: string): boolean =>
    line.startsWith("+") &&
    (phrases ?? []).some((phrase) => line.toLowerCase().includes(phrase, 1));
  return (file) =>
    (!roles || roles.includes(file.role)) &&
    (!fits || fits(file.path.slice(folder.length))) &&
    (!phrases || file.changedLines().some(addsPhrase));
}
