// Turns the hits of the deterministic checks into findings and leads.
import type { Anchor } from "../../core/finding.js";
import type { LeadRow, Problem } from "../../core/report.js";
import type { AnchoredCheck, Snapshot } from "../../core/snapshot.js";
import type { Angle } from "../../core/vocabulary.js";
import { type Judged, partitionCandidates, type VerifiedCandidates } from "../candidate.js";
import { blocks } from "../report/gate.js";
import { leadKey } from "../rereview/baseline.js";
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
  /** The verdict of an earlier review, if the lead's files need no new reading. */
  carried?: Pick<LeadRow, "verdict" | "reason">;
}

/** A check's finding needs no verifier. Its lead is only a suspicion, which a finder must judge. */
export function checkResults(snapshot: Snapshot): { proved: VerifiedCandidates; leads: Lead[] } {
  const findings = snapshot.checks.flatMap(findingsOf);
  const { kept, dropped } = partitionCandidates(findings, (finding) =>
    suppression(snapshot, finding),
  );
  const leads = snapshot.checks.flatMap((check) => leadsOf(snapshot, check));
  return {
    proved: { kept, dropped, problems: kept.flatMap((each) => uncheckedBlocker(snapshot, each)) },
    leads: leads.map((lead, index) => ({ id: `L${index + 1}`, ...lead })),
  };
}

function findingsOf({ id, category, hits }: AnchoredCheck): Judged[] {
  return hits
    .filter((hit) => hit.kind === "finding")
    .map(
      ({ summary, why, impact, fix, severity, anchor, also, proof, earlier }): Judged => ({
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
        notes: earlier
          ? [`Still open from an earlier review, since ${id} has not rechecked it`]
          : [],
        ...(earlier === "other-code" && {
          verdict: "unverified",
          verification: `The code has changed, and ${id} has not rechecked it`,
          confirmedBefore: true,
        }),
      }),
    );
}

/** Only the check can tell whether an edit has fixed its blocker, so the run must not pass. */
function uncheckedBlocker({ settings }: Snapshot, finding: Judged): Problem[] {
  if (!finding.confirmedBefore || !blocks({ ...finding, verdict: "confirmed" }, settings.failOn)) {
    return [];
  }
  const { source, anchor } = finding;
  const flag = source === "DEP-05" ? "--advisories" : "--allow-commands";
  const message =
    `${source} found a blocker at ${anchor.file}:${anchor.line}, and has not rechecked it since the code changed. ` +
    `Let it run to the end with ${flag}, or record the fix with \`inquest triage <id> --fixed\``;
  return [{ message }];
}

function leadsOf(
  snapshot: Snapshot,
  { id, owner, category, hits }: AnchoredCheck,
): Omit<Lead, "id">[] {
  return hits
    .filter((hit) => hit.kind === "lead")
    .map(({ summary, anchor, also }) => {
      const ignored = whyIgnored(snapshot, { source: id, category, anchor });
      const lead = { check: id, owner, summary, anchor, also, ignored };
      return { ...lead, carried: earlierVerdict(snapshot, lead) };
    });
}

function earlierVerdict({ rereview }: Snapshot, lead: Omit<Lead, "id">): Lead["carried"] {
  if (!rereview?.reused) return undefined;
  const { toRead, leads } = rereview.reused;
  const places = [lead.anchor, ...lead.also];
  // No hash tells whether an excluded file has changed, unless the whole change is the same.
  const isSame = toRead.length === 0 || rereview.carriedFiles.includes(lead.anchor.file);
  if (!isSame || places.some(({ file }) => toRead.includes(file))) return undefined;
  const key = leadKey(lead.check, lead.summary, places);
  const earlier = leads.find((row) => row.key === key);
  return earlier && { verdict: earlier.verdict, reason: earlier.reason };
}
