// Turns the hits of the deterministic checks into findings and leads.
import type { Anchor } from "../../core/finding.js";
import type { AnchoredCheck, Snapshot } from "../../core/snapshot.js";
import type { Angle } from "../../core/vocabulary.js";
import { type Judged, partitionCandidates, type VerifiedCandidates } from "../candidate.js";
import { suppression, whyIgnored } from "./suppress.js";

export interface Lead {
  id: string;
  check: string;
  owner: Angle;
  summary: string;
  anchor: Anchor;
  also: Anchor[];
  /** The reason, if the do-not-flag list covers this lead. No finder is then asked to judge it. */
  ignored?: string;
}

/** A check's finding needs no verifier. Its lead is only a suspicion, which a finder must judge. */
export function checkResults(snapshot: Snapshot): { proved: VerifiedCandidates; leads: Lead[] } {
  const findings = snapshot.checks.flatMap(findingsOf);
  const { kept, dropped } = partitionCandidates(findings, (finding) =>
    suppression(snapshot, finding),
  );
  const leads = snapshot.checks.flatMap((check) => leadsOf(snapshot, check));
  return {
    proved: { kept, dropped, problems: [] },
    leads: leads.map((lead, index) => ({ id: `L${index + 1}`, ...lead })),
  };
}

function findingsOf({ id, category, hits }: AnchoredCheck): Judged[] {
  return hits
    .filter((hit) => hit.kind === "finding")
    .map(({ summary, why, impact, fix, severity, anchor, also, proof }) => ({
      summary,
      why,
      impact,
      fix,
      severity,
      anchor,
      also,
      proof,
      category,
      slug: id.toLowerCase(),
      source: id,
      origin: "check",
      verdict: "confirmed",
      merged: [],
      notes: [],
    }));
}

function leadsOf(
  snapshot: Snapshot,
  { id, owner, category, hits }: AnchoredCheck,
): Omit<Lead, "id">[] {
  return hits
    .filter((hit) => hit.kind === "lead")
    .map(({ summary, anchor, also }) => {
      const ignored = whyIgnored(snapshot, { source: id, category, anchor });
      return { check: id, owner, summary, anchor, also, ignored };
    });
}
