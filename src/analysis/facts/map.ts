import { compareText } from "../../core/lists.js";
import { type ChangeMap, cap, FILE_ROLES, type History, type MappedFile } from "../../core/map.js";
import type { Subject } from "../subject.js";
import { clustersOf } from "./clusters.js";
import type { CodeFacts } from "./code/code-facts.js";
import type { DependencyFacts } from "./dependencies/dependency-facts.js";
import { findPeers } from "./peers.js";
import { roleOf } from "./roles.js";

const MOST_PEERS = 20;
const MOST_DEPENDENCIES = 60;

/** Puts together what code can tell about a change. */
export async function buildMap(
  subject: Subject,
  code: CodeFacts,
  dependencies: DependencyFacts,
  history: History,
): Promise<ChangeMap> {
  return {
    files: mapFiles(subject, code).toSorted(inReadingOrder),
    symbols: code.symbols,
    definitions: code.definitions,
    predicates: code.predicates,
    peers: cap(await findPeers(subject), MOST_PEERS),
    dependencies: cap(dependencies.changes, MOST_DEPENDENCIES),
    ...(history.facts && { history: history.facts }),
    notes: [...code.notes, ...dependencies.notes, ...(history.note ? [history.note] : [])],
  };
}

function mapFiles({ reviewed }: Subject, code: CodeFacts): MappedFile[] {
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
