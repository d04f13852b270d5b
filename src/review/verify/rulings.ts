import type { Snapshot } from "../../core/snapshot.js";
import type { Ask, Verdict } from "../../core/task.js";
import { claimLine } from "../brief/finder.js";
import { changeIntroduction } from "../brief/prefix.js";
import { verifierInstructions } from "../brief/verifier.js";
import { type Candidate, placesOf } from "../candidate.js";
import { whenAll } from "../desk.js";
import { halves } from "../plan/shards.js";
import { batchByFile, expectedCandidates, numbered } from "./batches.js";

const MAX_OTHER_CLAIMS = 24;

/** What a verifier made of one candidate. */
export interface Ruling<Other = Candidate> {
  candidate: Candidate;
  verdict?: Verdict;
  /** Why there is no verdict. */
  failure?: string;
  sameAs?: Candidate | Other;
}

export interface Hearing<Other> {
  name: string;
  /** The name of a prompt in `verdicts/`. */
  stance: string;
  candidates: readonly Candidate[];
  /** The claims that a candidate of the batch may turn out to repeat, the likeliest first. */
  others: (batch: Candidate[]) => { claim: Other; text: string }[];
}

/** One ruling for each candidate, whatever becomes of the tasks. */
export function hear<Other>(
  snapshot: Snapshot,
  ask: Ask,
  hearing: Hearing<Other>,
): Ruling<Other>[] | undefined {
  function hearBatch(candidates: Candidate[]): Ruling<Other>[] | undefined {
    const batch = numbered("C", candidates);
    const others = numbered("K", hearing.others(candidates).slice(0, MAX_OTHER_CLAIMS));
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
      return { candidate, verdict, sameAs: batch.get(twin) ?? others.get(twin)?.claim };
    });
  }

  return whenAll(batchByFile(hearing.candidates).map(hearBatch));
}

/** Claims outside the batch that share a file with it, as only those are likely duplicates. */
export function neighboursAmong(everyClaim: Candidate[]): Hearing<Candidate>["others"] {
  return (batch) => {
    const files = new Set(batch.flatMap(placesOf).map(({ file }) => file));
    return everyClaim
      .filter(
        (claim) => !batch.includes(claim) && placesOf(claim).some(({ file }) => files.has(file)),
      )
      .map((claim) => ({ claim, text: claimLine(claim) }));
  };
}
