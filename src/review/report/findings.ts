// Turns judged candidates into the report's ranked, numbered findings.
import type { Finding } from "../../core/finding.js";
import type { Snapshot } from "../../core/snapshot.js";
import { isAtLeast, isDefect, SEVERITIES } from "../../core/vocabulary.js";
import { compareText, unique } from "../../support/lists.js";
import { frameOf, placeOf } from "../anchor.js";
import type { Judged } from "../candidate.js";
import { contentOf } from "../carried-fields.js";
import { LEVEL_PLANS } from "../plan/levels.js";
import { withIds } from "../rereview/ids.js";
import { blocks } from "./gate.js";
import { adjustSeverity } from "./severity.js";

const VERDICTS: Finding["verdict"][] = ["confirmed", "plausible", "unverified"];

/**
 * Ranks and numbers the findings. Those beyond the level's display cap are held, and so are those
 * that a verifier would let go, unless they block.
 */
export function rankFindings(snapshot: Snapshot, kept: readonly Judged[]): Finding[] {
  const { shown } = LEVEL_PLANS[snapshot.settings.level];
  const ranked = kept
    .map((judged) => findingOf(adjustSeverity(snapshot, judged), snapshot))
    .sort(byRank)
    .map((finding, index) => ({
      ...finding,
      held: !finding.blocking && (index >= shown || isLetGo(finding)),
    }));
  return withIds(ranked, snapshot.rereview?.ids);
}

function isLetGo({ minor, harm }: Finding): boolean {
  return minor === true && harm === "minor";
}

function byRank(a: Finding, b: Finding): number {
  return (
    Number(b.blocking) - Number(a.blocking) ||
    Number(isLetGo(a)) - Number(isLetGo(b)) ||
    Number(a.minor) - Number(b.minor) ||
    Number(isDefect(b.category)) - Number(isDefect(a.category)) ||
    VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict) ||
    SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
    (b.confidence ?? 10) - (a.confidence ?? 10) ||
    compareText(a.file, b.file) ||
    a.line - b.line ||
    compareText(a.summary, b.summary)
  );
}

function findingOf(judged: Judged, { settings }: Snapshot): Finding {
  const { anchor, source, alsoFoundBy = [], merged } = judged;
  const others = [...alsoFoundBy, ...merged.map((duplicate) => duplicate.source)];
  const blocking = blocks(judged, settings.failOn);
  return {
    id: judged.earlierId ?? "",
    fingerprint: anchor.fingerprint,
    ...placeOf(anchor),
    endLine: (anchor.inFile ?? anchor).endLine,
    symbol: anchor.symbol,
    ...contentOf({
      ...judged,
      summary: judged.narrowed ?? judged.summary,
      alsoFoundBy: unique(others).filter((name) => name !== source),
      blocking,
      held: false,
      minor: !blocking && !isAtLeast(judged.severity, "medium"),
      also: judged.also.map(placeOf),
    }),
    frame: frameOf(anchor),
    codeHash: anchor.codeHash,
  };
}
