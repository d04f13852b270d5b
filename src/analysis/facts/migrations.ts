import { isCode, parseFileName } from "./file-name.js";

const MIGRATION_FOLDER = /(^|\/)(migrations?([-_]\w+)?|migrate|alembic\/versions|db\/changelog)\//i;
/** A sequence number, a timestamp or a revision: `0002_`, `V3__`, `20240101.`, `ae1027a6acf3_`. */
const ORDERED_NAME = /(^|\/)((V|Version|m)?\d{3,}|V\d[\d._]*_|\d+(?=[_-][a-z])|[0-9a-f]{12})[_.-]/;
/** Flyway and golang-migrate name their files so, wherever they are kept. */
const MIGRATION_FILE = /(^|\/)(V\d[\d._]*__[^/]+|\d+_[^/]+\.(up|down))\.sql$/;
const CHANGELOG_EXTENSIONS = new Set(["cql", "xml", "yaml", "yml"]);

/** A step that is applied to a database once, in order. Code that runs such steps is not one. */
export function isMigration(path: string): boolean {
  if (MIGRATION_FILE.test(path)) return true;
  const folder = MIGRATION_FOLDER.exec(path);
  if (!folder) return false;
  const name = parseFileName(path);
  // Code beside the steps may run them, but SQL there can only be one.
  if (name.extension === "sql") return true;
  if (!ORDERED_NAME.test(path.slice(folder.index))) return false;
  return isCode(name) || CHANGELOG_EXTENSIONS.has(name.extension);
}
