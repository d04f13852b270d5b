// Compares a report with what was published before: which findings remain, and which are fixed.
import type { Revisited } from "../core/baseline.js";
import type { FileSource } from "../core/change.js";
import { hasRun } from "../core/check.js";
import { type Finding, otherFilesOf } from "../core/finding.js";
import { pairWithPublished } from "../core/identity.js";
import type { Posted } from "../core/pull-request.js";
import type { Report } from "../core/report.js";
import { hash } from "../support/hash.js";
import { unique } from "../support/lists.js";
import { splitLines, truncate } from "../support/text.js";
import type { PublishedState } from "./state.js";

const HANDLE_CHARS = 8;
const MAX_SUMMARY_CHARS = 160;

export interface Reconciliation {
  /** The report's findings, by rank. */
  current: { finding: Finding; posted: Posted }[];
  /** Published before and absent now: fixed, dismissed, or just not looked at this time. */
  absent: Posted[];
}

export async function reconcile(
  report: Report,
  published: PublishedState,
  head: FileSource,
  followed: Revisited[],
): Promise<Reconciliation> {
  const fresh = report.findings.map((finding) => ({ finding, posted: entryOf(finding, report) }));
  const pairs = pairWithPublished(
    fresh,
    published.posted,
    followed.filter((earlier) => !wasFoundFixed(earlier, report)),
    (entry) => isDismissed(entry, published),
  );
  const handles = new Set(published.posted.map(({ handle }) => handle));
  const current = fresh.map((entry) => {
    const { finding, posted } = entry;
    const before = pairs.get(entry);
    if (before) return { finding, posted: updatedEntry(before, posted, finding, published) };
    return { finding, posted: { ...posted, handle: claimHandle(posted, handles) } };
  });

  const paired = new Set(pairs.values());
  const gone = published.posted.filter((entry) => !paired.has(entry));
  const texts = await head.read(unique(gone.map(({ file }) => file)));
  const absent = gone.map((entry) => {
    const isNew = !entry.fixedAt && !isDismissed(entry, published);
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
    line: finding.line,
    confirmed: finding.verdict === "confirmed",
    alsoIn: otherFilesOf(finding),
    summary: truncate(finding.summary, MAX_SUMMARY_CHARS),
    category,
    slug,
    check: byCheck ? source : undefined,
    lapsed: [],
  };
}

function lineHash(quote: string): string {
  return hash(quote.trim().split("\n")[0]?.trim() ?? "").slice(0, HANDLE_CHARS);
}

function isDismissed(entry: Posted, published: PublishedState): boolean {
  return published.dismissed.some(({ handle }) => handle === entry.handle);
}

/**
 * Whether the re-review found an earlier finding to be fixed. Any finding now on its line is then a
 * new one.
 */
function wasFoundFixed({ finding, anchor }: Revisited, { rereview }: Report): boolean {
  return (rereview?.fixed ?? []).some(
    ({ fingerprint, summary }) => fingerprint === anchor.fingerprint && summary === finding.summary,
  );
}

/**
 * Updates a published entry. A dismissal expires when its finding is confirmed again on changed
 * code; until then the dismissed entry is kept unchanged.
 */
function updatedEntry(
  before: Posted,
  now: Posted,
  finding: Finding,
  published: PublishedState,
): Posted {
  const requests = published.dismissed.filter(({ handle }) => handle === before.handle);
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

/**
 * Whether a finding that is no longer reported was fixed. Its absence is not enough, because the
 * run may have skipped the file or a model may have missed the bug.
 */
function isFixed(entry: Posted, report: Report, text: string): boolean {
  if (report.rereview?.fixed.some(({ fingerprint }) => fingerprint === entry.fingerprint)) {
    return true;
  }
  if (!wasLookedFor(entry, report) || isStillReported(entry, report)) return false;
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
  const skipped = report.files.some((row) => row.path === file && row.status === "skipped");
  return !skipped && report.checks.some((each) => each.id === check && hasRun(each));
}

/** Whether the line is still reported, as another finding's further place or in another file. */
function isStillReported(entry: Posted, report: Report): boolean {
  return report.findings
    .filter((finding) => finding.category === entry.category)
    .flatMap((finding) => [finding, ...finding.also])
    .some(({ quote }) => lineHash(quote) === entry.lineHash);
}
