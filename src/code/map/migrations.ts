// Recognises database migrations by their paths.
import { isCode, parseFileName } from "./file-name.js";

const MIGRATION_FOLDER = /(^|\/)(migrations?([-_]\w+)?|migrate|alembic\/versions|db\/changelog)\//i;
/** Matches a sequence number, timestamp or revision, such as `0002_`, `V3__` or `ae1027a6acf3_`. */
const ORDERED_NAME = /(^|\/)((V|Version|m)?\d{3,}|V\d[\d._]*_|\d+(?=[_-][a-z])|[0-9a-f]{12})[_.-]/;
/** Flyway and golang-migrate use these file names, in any folder. */
const MIGRATION_FILE = /(^|\/)(V\d[\d._]*__[^/]+|\d+_[^/]+\.(up|down))\.sql$/;
const CHANGELOG_EXTENSIONS = new Set(["cql", "xml", "yaml", "yml"]);

/**
 * Whether a file is a migration, which is applied to a database once and in order. The code that
 * runs migrations is not one.
 */
export function isMigration(path: string): boolean {
  if (MIGRATION_FILE.test(path)) return true;
  const folder = MIGRATION_FOLDER.exec(path);
  if (!folder) return false;
  const name = parseFileName(path);
  // Other code in the folder may be the migration runner, but SQL there is always a migration.
  if (name.extension === "sql") return true;
  if (!ORDERED_NAME.test(path.slice(folder.index))) return false;
  return isCode(name) || CHANGELOG_EXTENSIONS.has(name.extension);
}
