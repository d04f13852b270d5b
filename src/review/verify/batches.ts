// Divides candidates among verifiers, so that no fault is traced twice and no file is shown twice.
import { overlaps } from "../../core/identity.js";
import { isWordedAlike } from "../../core/similarity.js";
import { chunk, groupBy } from "../../support/lists.js";
import { byPlace, type Candidate, placesOf } from "../candidate.js";

export const MAX_BATCH_SIZE = 12;
/** Claims that may share a root cause stay together in a batch of up to this size. */
const MAX_LINKED_CLAIMS = 24;

/** Linked claims stay together, then a file's claims where they fit. Small groups share a batch. */
export function verifierBatches(candidates: readonly Candidate[]): Candidate[][] {
  const causes = linkedGroups(candidates.toSorted(byPlace)).flatMap((group) =>
    chunk(group, MAX_LINKED_CLAIMS),
  );
  const byFile = groupBy(causes, ([first]) => first?.anchor.file);
  return pack([...byFile.values()].flatMap(pack)).map((batch) => batch.toSorted(byPlace));
}

/** Puts each group, whole, into the first batch that has room for it. */
function pack(groups: Candidate[][]): Candidate[][] {
  const batches: Candidate[][] = [];
  for (const group of groups) {
    const batch = batches.find(({ length }) => length + group.length <= MAX_BATCH_SIZE);
    if (batch) batch.push(...group);
    else batches.push([...group]);
  }
  return batches;
}

function linkedGroups(candidates: Candidate[]): Candidate[][] {
  const left = new Set(candidates);
  const groups: Candidate[][] = [];
  for (const first of left) {
    left.delete(first);
    const group = [first];
    // The loop also visits the members that it adds.
    for (const member of group) {
      const linked = [...left].filter((other) => mayShareCause(member, other));
      for (const other of linked) left.delete(other);
      group.push(...linked);
    }
    groups.push(group);
  }
  return groups;
}

/** A wrong link costs nothing, since the verifier still judges each claim. */
function mayShareCause(a: Candidate, b: Candidate): boolean {
  const sharesCode = placesOf(a).some((one) =>
    placesOf(b).some(
      (other) =>
        overlaps(one, other) ||
        (one.file === other.file && one.symbol !== undefined && one.symbol === other.symbol),
    ),
  );
  return sharesCode || isWordedAlike(a, b);
}
