// GIT-03: finds edits to a database migration that the base already has.
import { posix } from "node:path";
import { isMigration } from "../../code/map/migrations.js";
import type { ChangedSource } from "../../core/change.js";
import type { Hit } from "../../core/check.js";
import { isSamplePath, isTestPath } from "../../core/path-kinds.js";
import { splitLines } from "../../support/text.js";
import type { Check } from "../check.js";
import { firstEdit } from "./first-edit.js";

/** Comments and imports, which do not affect what a migration does to the database. */
const INCIDENTAL_LINE = /^\s*(\/\/|\/?\*|#|--|import\s|from\s\S+\simport\s|use\s[\w\\]+;)/;
/** Flyway stores a checksum of each migration, so even a new comment stops a deployment. */
const CHECKSUMMED = /(^|\/)V\d[\d._]*__[^/]+\.sql$/;

export const editedMigration: Check = {
  id: "GIT-03",
  title: "An edit to an existing migration",
  owner: "state",
  category: "correctness",
  run: ({ sources }) =>
    sources.flatMap((source): Hit[] => {
      const verb = isExistingMigration(source) ? describeEdit(source) : undefined;
      if (verb === undefined) return [];
      const summary = `A migration that the base already has is ${verb}; databases that applied it will not match new ones`;
      return [{ kind: "lead", ...firstEdit(source), summary }];
    }),
};

function isExistingMigration({ path, oldPath = path, before }: ChangedSource): boolean {
  if (before === undefined || isTestPath(oldPath) || isSamplePath(oldPath)) return false;
  return isMigration(oldPath);
}

function describeEdit({
  path,
  oldPath = path,
  before = "",
  after,
}: ChangedSource): string | undefined {
  if (after === undefined) return "deleted";
  const isEdited = CHECKSUMMED.test(path)
    ? before !== after
    : normalise(before) !== normalise(after);
  if (isEdited) return "edited";
  return posix.basename(oldPath) === posix.basename(path) ? undefined : "renamed";
}

/** Removes comments, imports and formatting, so that only real edits compare as different. */
function normalise(text: string): string {
  const lines = splitLines(text).filter((line) => !INCIDENTAL_LINE.test(line));
  return lines
    .join("")
    .replace(/\s+/g, "")
    .replaceAll("'", '"')
    .replace(/,(?=[)\]}])/g, "");
}
