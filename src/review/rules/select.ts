// Whether a change calls for a path, a section or a prose file, and which files show it.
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
import {
  decide,
  type Decisions,
  evidenceOf,
  type FileEvidence,
  filesMeeting,
  pathQuestion,
  proseQuestion,
  questionsOf,
  sectionQuestion,
} from "./matcher.js";

/**
 * The rules that a change needs, each with its cause and its owner. `ask` is absent when there is
 * no model. Gives `undefined` while the matcher's answer is awaited.
 */
export function selectRules(snapshot: Snapshot, ask: Ask | undefined): RuleSelection | undefined {
  const { rulebook } = snapshot;
  const files = evidenceOf(snapshot);
  const decisions = decide(files.length > 0 ? questionsOf(rulebook) : [], files, ask);
  if (!decisions) return undefined;

  const loads = files.length > 0 ? loadsOf(rulebook, { files, decisions }) : [];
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

/** Some rules, and why they are loaded. */
interface Load {
  rules: WrittenRule[];
  because: string;
  hardBlockers?: boolean;
  /** The changed files that they govern. Absent for all. */
  files?: string[];
}

interface LoadedPath {
  path: CriticalPath;
  cause: Cause;
}

/** The hard blockers, the paths that the change calls for, the sections in their gap, the prose. */
export function loadsOf(rulebook: Rulebook, circumstances: Circumstances): Load[] {
  const hard = rulebook.sections.filter(({ hardBlockers }) => hardBlockers);
  const others = rulebook.sections.filter(({ hardBlockers }) => !hardBlockers);
  const paths = loadPaths(rulebook.paths, others, circumstances);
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
    ...loadGap(others, paths, circumstances),
    ...loadProse(rulebook, circumstances),
  ];
}

function loadPaths(
  paths: CriticalPath[],
  sections: Section[],
  circumstances: Circumstances,
): LoadedPath[] {
  const loaded = paths.flatMap((path) => {
    const cause = pathCause(path, "primary", circumstances);
    return cause ? [{ path, cause }] : [];
  });
  for (const path of paths) {
    if (loaded.some((entry) => entry.path === path)) continue;
    const cause = pathCause(path, "secondary", circumstances);
    if (!cause || (!cause.precaution && isNeedMet(path, loaded, sections))) continue;
    loaded.push({ path, cause: { ...cause, because: `${cause.because} (a secondary trigger)` } });
  }
  return loaded;
}

/** A path is needed for the sections that it covers or, where it covers none, for its rules. */
function isNeedMet(path: CriticalPath, loaded: LoadedPath[], sections: Section[]): boolean {
  const needed = sections.filter(({ id }) => path.covers.includes(id));
  if (needed.length > 0) return needed.every((section) => isCovered(section, loaded));
  const present = new Set(loaded.flatMap((entry) => entry.path.rules.map(({ id }) => id)));
  return path.rules.every(({ id }) => present.has(id));
}

/** A path that was loaded only as a precaution takes the place of nothing. */
function isCovered(section: Section, loaded: LoadedPath[]): boolean {
  return loaded.some(({ path, cause }) => !cause.precaution && path.covers.includes(section.id));
}

function loadGap(sections: Section[], paths: LoadedPath[], circumstances: Circumstances): Load[] {
  const names = paths.map(({ path }) => path.id).join(", ");
  return sections.flatMap((section) => {
    const cause = sectionCause(section, circumstances);
    if (!cause || (!cause.precaution && isCovered(section, paths))) return [];
    const gap = names && !cause.precaution ? `; not covered by ${names}` : "";
    const because = `${section.name}, because ${cause.because}${gap}`;
    return [{ rules: section.rules, because, files: cause.files }];
  });
}

function loadProse({ prose }: Rulebook, circumstances: Circumstances): Load[] {
  return prose.flatMap((entry) => {
    const cause = proseCause(entry, circumstances);
    if (!cause) return [];
    const { file, rule, importedBy, folder } = entry;
    const origin = importedBy ? `Imported by ${importedBy}` : file;
    const precedence = folder ? `; in ${folder} it wins over the files above it` : "";
    const because = `${origin}, because ${cause.because}${precedence}`;
    return [{ rules: [rule], because, files: cause.files }];
  });
}

interface Circumstances {
  files: FileEvidence[];
  decisions: Decisions;
}

export interface Cause {
  /** Completes "Testing, because …". */
  because: string;
  /** Every file that calls for it, where code could tell. */
  files?: string[];
  /** Set where nothing called for it, but the matcher was not there to rule it out. */
  precaution?: boolean;
}

function pathCause(
  path: CriticalPath,
  kind: "primary" | "secondary",
  { files, decisions }: Circumstances,
): Cause | undefined {
  if (decisions.state === "decided" && decisions.matches.has(pathQuestion(path, "exclude"))) {
    return undefined;
  }
  // An excluded file cannot call for the path. It does not stop the other files from doing so.
  const excluded = new Set(filesMeeting(path.exclude.conditions, files));
  const eligible = files.filter((file) => !excluded.has(file));
  if (eligible.length === 0) return undefined;
  return causeOf(path[kind], pathQuestion(path, kind), { files: eligible, decisions });
}

function sectionCause(section: Section, circumstances: Circumstances): Cause | undefined {
  return causeOf(section.trigger, sectionQuestion(section), circumstances);
}

function proseCause(prose: ProseRule, circumstances: Circumstances): Cause | undefined {
  return causeOf(prose.trigger, proseQuestion(prose), circumstances, prose.folder);
}

function causeOf(
  trigger: Trigger | undefined,
  question: string,
  { files, decisions }: Circumstances,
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
