import type { EarlierReview, Rereview, Revisited } from "../../core/earlier.js";
import type { Anchor, Finding, Place } from "../../core/finding.js";
import type { Snapshot } from "../../core/snapshot.js";
import { squeeze } from "../anchor.js";
import { shows } from "../plan/shard-facts.js";
import { frameOf } from "../report/findings.js";
import { locate, type SourceLookup } from "../submit/quote.js";
import { likeliestPlace, samePlace } from "./trace.js";

type Fates = Pick<Rereview, "open" | "gone" | "aside">;

export interface Visit {
  snapshot: Snapshot;
  earlier: EarlierReview;
  /** The files whose patch differs from the earlier review's. */
  changedFiles: string[];
  /** Holds the files of the earlier findings' places, and `changedFiles`. */
  lookup: SourceLookup;
}

/** Looks for each earlier finding in today's trees. */
export function revisit(visit: Visit): Fates {
  const fates: Fates = { open: [], gone: [], aside: [] };
  for (const finding of visit.earlier.findings) {
    const found = follow(finding, visit);
    if (found && isInReach(found, visit)) fates.open.push(found);
    else if (isGone(finding, found, visit)) fates.gone.push(finding);
    else fates.aside.push(finding);
  }
  for (const finding of visit.earlier.aside) {
    const found = follow(finding, visit);
    const isBack = found?.anchor.fingerprint === finding.fingerprint && isInReach(found, visit);
    const isKnown = fates.open.some(({ anchor }) => anchor.fingerprint === finding.fingerprint);
    if (!isBack) fates.aside.push(finding);
    else if (!isKnown) fates.open.push(found);
  }
  return fates;
}

export function placesIn(finding: Finding): Place[] {
  return [finding, ...finding.also, ...(finding.evidence ? [finding.evidence] : [])];
}

function follow(finding: Finding, visit: Visit): Revisited | undefined {
  const source = visit.lookup(finding.file, finding.side ?? "new");
  const same = source && samePlace(finding, source);
  const anchor = same ?? (source && likeliestPlace(finding, source)) ?? movedAway(finding, visit);
  if (!anchor) return undefined;
  const also = finding.also.flatMap((place) => onItsSide(place, visit) ?? []);
  const changed = !same || !hasSameCode(finding, same) || hasOtherSurroundings(finding, visit);
  return { finding, anchor, also, changed };
}

function movedAway(finding: Finding, visit: Visit): Anchor | undefined {
  return visit.changedFiles.map((file) => onItsSide({ ...finding, file }, visit)).find(Boolean);
}

function onItsSide(place: Place, { lookup }: Visit): Anchor | undefined {
  const found = locate(place, lookup);
  return "missing" in found || found.side !== place.side ? undefined : found;
}

function hasSameCode(finding: Finding, anchor: Anchor): boolean {
  const frames = [finding.frame, frameOf(anchor)].map(({ lines }) => squeeze(lines.join("")));
  return anchor.codeHash === finding.codeHash && frames[0] === frames[1];
}

/** A fault can be mended away from its line: in a caller, or at another place that it involves. */
function hasOtherSurroundings(finding: Finding, visit: Visit): boolean {
  const { snapshot, changedFiles } = visit;
  if (finding.side === "old" && changedFiles.includes(finding.file)) return true;
  const symbols = snapshot.map.symbols.items.filter(
    ({ file, name }) => file === finding.file && name === finding.symbol,
  );
  const involved = [...placesIn(finding), ...symbols.flatMap(({ callers }) => callers.items)];
  return (
    involved.some(({ file }) => file !== finding.file && changedFiles.includes(file)) ||
    placesIn(finding)
      .slice(1)
      .some((place) => !onItsSide(place, visit))
  );
}

/** Another scope of the same branch answers only for the findings that its own patch shows. */
function isInReach({ anchor, also }: Revisited, visit: Visit): boolean {
  const { shards, fileSet } = visit.snapshot;
  const places = [anchor, ...also];
  if (isSameScope(visit)) return places.some(({ file }) => fileSet.reviewed.includes(file));
  return places.some((place) => shards.some((shard) => shows(shard, place)));
}

function isGone(finding: Finding, found: Revisited | undefined, visit: Visit): boolean {
  const { files, leftOut } = visit.snapshot.change;
  // The file is back as the base has it, unless the scope only leaves it out.
  if (isSameScope(visit)) return !placesIn(finding).some(({ file }) => leftOut.includes(file));
  return !found && finding.side !== "old" && files.some(({ path }) => path === finding.file);
}

function isSameScope({ snapshot, earlier }: Visit): boolean {
  const { kind, trees } = snapshot.change;
  // Audits all have the empty tree as their base, whatever paths they cover.
  return kind === earlier.kind && kind !== "tree" && trees.old === earlier.baseTree;
}
