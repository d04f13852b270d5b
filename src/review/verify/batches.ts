import { chunk, groupBy } from "../../core/lists.js";
import type { Expected } from "../../core/task.js";
import { byPlace, type Candidate } from "../candidate.js";

const BATCH_SIZE = 8;

/** A file's candidates stay together where they fit, and small groups share a verifier. */
export function batchByFile(candidates: readonly Candidate[]): Candidate[][] {
  const byFile = groupBy(candidates.toSorted(byPlace), ({ anchor }) => anchor.file);
  const batches: Candidate[][] = [];
  for (const group of [...byFile.values()].flatMap((all) => chunk(all, BATCH_SIZE))) {
    const last = batches.at(-1);
    if (last && last.length + group.length <= BATCH_SIZE) last.push(...group);
    else batches.push(group);
  }
  return batches;
}

/** Ids are local to a task, so that a candidate elsewhere never shifts this task's key. */
export function numbered<T>(letter: string, claims: readonly T[]): Map<string, T> {
  return new Map(claims.map((claim, index) => [`${letter}${index + 1}`, claim]));
}

export function expectedCandidates(byId: ReadonlyMap<string, Candidate>): Expected["candidates"] {
  return [...byId].map(([id, { anchor }]) => ({ id, file: anchor.file, line: anchor.line }));
}
