import type { MappedFile, SymbolFact } from "../../core/map.js";
import { patchLines } from "../../core/patch.js";
import type { Report } from "../../core/report.js";
import type { Shard, Snapshot } from "../../core/snapshot.js";
import type { Ask } from "../../core/task.js";
import { prompt } from "../brief/prompt.js";
import { type Candidate, placesOf } from "../candidate.js";
import { followUp } from "../plan/assignment.js";
import { hasFollowUp, LEVEL_PLANS } from "../plan/levels.js";
import { narrow } from "../plan/shard-facts.js";
import { type Pass, runFinders } from "./pass.js";

type Gaps = Report["gaps"];

const MOST_GAPS = 5;
const FEWEST_CHANGED_LINES = 5;
/** Words with which the supported languages raise, catch or return an error. */
const ERROR_PATH = /\b(throws?|raise|catch|except|rescue|reject|err|Err|error|panic)\b/;

/** Where silence is worth a second thought. Gaps are notes, and never findings. */
export function findGaps(snapshot: Snapshot, candidates: Candidate[]): Gaps {
  if (!snapshot.settings.model) return [];
  const cited = candidates.flatMap(placesOf).map(({ file }) => file);
  const covered = new Set([...cited, ...(snapshot.rereview?.carriedFiles ?? [])]);
  const quiet = snapshot.map.files.filter((file) => isSubstantial(file) && !covered.has(file.path));
  const gaps =
    snapshot.change.kind === "tree" ? unguardedSymbols(snapshot, quiet) : quiet.map(quietFile);
  return gaps.slice(0, MOST_GAPS);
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
  return runFinders(snapshot, ask, assignments);
}

function isSubstantial({ role, added, removed }: MappedFile): boolean {
  return role !== "test" && role !== "config" && added + removed >= FEWEST_CHANGED_LINES;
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
    .filter((symbol) => !ERROR_PATH.test(bodyOf(snapshot, symbol)))
    .map(({ file, name }) => ({ file, note: `${name} has no test and no error path` }));
}

/** From a symbol's first line to the next symbol's. */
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
