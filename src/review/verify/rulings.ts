import type { Snapshot } from "../../core/snapshot.js";
import type { Ask, Verdict } from "../../core/task.js";
import { changeIntroduction } from "../brief/prefix.js";
import { verifierInstructions } from "../brief/verifier.js";
import { type Candidate, placesOf } from "../candidate.js";
import { whenAll } from "../desk.js";
import { halves } from "../plan/shards.js";
import { batchByFile, expectedCandidates, numbered } from "./batches.js";

const MOST_NEIGHBOURS = 24;

/** What a verifier made of one candidate. */
export interface Ruling {
  candidate: Candidate;
  verdict?: Verdict;
  /** Why there is no verdict. */
  failure?: string;
  sameAs?: Candidate;
}

export interface Hearing {
  name: string;
  /** The name of a prompt in `verdicts/`. */
  stance: string;
  candidates: readonly Candidate[];
  /** Claims settled before, which a candidate may turn out to repeat. */
  settled: readonly Candidate[];
}

/** One ruling for each candidate, whatever becomes of the tasks. */
export function hear(snapshot: Snapshot, ask: Ask, hearing: Hearing): Ruling[] | undefined {
  const everyClaim = [...hearing.settled, ...hearing.candidates];

  function hearBatch(candidates: Candidate[]): Ruling[] | undefined {
    const batch = numbered("C", candidates);
    const others = numbered("K", neighboursOf(candidates, everyClaim));
    const settled = ask({
      role: "verifier",
      name: hearing.name,
      prefix: changeIntroduction(snapshot),
      instructions: verifierInstructions(snapshot, hearing.stance, batch, others),
      expected: { candidates: expectedCandidates(batch) },
      browses: true,
    });
    if (!settled) return undefined;
    if (!settled.ok && settled.tooLarge && candidates.length > 1) {
      return whenAll(halves(candidates).map(hearBatch));
    }

    const verdicts = (settled.ok ? settled.result : settled.salvage)?.verdicts ?? [];
    return [...batch].map(([id, candidate]) => {
      const verdict = verdicts.find((entry) => entry.id === id);
      if (!verdict) {
        return { candidate, failure: settled.ok ? "it gave no verdict" : settled.reason };
      }
      const twin = verdict.sameAs ?? "";
      return { candidate, verdict, sameAs: batch.get(twin) ?? others.get(twin) };
    });
  }

  return whenAll(batchByFile(hearing.candidates).map(hearBatch));
}

/** Claims outside the batch that share a file with it, as only those are likely duplicates. */
function neighboursOf(batch: Candidate[], everyClaim: Candidate[]): Candidate[] {
  const files = new Set(batch.flatMap(placesOf).map(({ file }) => file));
  return everyClaim
    .filter(
      (claim) => !batch.includes(claim) && placesOf(claim).some(({ file }) => files.has(file)),
    )
    .slice(0, MOST_NEIGHBOURS);
}
