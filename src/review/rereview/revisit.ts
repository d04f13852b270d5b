// Sorts the findings of earlier reviews into those that are still open, gone or deferred.
import type { DeferredFinding, Rereview, ReviewBaseline, Revisited } from "../../core/baseline.js";
import type { Place } from "../../core/finding.js";
import { type Identity, isSameFindingInMemory } from "../../core/identity.js";
import type { Snapshot } from "../../core/snapshot.js";
import { isInSpec } from "../answers/spec-source.js";
import { shows } from "../plan/shard-facts.js";
import { locateFinding, type LookupContext, placesIn } from "./locate.js";

type SortedFindings = Pick<Rereview, "open" | "gone" | "aside">;

/**
 * Looks for each finding of the last review in the current trees. `sameWorkReviews` are other
 * reviews of the same work, made under another branch name or before an edit that was later
 * reverted.
 */
export function revisit(
  last: ReviewBaseline,
  sameWorkReviews: ReviewBaseline[],
  context: LookupContext,
): SortedFindings {
  const { snapshot } = context;
  const sorted: SortedFindings = { open: [], gone: [], aside: [] };
  const reopen = (group: Revisited[]): void => {
    const known = sorted.open.map(identityOf);
    const isNew = (found: Revisited): boolean =>
      !known.some((other) => isSameFindingInMemory(other, identityOf(found)));
    sorted.open.push(...group.filter(isNew));
  };

  for (const findings of [findingsWithScope(last), last.aside]) {
    const open: Revisited[] = [];
    for (const finding of findings) {
      const found = locateFinding(finding, context);
      if (found && isInScope(finding, found, context)) open.push(withChangedCode(found, context));
      else if (isNewlyGone(finding, found, snapshot)) sorted.gone.push(finding);
      else sorted.aside.push(finding);
    }
    reopen(open);
  }
  for (const review of sameWorkReviews) reopen(findingsOnSameCode(review, context));
  return sorted;
}

/** Any edit may have met a requirement that had no code. */
function withChangedCode(found: Revisited, { snapshot, changedFiles }: LookupContext): Revisited {
  const mayBeMet = changedFiles.length > 0 && isInSpec(found.anchor, snapshot);
  return mayBeMet ? { ...found, changed: true } : found;
}

/**
 * The findings of another review whose exact lines are in this change. If that review was of a
 * different tree, they are verified again.
 */
function findingsOnSameCode(review: ReviewBaseline, context: LookupContext): Revisited[] {
  const changed = review.headTree !== context.snapshot.change.trees.new;
  return findingsWithScope(review).flatMap((finding) => {
    const found = locateFinding(finding, context);
    const isSameCode = found?.anchor.codeHash === finding.codeHash;
    if (!isSameCode || !isInScope({ ...finding, gone: true }, found, context)) return [];
    return [{ ...found, changed }];
  });
}

/**
 * Whether this review must report an earlier finding. A review with a different scope on the same
 * branch reports only the findings that its own patch shows.
 */
function isInScope(finding: DeferredFinding, found: Revisited, context: LookupContext): boolean {
  const { snapshot } = context;
  const isSameLine = found.anchor.fingerprint === finding.fingerprint;
  if (finding.gone && !isSameLine) return false;
  const { shards, fileSet } = snapshot;
  const places = [found.anchor, ...found.also];
  if (isOwnScope(finding, snapshot) || isOfSamePatch(finding, context)) {
    return places.some(
      (place) => fileSet.reviewed.includes(place.file) || isInSpec(place, snapshot),
    );
  }
  // The index or an older commit may have the line as it was before the bug, which is not a fix.
  if (predates(snapshot, finding) || !(isSameLine || isEdited(found.anchor, snapshot))) {
    return false;
  }
  return places.some((place) => shards.some((shard) => shows(shard, place)));
}

/** A file whose patch is unchanged keeps its findings, also on a new base or once it is committed. */
function isOfSamePatch({ scope, file }: DeferredFinding, { reused }: LookupContext): boolean {
  if (!reused || reused.changed.includes(file)) return false;
  return scope?.kind === reused.scope.kind && scope.baseTree === reused.scope.baseTree;
}

function predates({ change }: Snapshot, { scope }: DeferredFinding): boolean {
  return change.trees.new === scope?.baseTree;
}

function isEdited({ file, line, side }: Place, { change }: Snapshot): boolean {
  const edits = change.files.find(({ path }) => path === file)?.edits ?? [];
  return edits.some((edit) => {
    const start = side === "old" ? edit.oldStart : edit.newStart;
    const length = side === "old" ? edit.oldLines : edit.newLines;
    return line >= start && line < start + length;
  });
}

function isNewlyGone(
  finding: DeferredFinding,
  found: Revisited | undefined,
  snapshot: Snapshot,
): boolean {
  const { change, fileSet } = snapshot;
  const notReviewed = [...fileSet.excluded, ...fileSet.skipped].map(({ path }) => path);
  const unread = new Set([...change.leftOut, ...notReviewed]);
  if (finding.gone || placesIn(finding).some(({ file }) => unread.has(file))) return false;
  // A review with no spec cannot tell whether a requirement has been met.
  if (finding.category === "spec" && !snapshot.spec && !fileSet.reviewed.includes(finding.file)) {
    return false;
  }
  // In the same scope, either nothing like its code is left or its file no longer differs from the
  // base.
  if (isOwnScope(finding, snapshot)) return true;
  if (found || finding.side === "old" || predates(snapshot, finding)) return false;
  return fileSet.reviewed.includes(finding.file);
}

function isOwnScope({ scope }: DeferredFinding, { change }: Snapshot): boolean {
  // Every audit has the empty tree as its base, so the base does not show that two cover the same
  // paths.
  if (change.kind === "tree") return false;
  return scope?.kind === change.kind && scope.baseTree === change.trees.old;
}

function findingsWithScope({ findings, kind, baseTree }: ReviewBaseline): DeferredFinding[] {
  return findings.map((finding) => ({ ...finding, scope: { kind, baseTree } }));
}

function identityOf({ finding, anchor }: Revisited): Identity {
  return { fingerprint: anchor.fingerprint, category: finding.category };
}
