// Assembles the map of a change: its files in reading order, and the facts about its code.
import { posix } from "node:path";
import type { AnalysisInput } from "../../core/analysis-input.js";
import { cap, type ChangeMap, FILE_ROLES, type History, type MappedFile } from "../../core/map.js";
import { compareText } from "../../support/lists.js";
import { foldersAbove } from "../../support/text.js";
import type { CodeFacts } from "../references/analyze.js";
import { findPeers } from "./peers.js";
import { roleOf } from "./roles.js";

const MAX_PEERS = 20;
const MAX_DEPENDENCIES = 60;

export async function buildMap(
  input: AnalysisInput,
  code: CodeFacts,
  dependencies: { changes: ChangeMap["dependencies"]["items"]; notes: string[] },
  history: History,
): Promise<ChangeMap> {
  return {
    files: mapFiles(input, code).toSorted(inReadingOrder),
    symbols: code.symbols,
    definitions: code.definitions,
    predicates: code.predicates,
    peers: cap(await findPeers(input), MAX_PEERS),
    dependencies: cap(dependencies.changes, MAX_DEPENDENCIES),
    ...(history.facts && { history: history.facts }),
    notes: [...code.notes, ...dependencies.notes, ...(history.note ? [history.note] : [])],
  };
}

function mapFiles({ reviewed }: AnalysisInput, code: CodeFacts): MappedFile[] {
  const clusters = clustersOf(reviewed.map(({ path }) => path));
  const unparsed = new Set(code.unparsed);
  return reviewed.map((source) => ({
    path: source.path,
    cluster: clusters.get(source.path) ?? ".",
    role: roleOf(source, code.consumers.get(source.path) ?? 0),
    added: source.added,
    removed: source.removed,
    symbols: code.touched.get(source.path) ?? [],
    ...(unparsed.has(source.path) && { unparsed: true }),
  }));
}

function inReadingOrder(a: MappedFile, b: MappedFile): number {
  const byRole = FILE_ROLES.indexOf(a.role) - FILE_ROLES.indexOf(b.role);
  const bySize = b.added + b.removed - (a.added + a.removed);
  return byRole || bySize || compareText(a.path, b.path);
}

/**
 * Maps each path to the deepest folder that it shares with another of the paths. A path that shares
 * only the root keeps its own folder, since sharing the root does not make files related.
 */
function clustersOf(paths: readonly string[]): Map<string, string> {
  const fileCounts = new Map<string, number>();
  for (const folder of paths.flatMap(foldersAbove)) {
    fileCounts.set(folder, (fileCounts.get(folder) ?? 0) + 1);
  }
  const isShared = (folder: string): boolean => folder !== "." && fileCounts.get(folder) !== 1;
  return new Map(
    paths.map((path) => [path, foldersAbove(path).find(isShared) ?? posix.dirname(path)]),
  );
}
