// Selects the rules that apply to a change, and records why each was selected.
import type { RuleRow } from "../../core/report.js";
import type {
  CriticalPath,
  ProseRule,
  Rulebook,
  RuleSelection,
  Section,
  SelectedRule,
  Trigger,
  WrittenRule,
} from "../../core/rules.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { Ask } from "../../core/task.js";
import { sumOf, unique, uniqueBy } from "../../support/lists.js";
import { count, listSome } from "../../support/text.js";
import { evidenceOf, type FileEvidence, filesMeeting } from "./conditions.js";
import {
  decide,
  type Decisions,
  pathQuestion,
  proseQuestion,
  questionsOf,
  sectionQuestion,
} from "./matcher.js";

/** A group of rules, and why it is loaded. */
interface Load {
  rules: WrittenRule[];
  because: string;
  hardBlockers?: boolean;
  /** The changed files that the rules govern. It is absent if they govern all of them. */
  files?: string[];
}

interface LoadedPath {
  path: CriticalPath;
  cause: Cause;
}

interface TriggerInput {
  files: FileEvidence[];
  decisions: Decisions;
}

interface Cause {
  /** The end of a sentence such as "Testing, because …". */
  because: string;
  /** The files that triggered it, when code rather than the matcher decided. */
  files?: string[];
  /** Set when nothing triggered it, but the matcher failed and so could not rule it out. */
  precaution?: boolean;
}

/**
 * Selects the rules that a change needs, each with its cause and the angle that checks it. `ask` is
 * absent when there is no model. Returns `undefined` while it waits for the matcher's answer.
 */
export function selectRules(snapshot: Snapshot, ask: Ask | undefined): RuleSelection | undefined {
  const { rulebook } = snapshot;
  const files = evidenceOf(snapshot);
  const earlier = snapshot.rereview?.reused?.rules;
  const isOpen = files.length > 0 && !earlier;
  const decisions = decide(isOpen ? questionsOf(rulebook) : [], files, ask);
  if (!decisions) return undefined;

  const loads = isOpen ? loadsOf(rulebook, { files, decisions }) : reloaded(rulebook, earlier);
  const selected = merge(loads, files.length);
  const ids = new Set(selected.map(({ id }) => id));
  const all = allRules(rulebook);
  return {
    selected,
    undecided: decisions.state === "no-model" ? undecided(rulebook, ids) : [],
    total: all.length,
    tokens: {
      selected: sumOf(all, ({ id, tokens }) => (ids.has(id) ? tokens : 0)),
      all: sumOf(all, ({ tokens }) => tokens),
    },
    notes: notesOn(rulebook, decisions),
  };
}

/** An unchanged patch keeps the selection of its earlier review, so that no matcher is asked. */
function reloaded(rulebook: Rulebook, earlier: readonly RuleRow[] = []): Load[] {
  const all = allRules(rulebook);
  const hard = rulebook.sections.flatMap(({ hardBlockers, rules }) => (hardBlockers ? rules : []));
  return earlier.map(({ id, because }) => ({
    rules: all.filter((rule) => rule.id === id),
    because,
    hardBlockers: hard.some((rule) => rule.id === id),
  }));
}

/** A rule that is loaded twice keeps its first cause, and governs the files of both loads. */
function merge(loads: Load[], fileCount: number): SelectedRule[] {
  const selected = new Map<string, SelectedRule>();
  for (const { rules, because, files, hardBlockers: hardBlocker = false } of loads) {
    for (const { id, source, text, owner } of rules) {
      const first = selected.get(id) ?? { id, source, text, because, hardBlocker, owner, files };
      const governed = first.files && files && unique([...first.files, ...files]);
      selected.set(id, { ...first, files: governed?.length === fileCount ? undefined : governed });
    }
  }
  return [...selected.values()];
}

function allRules({ sections, paths, prose }: Rulebook): WrittenRule[] {
  const listed = [...sections, ...paths].flatMap(({ rules }) => rules);
  return uniqueBy([...listed, ...prose.map(({ rule }) => rule)], ({ id }) => id);
}

function undecided(rulebook: Rulebook, selected: ReadonlySet<string>): RuleSelection["undecided"] {
  const paths = rulebook.paths.filter(
    ({ primary, secondary }) => primary.sentences.length + secondary.sentences.length > 0,
  );
  const sections = rulebook.sections.filter(({ trigger }) => trigger?.sentences.length !== 0);
  const prose = uniqueBy(rulebook.prose, ({ rule }) => rule.id)
    .filter(({ trigger }) => trigger.sentences.length > 0)
    .map(({ rule }) => ({ id: rule.id, source: rule.source, rules: [rule] }));
  return [...paths, ...sections, ...prose].flatMap(({ id, source, rules }) => {
    const left = rules.filter((rule) => !selected.has(rule.id)).length;
    const because = `Only a model can tell whether the change calls for ${count(left, "rule")}`;
    return left > 0 ? [{ id, source, because }] : [];
  });
}

function notesOn({ warnings }: Rulebook, decisions: Decisions): string[] {
  const notes = warnings.slice(0, 1).map(({ file, line, message }) => {
    const more = count(warnings.length - 1, "more warning");
    const rest = warnings.length > 1 ? ` \`inquest rules lint\` shows ${more}.` : "";
    return `${file}:${line}: ${message}${rest}`;
  });
  if (decisions.state !== "failed") return notes;
  const failure = `The matcher gave no answer (${decisions.reason})`;
  return [`${failure}, so every rule that it was to decide on was loaded.`, ...notes];
}

/**
 * Loads, in order: the hard blockers, the critical paths that the change triggers, the triggered
 * sections that those paths do not cover, and the prose files.
 */
function loadsOf(rulebook: Rulebook, input: TriggerInput): Load[] {
  const hard = rulebook.sections.filter(({ hardBlockers }) => hardBlockers);
  const others = rulebook.sections.filter(({ hardBlockers }) => !hardBlockers);
  const paths = loadPaths(rulebook.paths, others, input);
  return [
    ...hard.map(({ rules }) => ({
      rules,
      because: "Hard blockers are walked on every run",
      hardBlockers: true,
    })),
    ...paths.map(({ path, cause }) => ({
      rules: path.rules,
      because: `Path ${path.id}, because ${cause.because}`,
    })),
    ...loadUncoveredSections(others, paths, input),
    ...loadProse(rulebook, input),
  ];
}

function loadPaths(paths: CriticalPath[], sections: Section[], input: TriggerInput): LoadedPath[] {
  const loaded = paths.flatMap((path) => {
    const cause = pathCause(path, "primary", input);
    return cause ? [{ path, cause }] : [];
  });
  for (const path of paths) {
    if (loaded.some((entry) => entry.path === path)) continue;
    const cause = pathCause(path, "secondary", input);
    if (!cause || (!cause.precaution && isRedundant(path, loaded, sections))) continue;
    loaded.push({ path, cause: { ...cause, because: `${cause.because} (a secondary trigger)` } });
  }
  return loaded;
}

/**
 * Whether the loaded paths make this one unnecessary: they cover all of its sections or, if it
 * covers none, they have all of its rules.
 */
function isRedundant(path: CriticalPath, loaded: LoadedPath[], sections: Section[]): boolean {
  const needed = sections.filter(({ id }) => path.covers.includes(id));
  if (needed.length > 0) return needed.every((section) => isCovered(section, loaded));
  const present = new Set(loaded.flatMap((entry) => entry.path.rules.map(({ id }) => id)));
  return path.rules.every(({ id }) => present.has(id));
}

/** A path that was loaded only as a precaution does not replace the sections that it covers. */
function isCovered(section: Section, loaded: LoadedPath[]): boolean {
  return loaded.some(({ path, cause }) => !cause.precaution && path.covers.includes(section.id));
}

function loadUncoveredSections(
  sections: Section[],
  paths: LoadedPath[],
  input: TriggerInput,
): Load[] {
  const names = paths.map(({ path }) => path.id).join(", ");
  return sections.flatMap((section) => {
    const cause = sectionCause(section, input);
    if (!cause || (!cause.precaution && isCovered(section, paths))) return [];
    const gap = names && !cause.precaution ? `; not covered by ${names}` : "";
    const because = `${section.name}, because ${cause.because}${gap}`;
    return [{ rules: section.rules, because, files: cause.files }];
  });
}

function loadProse({ prose }: Rulebook, input: TriggerInput): Load[] {
  return prose.flatMap((entry) => {
    const cause = proseCause(entry, input);
    if (!cause) return [];
    const { file, rule, importedBy, folder, shortened } = entry;
    const origin = importedBy ? `Imported by ${importedBy}` : file;
    const precedence = folder ? `; in ${folder} it wins over the files above it` : "";
    const omission = shortened ? "; its set-up and process text is left out" : "";
    const because = `${origin}, because ${cause.because}${precedence}${omission}`;
    return [{ rules: [rule], because, files: cause.files }];
  });
}

function pathCause(
  path: CriticalPath,
  kind: "primary" | "secondary",
  { files, decisions }: TriggerInput,
): Cause | undefined {
  if (decisions.state === "decided" && decisions.matches.has(pathQuestion(path, "exclude"))) {
    return undefined;
  }
  // An excluded file cannot trigger the path, but the other files still can.
  const excluded = new Set(filesMeeting(path.exclude.conditions, files));
  const eligible = files.filter((file) => !excluded.has(file));
  if (eligible.length === 0) return undefined;
  return causeOf(path[kind], pathQuestion(path, kind), { files: eligible, decisions });
}

function sectionCause(section: Section, input: TriggerInput): Cause | undefined {
  return causeOf(section.trigger, sectionQuestion(section), input);
}

function proseCause(prose: ProseRule, input: TriggerInput): Cause | undefined {
  return causeOf(prose.trigger, proseQuestion(prose), input, prose.folder);
}

function causeOf(
  trigger: Trigger | undefined,
  question: string,
  { files, decisions }: TriggerInput,
  folder = "",
): Cause | undefined {
  const met = filesMeeting(trigger?.conditions ?? [], files, folder).map(({ path }) => path);
  const cited = decisions.state === "decided" ? decisions.matches.get(question) : undefined;
  if (cited !== undefined) return { because: `of ${cited}` };
  if (met.length > 0) return { because: `of ${listSome(met)}`, files: met };
  if (decisions.state === "failed" && decisions.asked.has(question)) {
    return { because: "the matcher gave no answer", precaution: true };
  }
  return undefined;
}
