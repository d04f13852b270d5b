// The report's rows for files and passes, which show what was read and what was not.
import type { FileRow, PassRow } from "../../core/report.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { AnchoredClaim } from "../../core/task.js";
import { groupBy, sumOf, unique } from "../../support/lists.js";
import { count } from "../../support/text.js";
import type { Pass } from "../find/pass.js";
import type { StageResults } from "../stage-results.js";

type FileStatus = Omit<FileRow, "path" | "oldPath" | "added" | "removed">;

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

  const statusOf = (path: string): FileStatus => {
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
    ...statusOf(path),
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

function fromReadings(readings: Reading[]): FileStatus {
  if (readings.length === 0) {
    return { status: "unread", reason: "No finder was given it", readBy: [] };
  }
  const unreviewed = readings.filter(({ status }) => status !== "reviewed");
  const readBy = unique(readings.map(({ finder }) => finder)).filter(
    (finder) => !unreviewed.some((reading) => reading.finder === finder),
  );
  const worst = unreviewed.find(({ status }) => status === "unread") ?? unreviewed[0];
  return worst
    ? { status: worst.status, reason: worst.reason, readBy }
    : { status: "reviewed", readBy };
}

/** One row for each finder over all its shards, and one for each angle that was not sent. */
export function passRows({ rereview }: Snapshot, { passes, plan }: StageResults): PassRow[] {
  const sent = [...groupBy(passes, ({ name }) => name)].map(([name, group]) =>
    sentRow(name, group),
  );
  const idle = plan.notSent.map(
    (entry): PassRow => ({ ...entry, status: "not-sent", candidates: 0 }),
  );
  if (!rereview?.carriedFiles.length) return [...sent, ...idle];
  const reason = `${count(rereview.carriedFiles.length, "file")} unchanged since an earlier complete run`;
  return [...sent, ...idle, { name: "earlier passes", status: "carried", reason, candidates: 0 }];
}

function sentRow(name: string, passes: Pass[]): PassRow {
  const candidates = sumOf(passes, countCandidates);
  const failed = passes.find(({ failure }) => failure);
  if (failed) return { name, status: "failed", reason: failed.failure, candidates };
  const capped = passes.find((pass) => countCandidates(pass) - countRequested(pass) >= pass.cap);
  const reason = capped && `It reached its cap of ${capped.cap}, so there may be more`;
  return { name, status: "answered", reason, candidates };
}

function countCandidates({ result }: Pass): number {
  return result ? result.claims.length + result.dropped.length : 0;
}

/** Counts the claims for a rule or a lead, which do not count against the cap. */
function countRequested({ result, rules, leads }: Pass): number {
  const isRequested = ({ rule, lead }: AnchoredClaim): boolean =>
    rules.some(({ id }) => id === rule) || leads.some(({ id }) => id === lead);
  return result?.claims.filter(isRequested).length ?? 0;
}
