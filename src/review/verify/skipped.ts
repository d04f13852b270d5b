// Tells a finding that a person has skipped from another fault on the same line.
import type { Finding } from "../../core/finding.js";
import { repeats } from "../../core/similarity.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { Candidate, Judged } from "../candidate.js";

/** The skipped findings on a batch's lines that it may repeat in other words. */
export function skippedBeside({ rereview }: Snapshot, batch: readonly Candidate[]): Finding[] {
  return (rereview?.open ?? []).flatMap(({ finding, anchor, changed }) => {
    if (changed || finding.triage?.decision !== "skip") return [];
    const onLine = batch.filter((claim) => claim.anchor.fingerprint === anchor.fingerprint);
    return onLine.length > 0 && !onLine.some((claim) => repeats(claim, finding)) ? [finding] : [];
  });
}

/** A skip covers only a plain repeat, so a claim that a verifier likened to it takes its words. */
export function inWordsOf({ summary, slug }: Finding, judged: Judged): Judged {
  return { ...judged, summary, slug, narrowed: judged.narrowed && summary };
}

export function wasSkipped({ rereview }: Snapshot, earlier: Candidate): boolean {
  const revisited = rereview?.open.find(({ anchor }) => anchor === earlier.anchor);
  return revisited?.finding.triage?.decision === "skip";
}
