import type { DeferredFinding, Rereview, ReviewBaseline, Revisited } from "../../core/baseline.js";
import type { Place } from "../../core/finding.js";
import { type Identity, isSameFindingInMemory } from "../../core/identity.js";
import type { Snapshot } from "../../core/snapshot.js";
import { shows } from "../plan/shard-facts.js";
import { follow, type LookupContext, placesIn } from "./locate.js";

type Fates = Pick<Rereview, "open" | "gone" | "aside">;

/**
 * Looks for each finding of the last review in today's trees. `twins` are other reviews of the same
 * work, under another branch name or before an edit that has been taken back.
 */
export function revisit(
  last: ReviewBaseline,
  twins: ReviewBaseline[],
  visit: LookupContext,
): Fates {
  const { snapshot } = visit;
  const fates: Fates = { open: [], gone: [], aside: [] };
  const reopen = (group: Revisited[]): void => {
    const known = fates.open.map(identityOf);
    const isNew = (found: Revisited): boolean =>
      !known.some((other) => isSameFindingInMemory(other, identityOf(found)));
    fates.open.push(...group.filter(isNew));
  };

  for (const findings of [inScopeOf(last), last.aside]) {
    const open: Revisited[] = [];
    for (const finding of findings) {
      const found = follow(finding, visit);
      if (found && isAtStake(finding, found, snapshot)) open.push(found);
      else if (isNewlyGone(finding, found, snapshot)) fates.gone.push(finding);
      else fates.aside.push(finding);
    }
    reopen(open);
  }
  for (const twin of twins) reopen(metAgain(twin, visit));
  return fates;
}

/** The findings of a twin whose very lines this change has. On another tree, they are verified anew. */
function metAgain(twin: ReviewBaseline, visit: LookupContext): Revisited[] {
  const changed = twin.headTree !== visit.snapshot.change.trees.new;
  return inScopeOf(twin).flatMap((finding) => {
    const found = follow(finding, visit);
    const isSameCode = found?.anchor.codeHash === finding.codeHash;
    if (!isSameCode || !isAtStake({ ...finding, gone: true }, found, visit.snapshot)) return [];
    return [{ ...found, changed }];
  });
}

/** Another scope of the same branch answers only for the findings that its own patch shows. */
function isAtStake(finding: DeferredFinding, found: Revisited, snapshot: Snapshot): boolean {
  const isSameLine = found.anchor.fingerprint === finding.fingerprint;
  if (finding.gone && !isSameLine) return false;
  const { shards, fileSet } = snapshot;
  const places = [found.anchor, ...found.also];
  if (isOwnScope(finding, snapshot)) {
    return places.some(({ file }) => fileSet.reviewed.includes(file));
  }
  // The index or an older commit may hold the line as it was before the fault, which is no cure.
  if (predates(snapshot, finding) || !(isSameLine || isEdited(found.anchor, snapshot))) {
    return false;
  }
  return places.some((place) => shards.some((shard) => shows(shard, place)));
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
  const setApart = [...fileSet.excluded, ...fileSet.skipped].map(({ path }) => path);
  const unread = new Set([...change.leftOut, ...setApart]);
  if (finding.gone || placesIn(finding).some(({ file }) => unread.has(file))) return false;
  // Nothing like its code is left, or its file is back as the base has it.
  if (isOwnScope(finding, snapshot)) return true;
  if (found || finding.side === "old" || predates(snapshot, finding)) return false;
  return fileSet.reviewed.includes(finding.file);
}

function isOwnScope({ scope }: DeferredFinding, { change }: Snapshot): boolean {
  // Audits all have the empty tree as their base, whatever paths they cover.
  if (change.kind === "tree") return false;
  return scope?.kind === change.kind && scope.baseTree === change.trees.old;
}

function inScopeOf({ findings, kind, baseTree }: ReviewBaseline): DeferredFinding[] {
  return findings.map((finding) => ({ ...finding, scope: { kind, baseTree } }));
}

function identityOf({ finding, anchor }: Revisited): Identity {
  return { fingerprint: anchor.fingerprint, category: finding.category };
}
