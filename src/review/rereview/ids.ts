// Numbers findings so that each keeps its id from one review of a branch to the next.
import type { FindingIds, ReviewBaseline } from "../../core/baseline.js";
import type { Finding } from "../../core/finding.js";
import { hash } from "../../support/hash.js";

const MAX_REMEMBERED_IDS = 200;

/**
 * `findings` are in rank order, and one that was carried over has its earlier id. The others take
 * the id that they once had, such as a check's finding does, or else the next that was never used.
 */
export function withIds(findings: readonly Finding[], earlier: FindingIds | undefined): Finding[] {
  const taken = new Set<string>();
  const claim = (id: string | undefined): string | undefined => {
    if (!id || taken.has(id)) return undefined;
    taken.add(id);
    return id;
  };
  const claimFormer = (finding: Finding): string | undefined => {
    const key = keyOf(finding);
    return claim(earlier?.given.find(([other, id]) => other === key && !taken.has(id))?.[1]);
  };
  const carried = findings.map(({ id }) => claim(id));
  let last = Math.max(earlier?.last ?? 0, lastIdOf(findings));
  return findings.map((finding, index) => ({
    ...finding,
    id: carried[index] ?? claimFormer(finding) ?? `F${++last}`,
  }));
}

/** Adds the ids of a review's findings to those that were given before it. */
export function idsAfter(findings: readonly Finding[], earlier?: FindingIds): FindingIds {
  const ids = new Set(findings.map(({ id }) => id));
  const given = [
    ...findings.map((finding): [string, string] => [keyOf(finding), finding.id]),
    ...(earlier?.given.filter(([, id]) => !ids.has(id)) ?? []),
  ];
  return {
    last: Math.max(earlier?.last ?? 0, lastIdOf(findings)),
    given: given.slice(0, MAX_REMEMBERED_IDS),
  };
}

/** `reviews` is sorted newest first. Version 0.1.0 stored only the findings' own ids. */
export function idsGivenIn(reviews: readonly ReviewBaseline[]): FindingIds {
  const all = reviews.map(({ ids, findings, aside }) => ids ?? idsAfter([...findings, ...aside]));
  return { last: Math.max(0, ...all.map(({ last }) => last)), given: all[0]?.given ?? [] };
}

export function lastIdOf(findings: readonly Pick<Finding, "id">[]): number {
  return findings.reduce((last, { id }) => Math.max(last, Number(id.slice(1))), 0);
}

function keyOf({ fingerprint, slug }: Finding): string {
  return hash(fingerprint, slug).slice(0, 10);
}
