import { groupBy, unique } from "../../core/lists.js";
import type { FileRow } from "../../core/report.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { Pass } from "../find/pass.js";

type Standing = Omit<FileRow, "path" | "oldPath" | "added" | "removed">;

/** What one pass did with one file. */
interface Reading {
  path: string;
  finder: string;
  status: "reviewed" | "skipped" | "unread";
  reason?: string;
}

/** One row for every changed file. A file is reviewed only if every pass that had it says so. */
export function fileRows(snapshot: Snapshot, passes: readonly Pass[]): FileRow[] {
  const { fileSet, settings, rereview } = snapshot;
  const excluded = new Map(fileSet.excluded.map(({ path, ...why }) => [path, why]));
  const skipped = new Map(fileSet.skipped.map(({ path, ...why }) => [path, why]));
  const carried = new Set(rereview?.carriedFiles);
  const readings = groupBy(passes.flatMap(readingsOf), ({ path }) => path);

  const standingOf = (path: string): Standing => {
    if (excluded.has(path)) return { status: "excluded", ...excluded.get(path), readBy: [] };
    if (skipped.has(path)) return { status: "skipped", ...skipped.get(path), readBy: [] };
    if (!settings.model) return { status: "checked", readBy: [] };
    if (carried.has(path) && !readings.has(path)) {
      return { status: "reviewed", carried: true, readBy: [] };
    }
    return fromReadings(readings.get(path) ?? []);
  };
  return snapshot.change.files.map(({ path, oldPath, added, removed }) => ({
    path,
    oldPath,
    ...standingOf(path),
    added,
    removed,
  }));
}

function readingsOf({ name: finder, shard, result, failure }: Pass): Reading[] {
  const rows = new Map(result?.fileCoverage.map((row) => [row.path, row]));
  return shard.map(({ path }) => {
    const row = rows.get(path);
    if (failure || !row) {
      return { path, finder, status: "unread", reason: `${finder} failed: ${failure}` };
    }
    return { path, finder, status: row.verdict, reason: `${finder} skipped it: ${row.reason}` };
  });
}

function fromReadings(readings: Reading[]): Standing {
  if (readings.length === 0) {
    return { status: "unread", reason: "No finder was given it", readBy: [] };
  }
  const lapses = readings.filter(({ status }) => status !== "reviewed");
  const readBy = unique(readings.map(({ finder }) => finder)).filter(
    (finder) => !lapses.some((lapse) => lapse.finder === finder),
  );
  const worst = lapses.find(({ status }) => status === "unread") ?? lapses[0];
  return worst
    ? { status: worst.status, reason: worst.reason, readBy }
    : { status: "reviewed", readBy };
}
