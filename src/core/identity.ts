// The policies that answer "Is this the same finding?", side by side.
//
// A model words, names and classes one finding differently on each run, and one line can hold two
// findings, so no single test is right everywhere. Each policy is as strict as a wrong match is
// costly where it is used.
//
// | Policy                   | Place                         | Category   | Wording            |
// |--------------------------|-------------------------------|------------|--------------------|
// | `isDuplicateCandidate`   | overlapping lines             | same class | alike              |
// | `isRestatement`          | same fingerprint              | any        | alike              |
// | `pairInRereview`         | overlapping lines             | any, first | depends on tier    |
// | `isSameFindingInMemory`  | same fingerprint              | same class | any                |
// | `pairAfterFixes`         | same fingerprint, else nearby | same       | depends on tier    |
// | `pairWithPublished`      | same or followed fingerprint  | any, last  | only if dismissed  |
//
// There are two classes of category: defects, and remarks on quality.
import type { Revisited } from "./baseline.js";
import type { Anchor, Finding } from "./finding.js";
import type { Posted } from "./pull-request.js";
import { isWordedAlike, repeats } from "./similarity.js";
import { type Category, isDefect } from "./vocabulary.js";

/** The name of the pass that looks for bugs in how other findings combine. */
export const INTERACTIONS = "interactions";

/** Outside any function, two findings with one slug are taken as one up to this distance. */
const MAX_LINES_APART = 5;

interface PlacedClaim extends Pick<Finding, "slug" | "summary" | "category" | "source" | "rule"> {
  anchor: Anchor;
}

/** What the memory log keeps to tell one finding from another across runs. */
export interface Identity {
  fingerprint: string;
  category: Category;
  slug?: string;
  /** The slugs of the other findings that a review reported on the same line. */
  besides?: string[];
}

/**
 * Within one review, whether two candidates can be merged without asking a verifier. It is strict,
 * because a wrong merge loses a finding.
 */
export function isDuplicateCandidate(a: PlacedClaim, b: PlacedClaim): boolean {
  // A rule violation or an interaction needs a verdict of its own.
  const isSameKind =
    a.rule?.id === b.rule?.id &&
    isSameClass(a, b) &&
    (a.source === INTERACTIONS) === (b.source === INTERACTIONS);
  return overlaps(a.anchor, b.anchor) && isSameKind && isWordedAlike(a, b);
}

/** On the same tree, whether a corrected answer or the answer to a question repeats a claim. */
export function isRestatement(
  claim: Pick<PlacedClaim, "anchor" | "slug" | "summary">,
  known: Pick<Finding, "fingerprint" | "slug" | "summary">,
): boolean {
  return claim.anchor.fingerprint === known.fingerprint && isWordedAlike(claim, known);
}

/**
 * In a re-review, maps earlier findings to the new ones that plainly repeat them. A verifier compares
 * the rest. Another fault must not take over a skip, so a skipped finding needs the same words.
 */
export function pairInRereview<T extends PlacedClaim & { also: Anchor[]; narrowed?: string }>(
  earlier: readonly T[],
  found: readonly T[],
  isSkipped: (earlier: T) => boolean,
): Map<T, T> {
  return pairByTiers(earlier, found, {
    required: (old, claim) => [old.anchor, ...old.also].some((at) => overlaps(at, claim.anchor)),
    tiers: [
      (old, { slug, summary, narrowed }) => repeats({ slug, summary: narrowed ?? summary }, old),
      (old, claim) => !isSkipped(old) && isDuplicateCandidate(old, claim),
    ],
  });
}

/**
 * Across runs, whether two findings share one history. One class of claim about one line does,
 * unless a review has reported the two side by side. This is too loose to suppress a finding by.
 */
export function isSameFindingInMemory(a: Identity, b: Identity): boolean {
  return a.fingerprint === b.fingerprint && matchesRememberedClaim(a, b);
}

/** Whether two findings would share one history if they were about the same line. */
export function matchesRememberedClaim(a: Identity, b: Identity): boolean {
  const isReportedBeside = ({ besides = [] }: Identity, { slug = "" }: Identity): boolean =>
    besides.includes(slug);
  return isSameClass(a, b) && !isReportedBeside(a, b) && !isReportedBeside(b, a);
}

/**
 * In a fix session, maps the findings of a later review to the known findings that they repeat.
 * `quotesFixOf` tells whether a new finding quotes a line that the fix of a known one wrote.
 */
export function pairAfterFixes(
  reviewed: readonly Finding[],
  knownFindings: readonly Finding[],
  quotesFixOf: (found: Finding, known: Finding) => boolean,
): Map<Finding, Finding> {
  return pairByTiers(reviewed, knownFindings, {
    required: (found, known) =>
      found.file === known.file &&
      found.category === known.category &&
      (known.triage?.decision !== "skip" || repeats(found, known)),
    tiers: [
      (found, known) => found.fingerprint === known.fingerprint && found.slug === known.slug,
      (found, known) => found.fingerprint === known.fingerprint,
      // A fix changes the line, and with it the fingerprint. A function can have two bugs with one
      // slug, so being near is not enough by itself.
      (found, known) => isSameSlugNearby(found, known) && quotesFixOf(found, known),
      (found, known) => isSameSlugNearby(found, known) && found.summary === known.summary,
      (found, known) => isSameSlugNearby(found, known) && known.triage?.decision === "fixed",
    ],
  });
}

/**
 * On a pull request, maps the current findings to the entries that were published before, so that
 * none is posted twice. `followed` gives the new fingerprints of lines that were edited since.
 */
export function pairWithPublished<T extends { finding: Finding; posted: Posted }>(
  current: readonly T[],
  published: readonly Posted[],
  followed: readonly Revisited[],
  isDismissed: (entry: Posted) => boolean,
): Map<T, Posted> {
  return pairByTiers(current, published, {
    required: ({ finding, posted }, before) =>
      isSameOrEditedLine(posted, before, followed) &&
      posted.check === before.check &&
      (!isDismissed(before) || mayInheritDismissal(finding, before)),
    tiers: [
      ({ posted }, before) => posted.category === before.category && posted.slug === before.slug,
      ({ posted }, before) => posted.slug === before.slug && !isDismissed(before),
      ({ posted }, before) => posted.category === before.category,
      (_, before) => !isDismissed(before),
    ],
  });
}

export function overlaps(a: Anchor, b: Anchor): boolean {
  return a.file === b.file && a.side === b.side && a.line <= b.endLine && b.line <= a.endLine;
}

interface PairingPolicy<Current, Earlier> {
  /** What every pair must meet. */
  required: (current: Current, earlier: Earlier) => boolean;
  /** The ways to match, the most certain first. */
  tiers: ((current: Current, earlier: Earlier) => boolean)[];
}

/**
 * Pairs two lists one to one. Each tier is tried on all items before the next, so that a weak match
 * cannot take an item from a better one.
 */
function pairByTiers<Current, Earlier>(
  current: readonly Current[],
  earlier: readonly Earlier[],
  { required, tiers }: PairingPolicy<Current, Earlier>,
): Map<Current, Earlier> {
  const pairs = new Map<Current, Earlier>();
  const unpaired = new Set(earlier);
  for (const matches of tiers) {
    for (const item of current.filter((each) => !pairs.has(each))) {
      const match = [...unpaired].find((other) => required(item, other) && matches(item, other));
      if (!match) continue;
      pairs.set(item, match);
      unpaired.delete(match);
    }
  }
  return pairs;
}

function isSameClass(a: { category: Category }, b: { category: Category }): boolean {
  return isDefect(a.category) === isDefect(b.category);
}

function isSameSlugNearby(a: Finding, b: Finding): boolean {
  const isNear = a.symbol !== undefined || Math.abs(a.line - b.line) <= MAX_LINES_APART;
  return a.slug === b.slug && a.symbol === b.symbol && isNear;
}

function isSameOrEditedLine(now: Posted, before: Posted, followed: readonly Revisited[]): boolean {
  if (now.fingerprint === before.fingerprint) return true;
  return followed.some(
    ({ finding, anchor }) =>
      finding.fingerprint === before.fingerprint && anchor.fingerprint === now.fingerprint,
  );
}

/** A different finding on the line of a dismissed one must not take over its dismissal. */
function mayInheritDismissal(finding: Finding, dismissed: Posted): boolean {
  const hasReturned =
    finding.earlierDismissal !== undefined && finding.codeHash !== dismissed.codeHash;
  return hasReturned || repeats(finding, dismissed);
}
