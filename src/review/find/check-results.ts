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
  /** Set when the do-not-flag list spares a finder from judging it. */
  ignored?: string;
}

/** The checks' hits: findings, which need no verifier, and leads, which need a finder. */
export function checkResults(snapshot: Snapshot): { proved: VerifiedCandidates; leads: Lead[] } {
  const findings = snapshot.checks.flatMap(findingsOf);
  const { kept, dropped } = partitionCandidates(findings, (finding) =>
    suppression(snapshot, finding),
  );
  const leads = snapshot.checks.flatMap((check) => leadsOf(snapshot, check));
  return {
    proved: { standing: kept, dropped, problems: [] },
    leads: leads.map((lead, index) => ({ id: `L${index + 1}`, ...lead })),
  };
}

function findingsOf({ id, category, hits }: AnchoredCheck): Judged[] {
  return hits
    .filter((hit) => hit.kind === "finding")
    .map(({ summary, why, impact, fix, severity, anchor, also }) => ({
      summary,
      why,
      impact,
      fix,
      severity,
      anchor,
      also,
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
