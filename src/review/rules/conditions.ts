// Tests the changed files against the triggers that code can decide: roles, globs and added text.
import type { FileRole } from "../../core/map.js";
import type { Condition } from "../../core/rules.js";
import type { Snapshot } from "../../core/snapshot.js";
import { globMatcher } from "../../support/glob.js";
import { groupBy } from "../../support/lists.js";

/** A reviewed file, with all that a trigger can ask about it. */
export interface FileEvidence {
  path: string;
  status: string;
  role: FileRole;
  /** The changed lines, each with its `+` or `-`. */
  changedLines(): string[];
}

export function evidenceOf({ fileSet, map, shards, change }: Snapshot): FileEvidence[] {
  const roles = new Map(map.files.map(({ path, role }) => [path, role]));
  const statuses = new Map(change.files.map(({ path, status }) => [path, status]));
  const patches = groupBy(shards.flat(), ({ path }) => path);
  return fileSet.reviewed.map((path) => ({
    path,
    status: statuses.get(path) ?? "modified",
    role: roles.get(path) ?? "code",
    changedLines: () =>
      (patches.get(path) ?? [])
        .flatMap(({ hunks }) => hunks)
        .flatMap(({ lines }) => lines.filter((line) => !line.startsWith(" "))),
  }));
}

/** The files that meet any of the conditions. Globs are relative to `folder`. */
export function filesMeeting(
  conditions: readonly Condition[],
  files: readonly FileEvidence[],
  folder = "",
): FileEvidence[] {
  const tests = conditions.map((condition) => testFor(condition, folder));
  return files.filter((file) => file.path.startsWith(folder) && tests.some((test) => test(file)));
}

function testFor(
  { roles, paths, added }: Condition,
  folder: string,
): (file: FileEvidence) => boolean {
  const fits = paths && globMatcher(paths);
  const phrases = added?.map((phrase) => phrase.toLowerCase());
  const addsPhrase = (line: string): boolean =>
    line.startsWith("+") &&
    (phrases ?? []).some((phrase) => line.toLowerCase().includes(phrase, 1));
  return (file) =>
    (!roles || roles.includes(file.role)) &&
    (!fits || fits(file.path.slice(folder.length))) &&
    (!phrases || file.changedLines().some(addsPhrase));
}
