// Sets a report beside what was published before: which findings are the same, and which are fixed.
import type { Revisited } from "../core/baseline.js";
import type { FileSource } from "../core/change.js";
import { type Finding, otherFilesOf } from "../core/finding.js";
import type { Posted } from "../core/pull-request.js";
import type { Report } from "../core/report.js";
import { repeats } from "../core/similarity.js";
import { hash } from "../support/hash.js";
import { unique } from "../support/lists.js";
import { splitLines, truncate } from "../support/text.js";
import type { PublishedState } from "./state.js";

const HANDLE_CHARS = 8;
const SUMMARY_CHARS = 160;

export interface Reconciliation {
  /** The report's findings, by rank. */
  current: { finding: Finding; posted: Posted }[];
  /** Published before and absent now: fixed, dismissed, or just not looked at this time. */
  absent: Posted[];
}

export async function reconcile(
  report: Report,
  record: PublishedState,
  head: FileSource,
  followed: Revisited[],
): Promise<Reconciliation> {
  const fresh = report.findings.map((finding) => ({ finding, posted: entryOf(finding, report) }));
  const pairs = pairUp(
    fresh,
    record,
    followed.filter((earlier) => !wasRefuted(earlier, report)),
  );
  const handles = new Set(record.posted.map(({ handle }) => handle));
  const current = fresh.map(({ finding, posted }) => {
    const before = pairs.get(posted);
    if (before) return { finding, posted: renewed(before, posted, finding, record) };
    return { finding, posted: { ...posted, handle: claimHandle(posted, handles) } };
  });

  const paired = new Set(pairs.values());
  const gone = record.posted.filter((entry) => !paired.has(entry));
  const texts = await head.read(unique(gone.map(({ file }) => file)));
  const absent = gone.map((entry) => {
    const isNew = !entry.fixedAt && !isDismissed(entry, record);
    const fixed = isNew && isFixed(entry, report, texts.get(entry.file) ?? "");
    return fixed ? { ...entry, fixedAt: report.scope.head } : entry;
  });
  return { current, absent };
}

function entryOf(finding: Finding, report: Report): Posted {
  const { fingerprint, codeHash, file, category, slug, source } = finding;
  const byCheck = !finding.lead && report.checks.some(({ id }) => id === source);
  return {
    handle: "",
    fingerprint,
    codeHash,
    lineHash: lineHash(finding.quote),
    removedLine: finding.side === "old",
    file,
    alsoIn: otherFilesOf(finding),
    summary: truncate(finding.summary, SUMMARY_CHARS),
    category,
    slug,
    check: byCheck ? source : undefined,
    lapsed: [],
  };
}

function lineHash(quote: string): string {
  return hash(quote.trim().split("\n")[0]?.trim() ?? "").slice(0, HANDLE_CHARS);
}

export function isDismissed(entry: Posted, record: PublishedState): boolean {
  return record.dismissed.some(({ handle }) => handle === entry.handle);
}

/**
 * One place can have several findings, and a model may name and class one differently each time.
 * So the likest pairs are made first, and each earlier entry is used once.
 */
function pairUp(
  entries: Reconciliation["current"],
  record: PublishedState,
  followed: Revisited[],
): Map<Posted, Posted> {
  const likenesses = [
    (now: Posted, then: Posted) => now.category === then.category && now.slug === then.slug,
    (now: Posted, then: Posted) => now.category === then.category,
    (_: Posted, then: Posted) => !isDismissed(then, record),
  ];
  const pairs = new Map<Posted, Posted>();
  const free = new Set(record.posted);
  for (const isLike of likenesses) {
    for (const { finding, posted: now } of entries.filter(({ posted }) => !pairs.has(posted))) {
      const match = [...free].find(
        (then) =>
          isSamePlace(now, then, followed) &&
          then.check === now.check &&
          isLike(now, then) &&
          mayTakeOver(finding, then, record),
      );
      if (!match) continue;
      pairs.set(now, match);
      free.delete(match);
    }
  }
  return pairs;
}

/** Another fault on the line of a dismissed one must not inherit its handle, and with it the dismissal. */
function mayTakeOver(finding: Finding, then: Posted, record: PublishedState): boolean {
  if (!isDismissed(then, record)) return true;
  const hasReturned = finding.earlierDismissal !== undefined && finding.codeHash !== then.codeHash;
  return hasReturned || repeats(finding, then);
}

/** Whatever stands on its line now is a new finding. */
function wasRefuted({ finding, anchor }: Revisited, { rereview }: Report): boolean {
  return (rereview?.fixed ?? []).some(
    ({ fingerprint, summary }) => fingerprint === anchor.fingerprint && summary === finding.summary,
  );
}

/** An edit gives a line another fingerprint, and re-review knows which. */
function isSamePlace(now: Posted, then: Posted, followed: Revisited[]): boolean {
  if (now.fingerprint === then.fingerprint) return true;
  return followed.some(
    ({ finding, anchor }) =>
      finding.fingerprint === then.fingerprint && anchor.fingerprint === now.fingerprint,
  );
}

/** A dismissal lapses when its finding is confirmed again on new code. Until then it is kept as made. */
function renewed(before: Posted, now: Posted, finding: Finding, record: PublishedState): Posted {
  const requests = record.dismissed.filter(({ handle }) => handle === before.handle);
  if (requests.length > 0 && finding.verdict !== "confirmed") return before;
  const lapsing = before.codeHash === now.codeHash ? [] : requests.map(({ comment }) => comment);
  return { ...now, handle: before.handle, lapsed: [...before.lapsed, ...lapsing] };
}

function claimHandle({ fingerprint }: Posted, taken: Set<string>): string {
  for (let ordinal = 0; ; ordinal++) {
    const handle = hash(fingerprint, ordinal).slice(0, HANDLE_CHARS);
    if (taken.has(handle)) continue;
    taken.add(handle);
    return handle;
  }
}

/** Absence alone proves nothing: a run may have skipped the file, or a model missed the fault. */
function isFixed(entry: Posted, report: Report, text: string): boolean {
  if (report.rereview?.fixed.some(({ fingerprint }) => fingerprint === entry.fingerprint)) {
    return true;
  }
  if (!wasLookedFor(entry, report) || isStillNamed(entry, report)) return false;
  if (entry.check) {
    return !report.dropped.some(
      ({ file, source }) => file === entry.file && source === entry.check,
    );
  }
  const hasLine = splitLines(text).some((line) => lineHash(line) === entry.lineHash);
  return hasLine === entry.removedLine;
}

function wasLookedFor({ file, check }: Posted, report: Report): boolean {
  if (report.scope.leftOut.includes(file)) return false;
  if (report.status === "empty") return true;
  if (!check) return report.status === "complete";
  const status = report.checks.find(({ id }) => id === check)?.status ?? "not-run";
  const skipped = report.files.some((row) => row.path === file && row.status === "skipped");
  return !skipped && status !== "not-run" && status !== "error";
}

/** The line has become another finding's second place, or has moved to another file. */
function isStillNamed(entry: Posted, report: Report): boolean {
  return report.findings
    .filter((finding) => finding.category === entry.category)
    .flatMap((finding) => [finding, ...finding.also])
    .some(({ quote }) => lineHash(quote) === entry.lineHash);
}
