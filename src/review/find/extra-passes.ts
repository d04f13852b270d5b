// The passes beyond the finders: gaps, interactions, predicate trace, sweep and advisor.
import { patchLines } from "../../core/change.js";
import { INTERACTIONS } from "../../core/identity.js";
import type { MappedFile, PredicateFact, SymbolFact } from "../../core/map.js";
import type { Report } from "../../core/report.js";
import type { Shard, Snapshot } from "../../core/snapshot.js";
import type { Ask } from "../../core/task.js";
import { groupBy, unique } from "../../support/lists.js";
import { paragraphs, truncate } from "../../support/text.js";
import { predicateText, shardPrefix } from "../briefs/context.js";
import { claimLine } from "../briefs/finder.js";
import { fence, prompt } from "../briefs/text.js";
import {
  bySeverity,
  type Candidate,
  type DropReason,
  type Judged,
  membersOf,
  partitionCandidates,
  placesOf,
  type FilteredCandidates,
} from "../candidate.js";
import { followUp } from "../plan/assignment.js";
import { hasFollowUp, LEVEL_PLANS, PREDICATE_TRACE } from "../plan/levels.js";
import { bestShardFor, narrow, pathsOf } from "../plan/shard-facts.js";
import { expectedCandidates, numbered } from "../verify/verify.js";
import { runFindersToEnd } from "./go-on.js";
import type { Pass } from "./pass.js";

type Gaps = Report["gaps"];

const MAX_GAPS = 5;
const MIN_GAP_CHANGED_LINES = 5;
/** Words with which the supported languages raise, catch or return an error. */
const ERROR_PATH = /\b(throws?|raise|catch|except|rescue|reject|err|Err|error|panic)\b/;
/** A `return` that ends a short conditional block, or that has its condition after it. */
const EARLY_RETURN = /\b(if|unless|guard)\b(.*\n){0,2}.*\breturn\b|\breturn\b.*\b(if|unless)\b/;
const MAX_GAP_QUOTE_CHARS = 200;

const MIN_INTERACTION_CANDIDATES = 4;
const MAX_INTERACTION_CANDIDATES = 40;

const MAX_SWEEP_FINDINGS = 8;

export interface Advice {
  given?: Report["advisor"];
  failure?: string;
}

/**
 * Finds substantial changes that drew no candidate. A gap is reported as a note, never as a
 * finding.
 */
export function findGaps(snapshot: Snapshot, candidates: Candidate[]): Gaps {
  if (!snapshot.settings.model) return [];
  const cited = candidates.flatMap(placesOf).map(({ file }) => file);
  const covered = new Set([...cited, ...(snapshot.rereview?.carriedFiles ?? [])]);
  const quiet = snapshot.map.files.filter((file) => isSubstantial(file) && !covered.has(file.path));
  const gaps =
    snapshot.change.kind === "tree" ? unguardedSymbols(snapshot, quiet) : quiet.map(quietFile);
  return gaps.slice(0, MAX_GAPS);
}

export function lookAtGaps(
  snapshot: Snapshot,
  ask: Ask,
  shards: Shard[],
  gaps: Gaps,
): Pass[] | undefined {
  const { level } = snapshot.settings;
  if (!hasFollowUp(level, "gaps")) return [];
  const assignments = shards
    .map((shard) => narrow(shard, (path) => gaps.some(({ file }) => file === path)))
    .filter((shard) => shard.length > 0)
    .map((shard) =>
      followUp("gaps", shard, prompt(snapshot, "passes/gaps"), LEVEL_PLANS[level].cap),
    );
  return runFindersToEnd(snapshot, ask, assignments);
}

function isSubstantial({ role, added, removed }: MappedFile): boolean {
  return role !== "test" && role !== "config" && added + removed >= MIN_GAP_CHANGED_LINES;
}

function quietFile({ path, role, added, removed }: MappedFile): Gaps[number] {
  return {
    file: path,
    note: `${added + removed} changed lines in a ${role} file, and no candidate`,
  };
}

function unguardedSymbols(snapshot: Snapshot, files: MappedFile[]): Gaps {
  const paths = new Set(files.map(({ path }) => path));
  return snapshot.map.symbols.items
    .filter((symbol) => paths.has(symbol.file) && !symbol.private)
    .filter((symbol) => symbol.tests.items.length === 0)
    .flatMap((symbol) => {
      const body = bodyOf(snapshot, symbol);
      if (ERROR_PATH.test(body) || EARLY_RETURN.test(body)) return [];
      const { file, line, name } = symbol;
      const quote = truncate(body.split("\n", 1)[0] ?? "", MAX_GAP_QUOTE_CHARS);
      return [{ file, line, quote, note: `${name} has no test and no error path` }];
    });
}

/** Approximates a symbol's body as the text from its first line to the next symbol's first line. */
function bodyOf({ map, shards }: Snapshot, symbol: SymbolFact): string {
  const later = map.symbols.items.filter(
    ({ file, line }) => file === symbol.file && line > symbol.line,
  );
  const end = Math.min(...later.map(({ line }) => line));
  const patches = shards.flatMap((shard) => narrow(shard, (path) => path === symbol.file));
  return patches
    .flatMap(({ hunks }) => hunks.flatMap(patchLines))
    .filter(({ newLine = 0 }) => newLine >= symbol.line && newLine < end)
    .map(({ text }) => text)
    .join("\n");
}

/**
 * Looks for bugs in how candidates combine. It runs only with at least two files and four
 * candidates.
 */
export function findInteractions(
  snapshot: Snapshot,
  ask: Ask,
  shards: Shard[],
  candidates: Candidate[],
): Pass[] | undefined {
  const { level } = snapshot.settings;
  const hasEnough =
    snapshot.fileSet.reviewed.length >= 2 && candidates.length >= MIN_INTERACTION_CANDIDATES;
  if (!hasFollowUp(level, INTERACTIONS) || !hasEnough) return [];

  const parts = numberedParts(candidates);
  const shard = shards[bestShardFor(shards, [...parts.values()].flatMap(placesOf))];
  if (!shard) return [];
  const list = [...parts].map(([id, part]) => `[${id}] ${claimLine(part)}\n  ${part.impact}`);
  const job = paragraphs(
    prompt(snapshot, "passes/interactions"),
    fence("suspected faults", list.join("\n")),
  );
  const assignment = followUp(INTERACTIONS, shard, job, LEVEL_PLANS[level].cap);
  return runFindersToEnd(snapshot, ask, [{ ...assignment, candidates: expectedCandidates(parts) }]);
}

/**
 * Drops an interaction, without asking a verifier, unless it spans two files and at least two of
 * the candidates that it builds on were kept.
 */
export function dropUnsupportedInteractions(
  late: Candidate[],
  offered: Candidate[],
  kept: Judged[],
): FilteredCandidates {
  const parts = numberedParts(offered);
  const survivorOf = (id: string): Judged | undefined => {
    const anchor = parts.get(id)?.anchor;
    return kept.find((judged) => membersOf(judged).some((member) => member.anchor === anchor));
  };

  return partitionCandidates(late, (candidate): DropReason | undefined => {
    if (candidate.source !== INTERACTIONS) return undefined;
    if (new Set(placesOf(candidate).map(({ file }) => file)).size < 2) {
      return { by: "contract", reason: "An interaction needs quoted facts in two files" };
    }
    const named = unique(candidate.parts ?? []).filter((id) => parts.has(id));
    if (named.length < 2) {
      return { by: "contract", reason: "An interaction needs two candidates' ids in `parts`" };
    }
    const survivors = new Set(named.map(survivorOf).filter(Boolean));
    if (survivors.size >= 2) return undefined;
    return { by: "verifier", reason: "Fewer than two of its parts survived" };
  });
}

function numberedParts(candidates: Candidate[]): Map<string, Candidate> {
  return numbered("C", candidates.toSorted(bySeverity).slice(0, MAX_INTERACTION_CANDIDATES));
}

/**
 * Compares the conditions on each type that is tested in two or more places. It needs only the map,
 * so it runs alongside the first finders. `auto` opens it for the types that gain a value.
 */
export function tracePredicates(snapshot: Snapshot, ask: Ask, shards: Shard[]): Pass[] | undefined {
  const { level, auto } = snapshot.settings;
  const isWanted = ({ added }: PredicateFact): boolean =>
    hasFollowUp(level, PREDICATE_TRACE) || (auto === true && added.length > 0);
  const shared = snapshot.map.predicates.items.filter(
    (fact) => isWanted(fact) && countPredicates(fact) >= 2,
  );
  const byShard = groupBy(shared, ({ sites }) => bestShardFor(shards, sites.items));
  const assignments = shards.flatMap((shard, index) => {
    const facts = byShard.get(index);
    if (!facts) return [];
    const types = fence("predicates", facts.map(predicateText).join("\n"));
    const job = paragraphs(prompt(snapshot, "passes/predicate-trace"), types);
    return [followUp(PREDICATE_TRACE, shard, job, LEVEL_PLANS[level].cap)];
  });
  return runFindersToEnd(snapshot, ask, assignments);
}

/** Comparisons on one line are parts of one predicate. */
function countPredicates({ sites }: PredicateFact): number {
  return new Set(sites.items.map(({ file, line }) => `${file}:${line}`)).size;
}

/**
 * Gives a new finder each shard and its verified findings, and asks for what is not on that list.
 */
export function sweep(
  snapshot: Snapshot,
  ask: Ask,
  shards: Shard[],
  kept: Judged[],
): Pass[] | undefined {
  if (!hasFollowUp(snapshot.settings.level, "sweep")) return [];
  const assignments = shards.map((shard) => {
    const paths = new Set(pathsOf(shard));
    const known = kept.filter((judged) => placesOf(judged).some(({ file }) => paths.has(file)));
    const list = fence("known faults", known.map(claimLine).join("\n") || "None so far.");
    return followUp(
      "sweep",
      shard,
      paragraphs(prompt(snapshot, "passes/sweep"), list),
      MAX_SWEEP_FINDINGS,
    );
  });
  return runFindersToEnd(snapshot, ask, assignments);
}

/**
 * Asks a second model for its opinion, if the user's config names one. The opinion changes no
 * finding.
 */
export function askAdvisor(
  snapshot: Snapshot,
  ask: Ask,
  shards: Shard[],
  kept: Judged[],
): Advice | undefined {
  const { level, models } = snapshot.settings;
  const shard = shards[bestShardFor(shards, kept.flatMap(placesOf))];
  if (level === "inline" || !models.advisor || !shard) return {};

  const findings = kept.filter(({ origin }) => origin !== "earlier").map(claimLine);
  const settled = ask({
    role: "advisor",
    name: "advisor",
    prefix: shardPrefix(snapshot, shard),
    instructions: fence("the findings", findings.join("\n") || "None."),
    expected: {},
    browses: true,
  });
  if (!settled) return undefined;
  if (!settled.ok) return { failure: settled.reason };
  return { given: { model: models.advisor, opinion: settled.result.opinion } };
}
