import { sumOf, unique, uniqueBy } from "../../core/lists.js";
import type { RuleSelection, SelectedRule } from "../../core/rule-selection.js";
import type { Rulebook, WrittenRule } from "../../core/rulebook.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { Ask } from "../../core/task.js";
import { count } from "../../core/text.js";
import { evidenceOf } from "./evidence.js";
import { type Load, loadsOf } from "./loads.js";
import { type Decisions, decide } from "./matcher.js";
import { questionsOf } from "./questions.js";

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
